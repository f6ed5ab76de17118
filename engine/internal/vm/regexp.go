package vm

import (
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/dop251/goja"

	"github.com/loc-host/loc-host/engine/internal/vm/values"
)

// LimitRegexps sets the process-wide defaults of the library that goja matches with.
func LimitRegexps(timeout time.Duration) {
	const slotSize = 8
	regexp2.DefaultMatchTimeout = timeout
	regexp2.DefaultOptimizationOptions.MaxBacktrackingStackSize = values.MaxSize / slotSize
}

// rewordRegexpTimeout replaces that library's message, which quotes the whole input.
func (r *Runtime) rewordRegexpTimeout(err *goja.Object) {
	name, message := r.Header(err)
	if rest, ok := strings.CutPrefix(message, "match timeout after "); ok && name == "RangeError" {
		limit, _, _ := strings.Cut(rest, " ")
		reworded := "a regular expression was still backtracking after " + limit
		_ = err.Set("stack", strings.Replace(r.stack(err), message, reworded, 1))
		_ = err.Set("message", reworded)
	}
}

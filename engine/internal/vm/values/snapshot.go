package values

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/dop251/goja"
)

// Snapshot gives a value as JSON, or nil if JSON leaves it out. For a value that would lose data it
// throws a TypeError that starts with the subject and gives the path.
func (b *Bridge) Snapshot(value goja.Value, subject func() string) json.RawMessage {
	return (&encoder{Bridge: b, policy: strict(subject)}).encode(value)
}

type strict func() string

func (subject strict) replace(e *encoder, value goja.Value, why loss) goja.Value {
	switch why {
	case lostContents:
		e.Throw("TypeError", "%s%s is %s%s", subject(), formatPath(e.path), e.Describe(value), e.remedy(value))
	case lostCycle:
		e.Throw("TypeError", "%s%s is a cycle: it refers to an object that contains it", subject(), formatPath(e.path))
	case lostDepth:
		e.Throw("RangeError", "%s is nested deeper than the limit of %d levels", subject(), MaxDepth)
	}
	return nil
}

func (b *Bridge) remedy(value goja.Value) string {
	const cannot = ", which JSON cannot hold: use "
	object, ok := value.(*goja.Object)
	if !ok {
		return cannot + "String(…)"
	}
	return map[Class]string{
		Map:         cannot + "Object.fromEntries(…)",
		Set:         cannot + "Array.from(…)",
		ArrayBuffer: cannot + "base64",
	}[b.ClassOf(object)]
}

func formatPath(path []step) string {
	var text strings.Builder
	identifier := regexp.MustCompile(`^[\pL_$][\pL\d_$]*$`)
	for _, step := range path[1:] {
		switch {
		case step.index >= 0:
			text.WriteString("[" + step.name() + "]")
		case identifier.MatchString(step.key):
			text.WriteString("." + step.key)
		default:
			text.WriteString("[" + strconv.Quote(step.key) + "]")
		}
	}
	return text.String()
}

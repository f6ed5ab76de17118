package railway

import (
	"runtime"
	"sync"

	"github.com/loc-host/loc-host/engine/internal/vm"
)

// idleRuntimes keeps the runtimes of a process that reuses them. A sync.Pool would drop them at
// every other collection, and with them the packages that were so costly to load.
type idleRuntimes struct {
	mu   sync.Mutex
	idle []*vm.Runtime
	// era counts the drops. A runtime that was taken before one is not kept after it.
	era   int
	inUse bool // since the last drop
}

// take gives the runtime that was used last, or nil.
func (r *idleRuntimes) take() (taken *vm.Runtime, era int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	last := len(r.idle) - 1
	if last >= 0 {
		taken = r.idle[last]
		r.idle[last] = nil
		r.idle = r.idle[:last]
	}
	r.inUse = true
	return taken, r.era
}

// keep holds on to a runtime, but not to all that a burst of tasks made.
func (r *idleRuntimes) keep(idle *vm.Runtime, era int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if era == r.era && len(r.idle) < 16*runtime.GOMAXPROCS(0) {
		r.idle = append(r.idle, idle)
	}
}

// drop throws every runtime away, and tells whether there were any.
func (r *idleRuntimes) drop() (dropped bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	dropped = r.inUse
	r.inUse = false
	r.idle = nil
	r.era++
	return dropped
}

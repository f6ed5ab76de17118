package engine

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
}

// take gives the runtime that was used last, or nil.
func (r *idleRuntimes) take() (taken *vm.Runtime) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := len(r.idle) - 1; last >= 0 {
		taken, r.idle[last], r.idle = r.idle[last], nil, r.idle[:last]
	}
	return taken
}

// keep holds on to a runtime, but not to all that a burst of tasks made.
func (r *idleRuntimes) keep(idle *vm.Runtime) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.idle) < 16*runtime.GOMAXPROCS(0) {
		r.idle = append(r.idle, idle)
	}
}

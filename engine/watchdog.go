package engine

import (
	"context"
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/loc-host/loc-host/engine/internal/vm"
)

// A watchdog stops a task when the heap passes a limit. goja keeps no account of a runtime's
// memory, so it blames the task that has executed JavaScript for longest.
type watchdog struct {
	limit uint64

	mu       sync.Mutex
	tasks    map[*vm.Task]*watched
	watching bool
	stopped  *vm.Task // until it has ended, its memory must not count against another
}

type watched struct {
	stop  context.CancelCauseFunc
	ticks int // at how many it was executing
}

const (
	tick = 10 * time.Millisecond
	// leastTicks spares a short task that only happened to be running.
	leastTicks = 2
)

// watch looks after a task until forget is called.
func (w *watchdog) watch(task *vm.Task, stop context.CancelCauseFunc) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tasks[task] = &watched{stop: stop}
	if !w.watching {
		w.watching = true
		go w.run()
	}
}

func (w *watchdog) forget(task *vm.Task) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.tasks, task)
	if w.stopped == task {
		w.stopped = nil
	}
}

// run ends when no task is left.
func (w *watchdog) run() {
	for {
		time.Sleep(tick)
		suspect, more := w.count()
		if !more {
			return
		}
		if suspect != nil && w.isOverLimit() {
			w.stop(suspect)
		}
	}
}

// count gives the task to blame, if memory should turn out to be short.
func (w *watchdog) count() (suspect *vm.Task, more bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	longest := leastTicks - 1
	for task, state := range w.tasks {
		if task.Executing() {
			if state.ticks++; state.ticks > longest && w.stopped == nil {
				suspect, longest = task, state.ticks
			}
		}
	}
	w.watching = len(w.tasks) > 0
	return suspect, w.watching
}

func (w *watchdog) stop(task *vm.Task) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if state := w.tasks[task]; state != nil {
		w.stopped = task
		state.stop(fmt.Errorf("the host passed its memory limit of %d MiB, and this task had run JavaScript for longest", w.limit>>20))
	}
}

// isOverLimit collects the garbage before it says yes.
func (w *watchdog) isOverLimit() bool {
	before := readHeap()
	if before.used <= w.limit {
		return false
	}
	runtime.GC()
	after := readHeap()
	// A collection counts all that is allocated while it runs as live, so some doubt remains.
	doubt := min(after.allocated-before.allocated, w.limit/4)
	return after.live > w.limit+doubt
}

type heap struct{ used, live, allocated uint64 }

func readHeap() heap {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	return heap{samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()}
}

package sandbox

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/loc-host/loc-host/internal/heap"
)

// A task's result leaves the engine with its record, and the caller may take a while to store and send it. So that
// large results cannot pile up in the host, a task that has sent one waits until earlier ones have been let go.
// Only the garbage collector can tell when that is.

const (
	// resultWait is how long a task waits while no result is let go. Then the program is taken to keep them on purpose.
	resultWait = time.Second
	// scarceResultWait replaces it while the host's memory is scarce. A caller may only be held up, as by a slow
	// disk, and each further second would add as many results again.
	scarceResultWait = 10 * time.Second
	// collectEvery is how often a task that waits has the garbage collected.
	collectEvery = 20 * time.Millisecond
)

// results counts the bytes of the large results that callers still hold.
type results struct {
	limit  int64
	scarce int64                        // the host's live bytes from which its memory is scarce
	held   atomic.Pointer[atomic.Int64] // is replaced when the earlier ones are written off
}

func newResults(maxMemory int64) *results {
	r := &results{limit: maxMemory / 8, scarce: maxMemory / 4}
	r.held.Store(new(atomic.Int64))
	return r
}

// handOver counts a result until nothing refers to it any more.
func (r *results) handOver(result []byte) {
	if len(result) < leastWeighed {
		return
	}
	held := r.held.Load()
	held.Add(int64(len(result)))
	runtime.AddCleanup(&result[0], func(size int64) { held.Add(-size) }, int64(len(result)))
}

// patience gives how long a task waits while no result is let go.
func (r *results) patience() time.Duration {
	if heap.Read().Live > r.scarce {
		return scarceResultWait
	}
	return resultWait
}

// wait returns once there is room for more results. It takes at most half of the time that the task has left.
func (r *results) wait(ctx context.Context) {
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	progress := time.Now()
	for last := int64(0); ctx.Err() == nil; time.Sleep(collectEvery) {
		held := r.held.Load().Load()
		if held <= r.limit {
			return
		}
		if held != last {
			last = held
			progress = time.Now()
		} else if time.Since(progress) > r.patience() {
			r.held.Store(new(atomic.Int64))
			return
		}
		runtime.GC()
	}
}

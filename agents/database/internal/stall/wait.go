package stall

import "time"

// Interval is how often a waiting call looks at its task, and how long a standstill must last. A
// task seems to stand still for the moment in which a call is on its way to or from the agent.
const Interval = 200 * time.Millisecond

// A Wait is one call's wait. Only one goroutine at a time may use it.
type Wait struct {
	task  *Task
	cause Cause
	seen  Mark
	since time.Time
}

// Wait starts to follow a call that may have to wait. It must be ended.
func (t *Task) Wait() *Wait { return &Wait{task: t} }

// For says what the call is waiting for now.
func (w *Wait) For(cause Cause) {
	w.task.mu.Lock()
	defer w.task.mu.Unlock()
	if w.cause != Nothing {
		w.task.waiting[w.cause]--
	}
	if w.cause = cause; cause != Nothing {
		w.task.waiting[cause]++
	}
}

// End says that the call waits no more. It may be called twice.
func (w *Wait) End() { w.For(Nothing) }

// Lasts reports whether the standstill is one that the wait saw an [Interval] ago.
func (w *Wait) Lasts(standstill Mark) bool {
	if standstill != w.seen {
		w.seen, w.since = standstill, time.Now()
	}
	return standstill != 0 && time.Since(w.since) >= Interval
}

// Endless notes whether the call is waiting for a lock of the task's own, and reports whether
// nothing is left that could make the task give that up.
func (w *Wait) Endless(ownLock bool) bool {
	if ownLock {
		w.For(OwnLock)
	} else {
		w.For(Nothing)
	}
	return w.Lasts(w.task.Standstill(OwnLock))
}

// Watch calls check at each [Interval], until it returns true or stop is called. Stop waits for a
// call that is under way.
func Watch(check func() bool) (stop func()) {
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for finished := false; !finished; {
			select {
			case <-time.After(Interval):
				finished = check()
			case <-quit:
				return
			}
		}
	}()
	return func() {
		close(quit)
		<-done
	}
}

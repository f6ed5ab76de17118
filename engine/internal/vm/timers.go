package vm

import (
	"cmp"
	"container/heap"
	"time"

	"github.com/dop251/goja"

	"github.com/loc-host/loc-host/engine/agent"
)

type timer struct {
	id       int64
	due      time.Time
	interval time.Duration // zero if it fires once
	callback func()
	frames   []goja.StackFrame
	index    int
}

// timers holds a task's pending timers, with the next one due first.
type timers struct {
	queue timerQueue
	byID  map[int64]*timer
}

func (t *timers) next() *timer {
	if len(t.queue) == 0 {
		return nil
	}
	return t.queue[0]
}

func (t *timers) add(added *timer) {
	if t.byID == nil {
		t.byID = map[int64]*timer{}
	}
	t.byID[added.id] = added
	heap.Push(&t.queue, added)
}

func (t *timers) remove(id int64) {
	if removed := t.byID[id]; removed != nil {
		delete(t.byID, id)
		heap.Remove(&t.queue, removed.index)
	}
}

func (t *timers) fired(fired *timer) {
	if fired.interval == 0 {
		t.remove(fired.id)
		return
	}
	fired.due = time.Now().Add(fired.interval)
	heap.Fix(&t.queue, fired.index)
}

func (t *timers) clear() { *t = timers{} }

type timerQueue []*timer

func (q timerQueue) Len() int { return len(q) }

func (q timerQueue) Less(i, j int) bool {
	return cmp.Or(q[i].due.Compare(q[j].due), cmp.Compare(q[i].id, q[j].id)) < 0
}

func (q timerQueue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].index, q[j].index = i, j
}

func (q *timerQueue) Push(added any) {
	added.(*timer).index = len(*q)
	*q = append(*q, added.(*timer))
}

func (q *timerQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// globalsHost gives the globals the task that the runtime is running.
type globalsHost struct{ *Runtime }

func (h globalsHost) Log(level agent.Level, message string) { h.task.host.Log(level, message) }
func (h globalsHost) StopTimer(id int64)                    { h.task.timers.remove(id) }

func (h globalsHost) StartTimer(delay time.Duration, repeat bool, callback func()) int64 {
	t := h.task
	added := &timer{id: t.nextSequence(), due: time.Now().Add(delay), callback: callback, frames: t.CaptureCallStack(0, nil)}
	if repeat {
		added.interval = delay
	}
	if !t.failed() { // a logic that has thrown has no timers
		t.timers.add(added)
	}
	return added.id
}

package child

import (
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	// gateTime is how long a task that computes keeps others of its process from starting.
	gateTime = 250 * time.Millisecond
	// crowdedGateTime replaces it while the sandbox holds much. On a busy machine even short tasks outlast
	// gateTime, and each that is let in slows the rest, until the whole burst holds its memory at once.
	crowdedGateTime = 5 * time.Second
)

// gateWidth is how many tasks are in a gate at once: enough to keep each processor busy.
var gateWidth = runtime.GOMAXPROCS(0) + 1

// A gate starts the tasks of one process a few at a time. If a burst all began at once, they would share the
// processors, end no sooner, and all hold their memory together. A task makes way for the next when it first
// waits, when it ends, or after gateTime. Other processes have gates of their own, so they never wait.
type gate struct {
	mu      sync.Mutex
	inside  map[*task]time.Time // since when
	waiting []*task
}

// enter starts a task now or later.
func (g *gate) enter(t *task) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if t.ctx.Err() != nil {
		t.launch()
		return
	}
	g.waiting = append(g.waiting, t)
	g.admit()
}

func (g *gate) admit() {
	if g.inside == nil {
		g.inside = map[*task]time.Time{}
	}
	for len(g.waiting) > 0 && len(g.inside) < gateWidth {
		next := g.waiting[0]
		g.waiting[0] = nil
		g.waiting = g.waiting[1:]
		g.inside[next] = time.Now()
		next.launch()
	}
}

// leave makes way for the next task. It may be called again.
func (g *gate) leave(t *task) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.inside, t)
	g.admit()
}

// expire makes way if the task has had its time. One whose large answer waits for the host has not: the next
// would only add another. isCrowded may be slow, so it is asked only when another task would start.
func (g *gate) expire(t *task, isCrowded func() bool) {
	g.mu.Lock()
	since, inside := g.inside[t]
	awaited := len(g.waiting) > 0
	g.mu.Unlock()
	if !inside || t.answering.Load() {
		return
	}
	taken := time.Since(since)
	if taken < gateTime || taken < crowdedGateTime && awaited && isCrowded() {
		return
	}
	g.leave(t)
}

// skip starts a task at once if it is still waiting, so that it can end.
func (g *gate) skip(t *task) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if i := slices.Index(g.waiting, t); i >= 0 {
		g.waiting = slices.Delete(g.waiting, i, i+1)
		t.launch()
	}
}

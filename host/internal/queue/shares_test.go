package queue_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/execution"
	"github.com/loc-host/loc-host/host/internal/queue"
	"github.com/loc-host/loc-host/host/internal/runner"
	"github.com/loc-host/loc-host/internal/testkit/must"
)

func TestAHungProcessTakesHalfOfTheRoom(t *testing.T) {
	onBoth(t, func(t *testing.T, h *host) {
		g := newGate()
		h.Limits.Tasks = 20
		h.Run = func(ctx context.Context, job runner.Job) execution.Record {
			if job.Name == "hung" {
				return g.run(ctx, job)
			}
			return complete(ctx, job)
		}
		q := h.start()
		for range 50 {
			h.enqueue(q, nil, "hung")
		}
		h.expect(q, h.enqueue(q, nil, "other"), statuses{"other": {engine.Complete}})
		stored := request(nil, "other")
		must.Get(queue.Store(t.Context(), h.State, stored, queue.When{}))
		h.expect(q, stored, statuses{"other": {engine.Complete}})
		if len(g.entered) != 10 {
			t.Errorf("%d hung tasks run, want 10", len(g.entered))
		}
		g.open()
		g.await(t, 50)
	})
}

func TestConcurrencyFollowsTheSettings(t *testing.T) {
	h := newHost(t, t.TempDir())
	g := newGate()
	defer g.open()
	var limit atomic.Int32
	limit.Store(2)
	h.Run = g.run
	h.Process = func(string) queue.Process { return queue.Process{Concurrency: int(limit.Load())} }
	q := h.start()
	for range 6 {
		h.enqueue(q, nil, "a")
	}
	g.await(t, 2)
	time.Sleep(200 * time.Millisecond)
	if len(g.entered) != 2 {
		t.Errorf("%d tasks run, want 2", len(g.entered))
	}
	limit.Store(6)
	g.await(t, 6)
}

func TestATurnFindsRoomOnAFullNode(t *testing.T) {
	h := newHost(t, t.TempDir())
	g := newGate()
	defer g.open()
	var skipped atomic.Int32
	h.Run = g.run
	h.Limits.Tasks = 2
	h.Skipped = func(queue.Schedule) { skipped.Add(1) }
	q := h.start()
	h.enqueue(q, nil, "a", "b", "c")
	g.await(t, 2)
	q.SetSchedules(schedule(must.Get(queue.Every(100 * time.Millisecond))))
	g.await(t, 3)
	must.Eventually(t, "a skipped turn", func() bool { return skipped.Load() > 0 })
}

func TestSeveralHungProcessesLeaveRoom(t *testing.T) {
	onBoth(t, func(t *testing.T, h *host) {
		g := newGate()
		defer g.open()
		h.Limits.Tasks = 8
		h.Run = func(ctx context.Context, job runner.Job) execution.Record {
			if job.Name == "sound" {
				return complete(ctx, job)
			}
			return g.run(ctx, job)
		}
		q := h.start()
		var hung []*execution.Execution
		for range 8 {
			hung = append(hung, h.enqueue(q, nil, "a", "b"))
		}
		h.expect(q, h.enqueue(q, nil, "sound"), statuses{"sound": {engine.Complete}})
		g.open()
		for _, e := range hung {
			h.expect(q, e, statuses{"a": {engine.Complete}, "b": {engine.Complete}})
		}
	})
}

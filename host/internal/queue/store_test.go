package queue_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/execution"
	"github.com/loc-host/loc-host/host/internal/lease"
	"github.com/loc-host/loc-host/host/internal/queue"
	"github.com/loc-host/loc-host/host/internal/runner"
	"github.com/loc-host/loc-host/internal/testkit/must"
)

func (h *host) store(process string, when queue.When) string {
	return must.Get(queue.Store(h.tb.Context(), h.State, request(nil, process), when))
}

func TestAStoredExecutionWaitsForItsTime(t *testing.T) {
	onBoth(t, func(t *testing.T, h *host) {
		at := time.Now().Add(600 * time.Millisecond)
		h.Run = func(ctx context.Context, job runner.Job) execution.Record {
			if early := time.Until(at); early > 0 {
				t.Errorf("it ran %v early", early)
			}
			return complete(ctx, job)
		}
		e := request(nil, "a")
		must.Get(queue.Store(t.Context(), h.State, e, queue.When{At: at}))
		h.expect(h.start(), e, statuses{"a": {engine.Complete}})
	})
}

func TestAKeyStandsForADay(t *testing.T) {
	onBoth(t, func(t *testing.T, h *host) {
		when := queue.When{Key: "order\x00 7"}
		first := h.store("a", when)
		if h.store("a", when) != first || h.count("queue_executions") != 1 {
			t.Error("the key has a second execution")
		}
		if h.store("b", when) == first {
			t.Error("two processes share a key")
		}
		must.Get(h.State.Write.Exec(`UPDATE queue_keys SET given = given - 86400000`))
		if h.store("a", when) == first {
			t.Error("the key outlasts a day")
		}
		h.start()
		must.Eventually(t, "the old key to be deleted", func() bool { return h.count("queue_keys") == 1 })
	})
}

func TestDelayedExecutionsDoNotFillTheQueue(t *testing.T) {
	onBoth(t, func(t *testing.T, h *host) {
		h.store("a", queue.When{At: time.Now().Add(time.Hour)})
		must.Get(h.State.Write.Exec(`UPDATE queue_tasks SET size = 1073741824`))
		q := h.start()
		h.outcome(q, h.enqueue(q, nil, "a").ID)
		h.outcome(q, h.store("a", queue.When{}))
		stop(q)

		must.Get(h.State.Write.Exec(`UPDATE queue_tasks SET due = 0`))
		if _, err := queue.Store(t.Context(), h.State, request(nil, "a"), queue.When{}); !errors.Is(err, queue.ErrFull) {
			t.Errorf("Store, once they are due: %v", err)
		}
	})
}

func TestAWaitingTaskGoesOn(t *testing.T) {
	onBoth(t, func(t *testing.T, h *host) {
		h.Run = func(ctx context.Context, job runner.Job) execution.Record {
			if !job.Continue || !job.Queued || job.TaskID != "begun" {
				t.Errorf("the job is %+v", job)
			}
			return complete(ctx, job)
		}
		must.Get(h.State.Write.Exec(`INSERT INTO checkpoints (task_id, part, node, request, data) VALUES ('begun', 0, 'node', 'request', '')`))
		q := h.start()
		e := request(nil, "a")
		if err := q.EnqueueWaiting(t.Context(), e, "begun", "dead"); !errors.Is(err, lease.ErrLost) {
			t.Errorf("a task that another node has adopted: %v", err)
		}
		must.Do(q.EnqueueWaiting(t.Context(), e, "begun", "node"))
		if h.count("checkpoints WHERE node <> '' OR request IS NOT NULL") != 0 {
			t.Error("the checkpoint is still its node's")
		}
		h.expect(q, e, statuses{"a": {engine.Complete}})
	})
}

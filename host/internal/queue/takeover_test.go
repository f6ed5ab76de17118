package queue_test

import (
	"context"
	"testing"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/execution"
	"github.com/loc-host/loc-host/host/internal/queue"
	"github.com/loc-host/loc-host/host/internal/runner"
	"github.com/loc-host/loc-host/internal/testkit/must"
)

func TestADeadNodesTasksMoveOn(t *testing.T) {
	onBoth(t, func(t *testing.T, h *host) {
		g := newGate()
		defer g.open()
		h.Limits.Tasks = 2
		h.Run = func(ctx context.Context, job runner.Job) execution.Record {
			g.run(ctx, job)
			return job.Execution.Failure(job.Name, "too late")
		}
		silent := h.start()
		running := h.enqueue(silent, nil, "a")
		fetched := h.enqueue(silent, nil, "a")
		g.await(t, 1)
		must.Eventually(t, "a fetch", func() bool { return h.count("river_job WHERE state = 'running'") == 1 })
		dead := h.Node

		h.Run = func(ctx context.Context, job runner.Job) execution.Record {
			if job.Continue != (job.Execution.ID == running.ID) {
				t.Errorf("the job is %+v", job)
			}
			return complete(ctx, job)
		}
		other := h.start()
		must.Do(dead.Close())
		h.expect(other, running, statuses{"a": {engine.Complete}})
		g.open()
		h.expect(other, fetched, statuses{"a": {engine.Complete}})
		stop(silent)
		h.expect(other, running, statuses{"a": {engine.Complete}})
	})
}

func TestATryWithoutCheckpointsIsNeverRunAgain(t *testing.T) {
	onBoth(t, func(t *testing.T, h *host) {
		h.Process = retries(3)
		e := request(nil, "a")
		must.Get(queue.Store(t.Context(), h.State, e, queue.When{}))
		must.Get(h.State.Write.Exec(`UPDATE queue_tasks SET started = 1, last_task_id = 'begun'`))
		h.expect(h.start(), e, statuses{"a": {engine.SystemError}})
	})
}

package queue_test

import (
	"context"
	"testing"
	"time"

	"github.com/loc-host/loc-host/host/internal/execution"
	"github.com/loc-host/loc-host/host/internal/runner"
	"github.com/loc-host/loc-host/internal/testkit/must"
)

// BenchmarkStart reports the time from the call of Enqueue to the start of the task, on a quiet queue.
func BenchmarkStart(b *testing.B) {
	h := newHost(b, b.TempDir())
	started := make(chan time.Duration)
	h.Run = func(ctx context.Context, job runner.Job) execution.Record {
		started <- time.Since(job.Execution.Created)
		return complete(ctx, job)
	}
	q := h.start()
	var total time.Duration
	for b.Loop() {
		e := h.enqueue(q, nil, "a")
		total += <-started
		h.outcome(q, e.ID)
	}
	b.ReportMetric(total.Seconds()*1000/float64(b.N), "ms/start")
}

// BenchmarkThroughput takes executions from many clients through to their saved records.
func BenchmarkThroughput(b *testing.B) {
	h := newHost(b, b.TempDir())
	q := h.start()
	b.SetParallelism(32)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			h.enqueue(q, nil, "a")
		}
	})
	must.Eventually(b, "an empty queue", func() bool { return h.count("queue_executions") == 0 })
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "executions/s")
}

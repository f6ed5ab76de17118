package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"github.com/loc-host/loc-host/host/internal/runner"
)

const (
	// maxMemory bounds the payloads of the tasks that are running.
	maxMemory = 64 << 20
	// A small payload does not count, so that it does not wait behind large ones: maxRunning bounds those.
	smallPayload = 16 << 10
	// maxMemoryWait ends before River could take the job for abandoned.
	maxMemoryWait = grace / 2
)

// jobArgs name one task of an execution.
type jobArgs struct {
	Execution string `json:"execution"`
	Process   string `json:"process"`
	Size      int64  `json:"size"`
	// Timeout is the process's. River's leader needs it, and may not have the process.
	Timeout time.Duration `json:"timeout"`
}

func (jobArgs) Kind() string { return "task" }

type worker struct {
	river.WorkerDefaults[jobArgs]
	queue *Queue
}

// Timeout tells River when to take a job for abandoned. The task's own deadline is the engine's.
func (w *worker) Timeout(job *river.Job[jobArgs]) time.Duration {
	return job.Args.Timeout + grace
}

// NextRetry is for a job that could not be read, or whose node died. A task that failed is snoozed.
func (w *worker) NextRetry(job *river.Job[jobArgs]) time.Time {
	return time.Now().Add(retriesOf(Process{}).Pause(job.Attempt))
}

// Work does without River's context, whose deadline must not end the saving of a record.
func (w *worker) Work(_ context.Context, job *river.Job[jobArgs]) error {
	q := w.queue
	// River also rescues a job that is only slow, as when the disk is full.
	if _, working := q.working.LoadOrStore(job.ID, nil); working {
		return river.JobSnooze(grace)
	}
	defer q.working.Delete(job.ID)

	if size := min(job.Args.Size, q.options.Limits.Payloads); size > smallPayload {
		if !q.reserve(size) {
			return river.JobSnooze(0)
		}
		defer q.memory.Release(size)
	}

	t, err := q.load(q.alive, job)
	if errors.Is(err, sql.ErrNoRows) {
		return t.write(q.alive, t.removeJob)
	}
	if err != nil {
		q.warnings.warn(fmt.Errorf("reading a task: %w", err))
		return err
	}
	return t.advance(q.alive)
}

func (q *Queue) reserve(size int64) bool {
	ctx, cancel := context.WithTimeout(q.open, maxMemoryWait)
	defer cancel()
	return q.memory.Acquire(ctx, size) == nil
}

func retriesOf(process Process) runner.Retries {
	return runner.Retries{Times: process.Retries, FirstPause: time.Second, MaxPause: 10 * time.Minute}
}

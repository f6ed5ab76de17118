package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/riverqueue/river"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/execution"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/history"
	"github.com/loc-host/loc-host/engine"
)

const cutShort = "the host stopped before the task was recorded, so it may have done some or all of its work"

// A task is a row of queue_tasks, with its execution.
type task struct {
	queue          *Queue
	jobID          int64
	execution      *execution.Execution
	process        string
	started, saved int
	lastTaskID     string
}

func (q *Queue) load(ctx context.Context, job *river.Job[jobArgs]) (*task, error) {
	t := &task{queue: q, jobID: job.ID, process: job.Args.Process}
	var p packed
	err := q.options.State.Read.QueryRowContext(ctx, `
		SELECT started, saved, last_task_id, head, body FROM queue_tasks JOIN queue_executions ON id = execution_id
		WHERE execution_id = $1 AND process = $2`, job.Args.Execution, t.process,
	).Scan(&t.started, &t.saved, &t.lastTaskID, &p.head, &p.body)
	if err == nil {
		t.execution, err = p.unpack()
	}
	return t, err
}

// advance sees one try through to its record, and then ends the task or puts it off until the next.
func (t *task) advance(ctx context.Context) error {
	try := t.run
	if t.started > t.saved {
		try = t.recover
	}
	record, err := try(ctx)
	if err != nil {
		return river.JobSnooze(0) // the queue is stopping
	}
	if record.Task.Status == engine.Complete || t.started > t.queue.options.Process(t.process).Retries {
		return t.write(ctx, t.remove)
	}
	if err := t.write(ctx, t.mark(t.started, record.Task.TaskID)); err != nil {
		return err
	}
	return river.JobSnooze(retryDelay(t.started))
}

func (t *task) run(ctx context.Context) (execution.Record, error) {
	t.started++
	if err := t.write(t.queue.open, t.mark(t.saved, t.lastTaskID)); err != nil {
		return execution.Record{}, err
	}
	record := t.queue.options.Run(ctx, t.execution, t.process)
	return record, t.save(ctx, record)
}

// recover gives the record of a try that a host began and did not see through: the one that it
// saved, if it got that far.
func (t *task) recover(ctx context.Context) (execution.Record, error) {
	var records []execution.Record
	err := t.queue.persist(ctx, "reading the history", func() (err error) {
		records, err = history.NewStore(t.queue.options.State).Execution(ctx, t.execution.ID)
		if errors.Is(err, history.ErrNotFound) {
			return nil
		}
		return err
	})
	if err != nil {
		return execution.Record{}, err
	}
	records = slices.DeleteFunc(records, func(r execution.Record) bool { return r.Process != t.process })
	if n := len(records); n > t.saved || n > 0 && records[n-1].Task.TaskID != t.lastTaskID {
		return records[n-1], nil
	}
	record := t.execution.Failure(t.process, cutShort)
	return record, t.save(ctx, record)
}

func (t *task) save(ctx context.Context, record execution.Record) error {
	return t.queue.persist(ctx, "saving a task's record", func() error { return t.queue.options.Save(ctx, record) })
}

func (t *task) write(ctx context.Context, change change) error {
	return t.queue.persist(ctx, "storing a task's progress", func() error { return t.queue.writer.write(ctx, 0, change) })
}

func (t *task) mark(saved int, lastTaskID string) change {
	return func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE queue_tasks SET started = $1, saved = $2, last_task_id = $3 WHERE execution_id = $4 AND process = $5`,
			t.started, saved, lastTaskID, t.execution.ID, t.process)
		return err
	}
}

// remove deletes the task, its job, and with the last task the execution.
func (t *task) remove(ctx context.Context, tx *sql.Tx) error {
	id := t.execution.ID
	if t.queue.options.State.Postgres {
		// Else two nodes that end the last two tasks could each see the other's still there.
		if _, err := tx.ExecContext(ctx, `SELECT 1 FROM queue_executions WHERE id = $1 FOR UPDATE`, id); err != nil {
			return err
		}
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM queue_tasks WHERE execution_id = $1 AND process = $2`, id, t.process); err != nil {
		return err
	}
	if err := t.removeJob(ctx, tx); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `DELETE FROM queue_executions WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM queue_tasks WHERE execution_id = $1)`, id)
	return err
}

// removeJob is in SQL because River's JobDelete refuses a job that is running.
func (t *task) removeJob(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM river_job WHERE id = $1`, t.jobID)
	return err
}

// persist repeats a step until it succeeds or ctx ends.
func (q *Queue) persist(ctx context.Context, what string, step func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 50*time.Millisecond, 2*time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, step() },
		backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(err error, _ time.Duration) { q.warnings.warn(fmt.Errorf("%s: %w (trying again)", what, err)) }))
	return err
}

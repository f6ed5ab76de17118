package queue

import (
	"context"
	"database/sql"
	"errors"

	"github.com/riverqueue/river"

	"github.com/loc-host/loc-host/host/internal/execution"
	"github.com/loc-host/loc-host/host/internal/history"
	"github.com/loc-host/loc-host/internal/ids"
)

const cutShort = "the host stopped before the task was recorded, so the task may have done some or all of its work"

// A task is a row of queue_tasks, with its execution.
//
// A node that was paused may hold a task that River has given to another. So the id of a try is stored
// before it starts: the history keeps one record for an id, and a row is changed only by who knows its id.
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

// errOvertaken means that another node has got further with a task, and sees to its job.
var errOvertaken = errors.New("another node has the task")

// advance sees one try through to its record, and then ends the task or puts it off until the next.
func (t *task) advance(ctx context.Context) error {
	try := t.run
	if t.started > t.saved {
		try = t.recover
	}
	record, err := try(ctx)
	if errors.Is(err, errOvertaken) {
		return nil
	} else if err != nil {
		return river.JobSnooze(0) // the queue is stopping
	}
	retries := retriesOf(t.queue.options.Process(t.process))
	if !retries.Allow(record.Task, t.started) {
		return t.write(ctx, t.remove)
	}
	if err := t.update(ctx, `saved = started`, nil); errors.Is(err, errOvertaken) {
		return nil
	} else if err != nil {
		return err
	}
	return river.JobSnooze(retries.Pause(t.started))
}

func (t *task) run(ctx context.Context) (execution.Record, error) {
	t.started++
	before := t.lastTaskID
	t.lastTaskID = ids.New()
	if err := t.update(t.queue.open, `started = saved + 1, last_task_id = $3`, &before); err != nil {
		return execution.Record{}, err
	}
	record := t.queue.options.Run(ctx, t.execution, t.process, t.lastTaskID)
	record.Task.TaskID = t.lastTaskID // also if nothing could run
	return record, t.save(ctx, record)
}

// recover gives the record of a try that a host began and did not see through: the one that it
// saved, if it got that far.
func (t *task) recover(ctx context.Context) (record execution.Record, err error) {
	record = t.execution.Failure(t.process, cutShort)
	record.Task.TaskID = t.lastTaskID
	if err := t.save(ctx, record); err != nil {
		return record, err
	}
	err = t.queue.warnings.persist(ctx, "reading the history", func() error {
		kept, err := history.NewStore(t.queue.options.State).Task(ctx, t.lastTaskID)
		if err == nil {
			record = kept
		} else if errors.Is(err, history.ErrNotFound) { // it has been pruned already
			return nil
		}
		return err
	})
	return record, err
}

func (t *task) save(ctx context.Context, record execution.Record) error {
	return t.queue.warnings.persist(ctx, "saving a task's record", func() error { return t.queue.options.Save(ctx, record) })
}

func (t *task) write(ctx context.Context, change change) error {
	return t.queue.warnings.persist(ctx, "storing a task's progress", func() error { return t.queue.write(ctx, 0, change) })
}

// update changes the task's row if its try is this one, or the one before this if that is given. The
// change may be made twice, when the answer to a commit is lost.
func (t *task) update(ctx context.Context, assignments string, before *string) error {
	var changed int64
	err := t.write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		result, err := tx.ExecContext(ctx, `UPDATE queue_tasks SET `+assignments+` WHERE execution_id = $1 AND process = $2 AND last_task_id IN ($3, $4)`,
			t.execution.ID, t.process, t.lastTaskID, before)
		if err == nil {
			changed, err = result.RowsAffected()
		}
		if err != nil || changed == 0 || before == nil {
			return err
		}
		return t.renew(ctx, tx)
	})
	if err == nil && changed == 0 {
		return errOvertaken
	}
	return err
}

// renew has River count a job's time from now, and by the limit that the process has on this node.
func (t *task) renew(ctx context.Context, tx *sql.Tx) error {
	if !t.queue.options.State.Postgres {
		return nil // the one node knows what it is working on
	}
	_, err := tx.ExecContext(ctx, `UPDATE river_job SET attempted_at = now(), args = args || jsonb_build_object('timeout', $2::bigint) WHERE id = $1`,
		t.jobID, int64(t.queue.options.Process(t.process).Timeout))
	return err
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
	result, err := tx.ExecContext(ctx, `DELETE FROM queue_tasks WHERE execution_id = $1 AND process = $2 AND last_task_id = $3`, id, t.process, t.lastTaskID)
	if err != nil {
		return err
	}
	if removed, err := result.RowsAffected(); err != nil || removed == 0 {
		return err
	}
	if err := t.removeJob(ctx, tx); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `DELETE FROM queue_executions WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM queue_tasks WHERE execution_id = $1)`, id)
	return err
}

// removeJob is in SQL because River's JobDelete refuses a job that is running.
func (t *task) removeJob(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM river_job WHERE id = $1`, t.jobID)
	return err
}

package queue

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"
)

// jobArgs name one task of an execution.
type jobArgs struct {
	Execution string `json:"execution"`
	Process   string `json:"process"`
	Size      int64  `json:"size"`
	Token     string `json:"token"`
	// Timeout is the process's. Only the jobs of the first release have it.
	Timeout time.Duration `json:"timeout,omitempty"`
}

func (jobArgs) Kind() string { return "task" }

const (
	turnPriority  = 1
	otherPriority = 2
)

// queueOfProcess names a process's own queue in River, which allows few characters there.
func queueOfProcess(process string) string {
	digest := sha256.Sum256([]byte(process))
	return fmt.Sprintf("process-%x", digest[:16])
}

func (q *Queue) insertJobs(ctx context.Context, tx *sql.Tx, rows []row) error {
	if len(rows) == 0 {
		return nil
	}
	var jobs []river.InsertManyParams
	for _, r := range rows {
		options := &river.InsertOpts{Queue: queueOfProcess(r.process), Priority: otherPriority}
		if r.isTurn {
			options = &river.InsertOpts{Queue: river.QueueDefault, Priority: turnPriority}
		}
		if r.due > 0 {
			options.ScheduledAt = time.UnixMilli(r.due)
		}
		args := jobArgs{Execution: r.executionID, Process: r.process, Size: r.size, Token: r.token}
		jobs = append(jobs, river.InsertManyParams{Args: args, InsertOpts: options})
	}
	_, err := q.river.InsertManyFastTx(ctx, tx, jobs)
	return err
}

// handOver gives new jobs to tasks, except to those that have changed hands since their rows were read.
func (q *Queue) handOver(rows ...row) change {
	return func(ctx context.Context, tx *sql.Tx) error {
		var handed []row
		for _, r := range rows {
			before := r.token
			r.token = newToken()
			replaced, err := r.replace(ctx, tx, before, noLease)
			if err != nil {
				return err
			}
			if replaced {
				handed = append(handed, r)
			}
		}
		return q.insertJobs(ctx, tx, handed)
	}
}

type worker struct {
	river.WorkerDefaults[jobArgs]
	queue *Queue
}

// Timeout is when River hands a job out again. A node of the first release has no lease, so only time tells that it is dead.
func (w *worker) Timeout(job *river.Job[jobArgs]) time.Duration {
	return job.Args.Timeout + rescueAfter
}

// NextRetry is for a job that River has rescued. No job fails.
func (w *worker) NextRetry(*river.Job[jobArgs]) time.Time { return time.Now() }

// Work does without River's context, whose deadline must not end the saving of a record.
func (w *worker) Work(_ context.Context, job *river.Job[jobArgs]) error {
	q := w.queue
	var taken need
	if job.Priority != turnPriority {
		taken = q.room.need(job.Args.Process, q.options.Process(job.Args.Process), job.Args.Size)
	}
	if !taken.take(q.open) {
		return river.JobSnooze(0) // the queue is stopping
	}
	t, err := q.load(job.Args, taken)
	if err != nil {
		taken.release()
	} else if err = t.claim(job.Args.Token); err != nil {
		t.release()
	}
	if errors.Is(err, errOvertaken) {
		return nil
	}
	if err != nil {
		return river.JobSnooze(0) // the queue is stopping
	}
	t.advance()
	return nil
}

// errOvertaken means that a job's task has ended or changed hands.
var errOvertaken = errors.New("the job no longer stands for its task")

func (q *Queue) load(job jobArgs, taken need) (t *task, err error) {
	db := q.options.State.Read
	err = q.warnings.persist(q.open, "reading a task", func() error {
		// SQLite's driver spends a goroutine on each statement that can be cancelled.
		ctx := q.open
		if !q.options.State.Postgres {
			ctx = context.WithoutCancel(ctx)
		}
		rows, err := selectRows(ctx, db, jobsRow, job.Execution, job.Process, job.Token)
		if err != nil || len(rows) == 0 {
			return err
		}
		var p packed
		if err := db.QueryRowContext(ctx, `SELECT head, body FROM queue_executions WHERE id = $1`, job.Execution).Scan(&p.head, &p.body); err != nil {
			return err
		}
		e, err := p.unpack()
		if err == nil {
			t = q.newTask(rows[0], e, taken)
		}
		return err
	})
	if err == nil && t == nil {
		return nil, errOvertaken
	}
	return t, err
}

// jobsRow is the condition for the row that a job stands for.
const jobsRow = `execution_id = $1 AND process = $2 AND token = $3`

func (t *task) claim(jobToken string) error {
	var claimed bool
	err := t.queue.persistChange(t.queue.open, func(ctx context.Context, tx *sql.Tx) (err error) {
		claimed, err = t.replace(ctx, tx, jobToken, t.lease.ID())
		return err
	})
	if err == nil && !claimed {
		return errOvertaken
	}
	return err
}

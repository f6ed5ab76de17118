// Package queue runs async executions and schedules, so that none is lost and no task is run twice
// by accident. It also carries the chunks of distributed batches: see [Batches].
//
// River decides when and where a task is worked on, and may hand it out more than once. Whether it
// runs is decided by the package's own tables, in which each try is marked before it starts.
package queue

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"golang.org/x/sync/semaphore"

	"github.com/loc-host/loc-host/host/internal/execution"
	"github.com/loc-host/loc-host/host/internal/state"
	"github.com/loc-host/loc-host/internal/groupcommit"
)

// A Process is what the queue needs of a process's settings.
type Process struct {
	// Retries is how many more tries a task gets after one that is not Complete.
	Retries int
	Timeout time.Duration
}

// Options connect a queue to its host. Their functions are called concurrently, from Start on.
type Options struct {
	State *state.DB
	// Run runs one task under an id, and records nothing. A failure is in the record. The task counts as started
	// from the call on, so Run should neither wait for room nor refuse.
	Run func(ctx context.Context, e *execution.Execution, process, taskID string) execution.Record
	// Save returns once the record is durable in the history of State. After an error it is called
	// again with the same record.
	Save func(context.Context, execution.Record) error
	// Process gives today's settings, or zero for a process that is gone.
	Process func(name string) Process
	// Warn is told of trouble that the queue is working around.
	Warn   func(error)
	Limits Limits
}

// Limits bound what runs at once: the tasks, and the bytes of their payloads. Neither can be raised
// past its default, which zero stands for.
type Limits struct {
	Tasks    int
	Payloads int64
}

// ErrStopped is why Enqueue refuses an execution after Stop.
var ErrStopped = errors.New("the queue has stopped")

// A Queue works on the tasks in a state database.
type Queue struct {
	options Options
	pool    *sql.DB
	writer  *groupcommit.Writer[change]
	river   *river.Client[*sql.Tx]
	bell    bell

	backlog   backlog
	memory    *semaphore.Weighted
	working   sync.Map // of job ids
	timetable timetable
	warnings  warnings

	// open ends when Stop is called, and alive when it has waited long enough.
	open, alive   context.Context
	shut, abandon context.CancelFunc
	stopped       chan struct{}
	stopErr       error
}

// Start takes up what an earlier run has left, and works until Stop. ctx bounds only the start.
func Start(ctx context.Context, options Options) (*Queue, error) {
	options.Limits = Limits{min(cmp.Or(options.Limits.Tasks, maxRunning), maxRunning), min(cmp.Or(options.Limits.Payloads, maxMemory), maxMemory)}
	q := &Queue{options: options, bell: newBell(), memory: semaphore.NewWeighted(options.Limits.Payloads), stopped: make(chan struct{})}
	q.warnings.report, q.backlog.shared = options.Warn, options.State.Postgres
	q.timetable.since = time.Now()
	q.alive, q.abandon = context.WithCancel(context.WithoutCancel(ctx))
	q.open, q.shut = context.WithCancel(q.alive)
	if err := q.start(ctx); err != nil {
		return nil, errors.Join(err, q.release())
	}
	context.AfterFunc(q.open, q.drain)
	return q, nil
}

func (q *Queue) start(ctx context.Context) (err error) {
	db := q.options.State
	if q.pool, err = db.OpenWriter(); err == nil {
		q.writer = q.newWriter()
		err = q.startRiver(ctx)
	}
	if err != nil {
		return fmt.Errorf("starting the queue: %w", err)
	}
	return nil
}

// Stop takes no more work, and waits for the tasks that are running. Those that have not started stay
// for the next Start. If ctx ends first, the running ones are cancelled, and count as cut short.
func (q *Queue) Stop(ctx context.Context) error {
	q.shut()
	select {
	case <-q.stopped:
		return q.stopErr
	case <-ctx.Done():
		q.abandon()
		return fmt.Errorf("the queue stopped before its running tasks were saved: %w", ctx.Err())
	}
}

func (q *Queue) drain() {
	q.tick() // waits for a turn that is being taken, and stops the timer
	q.stopErr = errors.Join(q.river.Stop(context.Background()), q.release())
	close(q.stopped)
}

func (q *Queue) release() (err error) {
	q.abandon()
	if q.pool != nil {
		q.writer.Close()
		err = q.pool.Close()
	}
	return err
}

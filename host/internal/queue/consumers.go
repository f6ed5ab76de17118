package queue

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"github.com/loc-host/loc-host/host/internal/lease"
)

const (
	// superviseEvery is how often a node looks for abandoned tasks, and for processes whose tasks wait.
	superviseEvery = 250 * time.Millisecond
	// fetchEvery is how often a process's consumer looks for jobs while it has room for more.
	fetchEvery = 50 * time.Millisecond
	// idleAfter is when a process's consumer stops, so that an idle server does next to nothing.
	idleAfter = 10 * time.Second
	// commonWorkers is for River's default queue, which has turns and the jobs of the first release.
	commonWorkers = 1000
	// common stands for that queue in place of a process.
	common = ""
)

// A consumer is a River client that works on one process's queue, so that no process's jobs are behind another's.
// A client's id and number of workers are fixed, so it is replaced when the lease or the process's limit changes.
type consumer struct {
	lease   *lease.Lease
	workers int
	needed  time.Time
	stop    context.CancelFunc
}

type consumers struct {
	// byProcess is only for supervise.
	byProcess map[string]*consumer
	wanted    chan string
}

// want spares a process's new job the wait for the next look at the database.
func (c *consumers) want(process string) {
	select {
	case c.wanted <- process:
	default:
	}
}

// supervise keeps the consumers going, and takes over abandoned tasks, until the queue is shut.
func (q *Queue) supervise() {
	ticker := time.NewTicker(superviseEvery)
	defer ticker.Stop()
	var takeover takeover
	look := func() {
		ctx, cancel := context.WithTimeout(q.open, patience)
		defer cancel()
		q.warnUnlessShut("taking over tasks", takeover.run(ctx, q))
		q.warnUnlessShut("looking for tasks", q.adjustConsumers(ctx))
	}
	look()
	for {
		select {
		case <-ticker.C:
			look()
		case process := <-q.consumers.wanted:
			q.consume(process)
		case <-q.open.Done():
			return
		}
	}
}

func (q *Queue) warnUnlessShut(what string, err error) {
	if err != nil && q.open.Err() == nil {
		q.warnings.warn(fmt.Errorf("%s: %w (trying again)", what, err))
	}
}

// waitingProcesses gives the processes that have a job which is due by $1. It steps through the index from one
// process to the next, and so reads a few rows however many wait.
const waitingProcesses = `
	WITH RECURSIVE names (name) AS (
		SELECT min(process) FROM queue_tasks WHERE lease = ''
		UNION ALL
		SELECT (SELECT min(process) FROM queue_tasks WHERE lease = '' AND process > name) FROM names WHERE name IS NOT NULL
	)
	SELECT name FROM names WHERE (SELECT min(due) FROM queue_tasks WHERE lease = '' AND process = name) <= $1`

func (q *Queue) adjustConsumers(ctx context.Context) error {
	processes, err := selectTexts(ctx, q.options.State.Read, waitingProcesses, time.Now().Add(2*superviseEvery).UnixMilli())
	if err != nil {
		return err
	}
	for _, process := range append(processes, common) {
		q.consume(process)
	}
	for process, c := range q.consumers.byProcess {
		if time.Since(c.needed) > idleAfter {
			c.stop()
			delete(q.consumers.byProcess, process)
		}
	}
	return nil
}

// consume makes sure that a process has a consumer with today's settings.
func (q *Queue) consume(process string) {
	held := q.options.Node.Lease()
	workers := commonWorkers
	if process != common {
		workers = q.room.limit(q.options.Process(process))
	}
	if c := q.consumers.byProcess[process]; c != nil {
		if c.lease == held && c.workers == workers {
			c.needed = time.Now()
			return
		}
		c.stop()
	}

	config := newConfig(held, &q.warnings, &worker{queue: q}, &chunkWorker{})
	if process == common {
		config.Queues = map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers}}
	} else {
		config.Queues = map[string]river.QueueConfig{queueOfProcess(process): {MaxWorkers: workers, FetchPollInterval: fetchEvery}}
		config.LeaderElectionDisabled = true
	}
	ctx, stop := context.WithCancel(q.open)
	q.consumers.byProcess[process] = &consumer{lease: held, workers: workers, needed: time.Now(), stop: stop}
	q.working.Go(func() { runClient(ctx, q.options.State, q.pool, config, &q.warnings) })
}

func selectTexts(ctx context.Context, db *sql.DB, query string, args ...any) (texts []string, err error) {
	err = each(ctx, db, func(rows *sql.Rows) error {
		var text string
		err := rows.Scan(&text)
		texts = append(texts, text)
		return err
	}, query, args...)
	return texts, err
}

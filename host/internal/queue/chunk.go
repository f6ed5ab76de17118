package queue

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/riverqueue/river"
)

// chunkArgs name a chunk within the batch that its queue is named after.
type chunkArgs struct {
	Number int64 `json:"number"`
	// Timeout is that of the batch's tasks.
	Timeout time.Duration `json:"timeout"`
}

func (chunkArgs) Kind() string { return "chunk" }

func queueOf(batch string) string { return "batch-" + strings.ToLower(batch) }

type chunkWorker struct {
	river.WorkerDefaults[chunkArgs]
	work func(*river.Job[chunkArgs])
}

func (*chunkWorker) Timeout(job *river.Job[chunkArgs]) time.Duration { return job.Args.Timeout + grace }

// Work leaves River nothing to record: the chunk's last report deletes its job.
func (w *chunkWorker) Work(_ context.Context, job *river.Job[chunkArgs]) error {
	w.work(job)
	return nil
}

// Offered gives the ids of the batches that want workers.
func (b *Batches) Offered(ctx context.Context) ([]string, error) {
	return list(ctx, b, "looking for batches", only[string], `SELECT id FROM batches WHERE NOT withdrawn AND `+recently)
}

// Take calls work on up to slots of the batch's chunks at once, until ctx ends and the calls have returned.
func (o Offer) Take(ctx context.Context, slots int, work func(*Chunk)) error {
	const poll = 25 * time.Millisecond
	b := o.batches
	config := newConfig(b.node, &b.warnings, &worker{}, &chunkWorker{work: func(job *river.Job[chunkArgs]) {
		work(&Chunk{batches: b, batch: o.id, number: job.Args.Number, job: job.ID})
	}})
	config.LeaderElectionDisabled = true
	config.Queues = map[string]river.QueueConfig{queueOf(o.id): {MaxWorkers: slots, FetchPollInterval: poll}}
	stop, err := b.start(ctx, config)
	if err == nil {
		<-ctx.Done()
		stop()
	}
	return err
}

// A Chunk is one that this node has taken. Its calls must not overlap.
type Chunk struct {
	job             int64
	batches         *Batches
	batch           string
	number, reports int64
	signed          time.Time // no later than the last sign of life
}

// errLost means that a chunk is no longer this node's.
var errLost = errors.New("this worker was silent for too long, so its inputs have been given to another")

// Inputs gives what the chunk was added with.
func (c *Chunk) Inputs(ctx context.Context) ([]byte, error) {
	inputs, err := c.batches.bytes(ctx, "reading inputs", `SELECT inputs FROM batch_chunks WHERE batch = $1 AND number = $2`, c.batch, c.number)
	if err == nil && inputs == nil {
		err = errLost
	}
	return inputs, err
}

// signEvery is how often a chunk needs a sign of life. River has none for a job, so a report moves the
// time from which its rescuer counts.
const signEvery = time.Second

// IsFresh tells that the chunk will stay this node's for its batch's timeout and more, even if no
// report follows. A report makes it so.
func (c *Chunk) IsFresh() bool { return time.Since(c.signed) < signEvery }

// Report returns once a report is durable.
func (c *Chunk) Report(ctx context.Context, report []byte) error {
	hold := `SELECT id FROM river_job ` + stillHeld + ` FOR SHARE` // which is cheaper
	if !c.IsFresh() {
		hold, c.signed = `UPDATE river_job SET attempted_at = now() `+stillHeld+` RETURNING id`, time.Now()
	}
	held, err := c.report(ctx, hold, report)
	if err == nil && !held {
		return errLost
	}
	return err
}

// End makes the last report, unless the chunk is lost.
func (c *Chunk) End(ctx context.Context, report []byte) error {
	_, err := c.report(ctx, `DELETE FROM river_job `+stillHeld+` RETURNING id`, report)
	return err
}

const stillHeld = `WHERE id = $1 AND state = 'running'`

// report is one statement, so that the report counts exactly if the job had not been discarded.
func (c *Chunk) report(ctx context.Context, hold string, report []byte) (held bool, err error) {
	c.reports++
	err = c.batches.persist(ctx, "saving results", func(ctx context.Context) error {
		return each(ctx, c.batches.pool, func(rows *sql.Rows) error { return rows.Scan(&held) }, `
			WITH held AS (`+hold+`),
			saved AS (INSERT INTO batch_reports SELECT $2, $3, $4, $5 FROM held ON CONFLICT DO NOTHING)
			SELECT EXISTS (SELECT FROM held)`, c.job, c.batch, c.number, c.reports, report)
	})
	return held, err
}

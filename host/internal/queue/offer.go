package queue

import (
	"context"
	"database/sql"
	"time"

	"github.com/riverqueue/river"
)

// An Offer is one run of a batch, as its own process sees it.
type Offer struct {
	batches *Batches
	id      string
}

// Offer gives the run with an id, which is made of letters and digits. It need not exist.
func (b *Batches) Offer(id string) Offer { return Offer{b, id} }

// Lead stands for River's leader until stop is called. The leader discards the chunks of dead workers.
// Workers do not stand, so that the death of one does not also call for an election.
func (b *Batches) Lead(ctx context.Context) (stop func(), err error) {
	config := newConfig(b.node, &b.warnings, &worker{}, &chunkWorker{})
	// Only a client with a queue can lead. This one never has a job.
	config.Queues = map[string]river.QueueConfig{"leaders": {MaxWorkers: 1, FetchPollInterval: time.Hour}}
	return b.start(ctx, config)
}

// Publish shows the run to workers.
func (o Offer) Publish(ctx context.Context) error {
	return o.batches.exec(ctx, "offering the batch", `INSERT INTO batches (id) VALUES ($1) ON CONFLICT DO NOTHING`, o.id)
}

// A Census counts how many inputs the workers can run at once, and the workers that can run none.
type Census struct{ Slots, Unfit int }

// Renew is the batch's sign of life. Without it, workers soon leave the run alone. It also gives the
// settings to those that [Seat.Ask] for them.
func (o Offer) Renew(ctx context.Context, settings []byte) (census Census, err error) {
	const unanswered = `phase = 'asking' AND settings IS NULL`
	var asking int
	err = o.batches.persist(ctx, "counting the workers", func(ctx context.Context) error {
		return o.batches.pool.QueryRowContext(ctx, `
			WITH renewed AS (UPDATE batches SET seen = now() WHERE id = $1),
			expired AS (DELETE FROM batch_workers WHERE batch = $1 AND NOT `+recently+`)
			SELECT coalesce(sum(slots), 0), count(*) FILTER (WHERE phase = 'unfit'), count(*) FILTER (WHERE `+unanswered+`)
			FROM batch_workers WHERE batch = $1 AND `+recently, o.id).Scan(&census.Slots, &census.Unfit, &asking)
	})
	if err == nil && asking > 0 {
		err = o.batches.exec(ctx, "answering a worker", `UPDATE batch_workers SET settings = $2 WHERE batch = $1 AND `+unanswered, o.id, settings)
	}
	return census, err
}

// Add hands out chunks, which are numbered from first on. A worker that holds one is taken for dead
// when it has not reported for a little more than timeout.
func (o Offer) Add(ctx context.Context, first int64, chunks [][]byte, timeout time.Duration) error {
	jobs := make([]river.InsertManyParams, len(chunks))
	for i := range jobs {
		jobs[i] = river.InsertManyParams{Args: chunkArgs{first + int64(i), timeout}, InsertOpts: &river.InsertOpts{Queue: queueOf(o.id), MaxAttempts: 1}}
	}
	return o.batches.persist(ctx, "handing out inputs", func(ctx context.Context) error { return o.insert(ctx, jobs, chunks) })
}

func (o Offer) insert(ctx context.Context, jobs []river.InsertManyParams, chunks [][]byte) error {
	tx, err := o.batches.pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	inserted, err := o.batches.inserter.InsertManyTx(ctx, tx, jobs)
	if err != nil {
		return err
	}
	var numbers, ids []int64
	for i, one := range inserted {
		numbers, ids = append(numbers, jobs[i].Args.(chunkArgs).Number), append(ids, one.Job.ID)
	}
	result, err := tx.ExecContext(ctx, `
		INSERT INTO batch_chunks SELECT $1, * FROM unnest($2::bigint[], $3::bigint[], $4::bytea[]) ON CONFLICT DO NOTHING`, o.id, numbers, ids, chunks)
	if err != nil {
		return err
	}
	if added, err := result.RowsAffected(); err != nil || added == 0 {
		return err // an earlier try has committed, though its answer was lost
	}
	return tx.Commit()
}

// An End is that of a chunk. Lost means that its worker fell silent.
type End struct {
	Chunk int64
	Lost  bool
}

// Collect gives take each report that has come, and then deletes it. Those of one chunk come in order,
// and one may come twice. It gives the chunks that have ended, all of whose reports have been taken.
func (o Offer) Collect(ctx context.Context, take func(chunk int64, report []byte) error) ([]End, error) {
	ends, err := list(ctx, o.batches, "looking for results", func(e *End) []any { return []any{&e.Chunk, &e.Lost} }, `
		SELECT number, state IS NOT NULL FROM (SELECT number, (SELECT state FROM river_job WHERE id = job) FROM batch_chunks WHERE batch = $1 OFFSET 0) AS chunks
		WHERE state IS NULL OR state IN ('discarded', 'cancelled')`, o.id)
	if err != nil {
		return nil, err
	}
	chunks, numbers, err := o.read(ctx, take)
	if err != nil || len(ends)+len(chunks) == 0 {
		return nil, err
	}
	var ended []int64
	for _, end := range ends {
		ended = append(ended, end.Chunk)
	}
	return ends, o.batches.exec(ctx, "deleting results", `
		WITH ended AS (DELETE FROM batch_chunks WHERE batch = $1 AND number = ANY($2::bigint[]) RETURNING job),
		jobs AS (DELETE FROM river_job WHERE id = ANY(ARRAY(SELECT job FROM ended)))
		DELETE FROM batch_reports WHERE batch = $1 AND (chunk, number) IN (SELECT * FROM unnest($3::bigint[], $4::bigint[]))`, o.id, ended, chunks, numbers)
}

// read gives the keys of the reports that it has passed on, holding one at a time.
func (o Offer) read(ctx context.Context, take func(int64, []byte) error) (chunks, numbers []int64, err error) {
	ctx, refuse := context.WithCancelCause(ctx)
	defer refuse(nil)
	err = o.batches.persist(ctx, "reading results", func(ctx context.Context) error {
		return each(ctx, o.batches.pool, func(rows *sql.Rows) error {
			var chunk, number int64
			var report []byte
			if err := rows.Scan(&chunk, &number, &report); err != nil {
				return err
			}
			if err := take(chunk, report); err != nil {
				refuse(err)
				return err
			}
			chunks, numbers = append(chunks, chunk), append(numbers, number)
			return nil
		}, `
			SELECT chunk, number, report FROM batch_reports
			WHERE batch = $1 AND (chunk, number) NOT IN (SELECT * FROM unnest($2::bigint[], $3::bigint[])) ORDER BY chunk, number`, o.id, chunks, numbers)
	})
	return chunks, numbers, err
}

// Left counts the chunks that have yet to be collected, and those of them whose worker gives no sign of life.
type Left struct{ Chunks, Silent int }

// Withdraw ends the chunks that no worker has, and asks the workers to end the others.
func (o Offer) Withdraw(ctx context.Context) (left Left, err error) {
	err = o.batches.persist(ctx, "taking back inputs", func(ctx context.Context) error {
		return o.batches.pool.QueryRowContext(ctx, `
			WITH marked AS (UPDATE batches SET withdrawn = TRUE WHERE id = $1 AND NOT withdrawn),
			ended AS (DELETE FROM river_job WHERE state = 'available' AND queue = $2)
			SELECT count(*), count(*) FILTER (WHERE state = 'running' AND attempted_by[1] NOT IN (
				SELECT node FROM batch_workers WHERE batch = $1 AND `+recently+`))
			FROM batch_chunks LEFT JOIN river_job ON id = job WHERE batch = $1`, o.id, queueOf(o.id)).Scan(&left.Chunks, &left.Silent)
	})
	return left, err
}

// Delete removes all that is left of the run.
func (o Offer) Delete(ctx context.Context) error { return o.batches.delete(ctx, `id = $1`, o.id) }

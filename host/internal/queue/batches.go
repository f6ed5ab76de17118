package queue

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"

	"github.com/loc-host/loc-host/host/internal/state"
)

// Batches carries chunks of inputs from batches to workers, and reports on them back, through a
// PostgreSQL state. It knows the meaning of neither.
//
// A chunk is a River job with one attempt, so no two workers ever hold the same. What a chunk leaves
// undone, its batch hands out in new ones. Methods wait for a database that is away, until ctx ends.
type Batches struct {
	db       *state.DB
	pool     *sql.DB
	driver   riverdriver.Driver[*sql.Tx]
	inserter *river.Client[*sql.Tx]
	node     string
	warnings warnings
}

const (
	// recently is true of a batch or a worker that is alive. Each gives a sign of life every second.
	recently = `seen > now() - interval '10 seconds'`
	// longAgo is true of a batch that nobody is going to resume.
	longAgo = `seen < now() - interval '7 days'`
)

// OpenBatches joins the batches of a state as a new node.
func OpenBatches(ctx context.Context, db *state.DB, warn func(error)) (_ *Batches, err error) {
	b := &Batches{db: db, node: rand.Text()}
	b.warnings.report = warn
	if b.pool, err = db.OpenWriter(); err != nil {
		return nil, err
	}
	b.driver = newDriver(db, b.pool)
	err = prepare(ctx, db, b.driver, &b.warnings)
	if err == nil {
		b.inserter, err = river.NewClient(leanDriver{b.driver, nil}, &river.Config{Logger: b.warnings.logger()})
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting the queue: %w", err), b.pool.Close())
	}
	return b, nil
}

// Close follows the end of all other calls.
func (b *Batches) Close() { _ = b.pool.Close() }

// Sweep deletes the batches that were cut off long ago.
func (b *Batches) Sweep(ctx context.Context) error { return b.delete(ctx, longAgo) }

func (b *Batches) delete(ctx context.Context, which string, args ...any) error {
	return b.exec(ctx, "deleting a batch", `
		WITH gone AS (DELETE FROM batches WHERE `+which+` RETURNING id),
		jobs AS (DELETE FROM river_job WHERE id IN (SELECT job FROM batch_chunks WHERE batch IN (SELECT id FROM gone)))
		DELETE FROM batch_reports WHERE batch IN (SELECT id FROM gone)`, args...)
}

// start starts a River client that works on one queue, and gives the function that waits for its end.
func (b *Batches) start(ctx context.Context, config *river.Config) (stop func(), err error) {
	client, err := river.NewClient(leanDriver{b.driver, newBell()}, config)
	if err == nil {
		err = b.warnings.persist(ctx, "starting", func() error { return client.Start(context.WithoutCancel(ctx)) })
	}
	return func() { _ = client.Stop(context.Background()) }, err // it fails only if its context ends
}

// persist repeats a step that may be done twice. It gives up a try on a connection that has gone silent.
func (b *Batches) persist(ctx context.Context, what string, step func(context.Context) error) error {
	return b.warnings.persist(ctx, what, func() error {
		ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
		defer cancel()
		return step(ctx)
	})
}

func (b *Batches) exec(ctx context.Context, what, statement string, args ...any) error {
	return b.persist(ctx, what, func(ctx context.Context) error {
		_, err := b.pool.ExecContext(ctx, statement, args...)
		return err
	})
}

// each calls scan on each row of a query.
func each(ctx context.Context, pool *sql.DB, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := pool.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// list gives all rows of a query, scanning each into the fields of a T.
func list[T any](ctx context.Context, b *Batches, what string, fields func(*T) []any, query string, args ...any) (all []T, err error) {
	err = b.persist(ctx, what, func(ctx context.Context) error {
		all = nil
		return each(ctx, b.pool, func(rows *sql.Rows) error {
			all = append(all, *new(T))
			return rows.Scan(fields(&all[len(all)-1])...)
		}, query, args...)
	})
	return all, err
}

func only[T any](field *T) []any { return []any{field} }

// bytes gives the one value of a query, or nil if it has no row.
func (b *Batches) bytes(ctx context.Context, what, query string, args ...any) ([]byte, error) {
	found, err := list(ctx, b, what, only[[]byte], query, args...)
	if len(found) == 0 {
		return nil, err
	}
	return found[0], err
}

package queue

import (
	"context"
	"database/sql"
	"time"
)

// A change is part of a transaction. It may be rolled back and made again.
type change func(context.Context, *sql.Tx) error

// A writer commits the changes that wait together, so that they share one sync of the disk.
type writer struct {
	pool          *sql.DB
	sqlite        bool
	requests      chan request
	closing, done chan struct{}
}

type request struct {
	change change
	size   int64
	result chan error
}

// patience is how long PostgreSQL may take over a transaction before it counts as away.
const patience = 10 * time.Second

// These keep a transaction short, as on SQLite the history waits for it.
const (
	maxBatch      = 64
	maxBatchBytes = 4 << 20
)

func newWriter(pool *sql.DB, sqlite bool) *writer {
	w := &writer{pool: pool, sqlite: sqlite, requests: make(chan request), closing: make(chan struct{}), done: make(chan struct{})}
	go w.run()
	return w
}

// write returns once a change of about size bytes is durable. ctx ends only the wait for its turn,
// so that an error does not hide a commit.
func (w *writer) write(ctx context.Context, size int64, change change) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	r := request{change, size, make(chan error, 1)}
	select {
	case w.requests <- r:
		return <-r.result
	case <-ctx.Done():
		return ctx.Err()
	case <-w.closing:
		return ErrStopped
	}
}

func (w *writer) close() {
	close(w.closing)
	<-w.done
}

func (w *writer) run() {
	defer close(w.done)
	for {
		select {
		case first := <-w.requests:
			w.answer(w.gather(first))
		case <-w.closing:
			return
		}
	}
}

func (w *writer) gather(first request) []request {
	batch := []request{first}
	for size := first.size; len(batch) < maxBatch && size < maxBatchBytes; {
		select {
		case r := <-w.requests:
			batch, size = append(batch, r), size+r.size
		default:
			return batch
		}
	}
	return batch
}

func (w *writer) answer(batch []request) {
	begun, err := w.commit(context.Background(), batch)
	for _, r := range batch {
		if err != nil && begun && len(batch) > 1 {
			w.answer([]request{r}) // one change's fault is not the others'
		} else {
			r.result <- err
		}
	}
}

func (w *writer) commit(ctx context.Context, batch []request) (begun bool, err error) {
	if !w.sqlite { // which has its own timeout
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	tx, err := w.pool.BeginTx(ctx, nil)
	if err != nil {
		return false, err
	}
	defer func() { _ = tx.Rollback() }()
	return true, w.apply(ctx, tx, batch)
}

func (w *writer) apply(ctx context.Context, tx *sql.Tx, batch []request) error {
	if w.sqlite {
		// Deleted requests hold credentials. The setting is the connection's, which the pool may replace.
		if _, err := tx.ExecContext(ctx, `PRAGMA secure_delete = ON`); err != nil {
			return err
		}
	}
	for _, r := range batch {
		if err := r.change(ctx, tx); err != nil {
			return err
		}
	}
	return tx.Commit()
}

package queue

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/loc-host/loc-host/internal/groupcommit"
)

// A change is part of a transaction. It may be rolled back and made again.
type change func(context.Context, *sql.Tx) error

// patience is how long PostgreSQL may take over a transaction before it counts as away.
const patience = 10 * time.Second

func (q *Queue) newWriter() *groupcommit.Writer[change] {
	// The bounds keep a transaction short, as on SQLite the history waits for it.
	return groupcommit.New(groupcommit.Options[change]{Commit: q.commit, MaxChanges: 64, MaxBytes: 4 << 20})
}

// write returns once a change of about size bytes is durable. ctx ends only the wait for its turn.
func (q *Queue) write(ctx context.Context, size int64, change change) error {
	err := q.writer.Write(ctx, change, size)
	if errors.Is(err, groupcommit.ErrClosed) {
		return ErrStopped
	}
	return err
}

func (q *Queue) commit(ctx context.Context, changes []change) (split bool, err error) {
	// SQLite has its own timeout, and its driver spends a goroutine on each statement that can be cancelled.
	ctx = context.WithoutCancel(ctx)
	if q.options.State.Postgres {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	var tx *sql.Tx
	err = pastDeadConnections(q.pool, func() (err error) {
		tx, err = q.pool.BeginTx(ctx, nil)
		return err
	})
	if err != nil {
		return false, err
	}
	defer func() { _ = tx.Rollback() }()
	if !q.options.State.Postgres {
		// Deleted requests hold credentials. The setting is the connection's, which the pool may replace.
		if _, err := tx.ExecContext(ctx, `PRAGMA secure_delete = ON`); err != nil {
			return false, err
		}
	}
	for _, change := range changes {
		if err := change(ctx, tx); err != nil {
			return true, err
		}
	}
	return true, tx.Commit()
}

// pastDeadConnections makes a first statement, which changes nothing, on each idle connection until one works.
// The driver checks only those that have rested for a second, so it hands out dead ones after a quick restart.
func pastDeadConnections(pool *sql.DB, use func() error) error {
	started := time.Now()
	err := use()
	for left := pool.Stats().Idle + 1; err != nil && left > 0 && time.Since(started) < time.Second; left-- {
		err = use()
	}
	return err
}

// persistChange repeats a change to a task until it is durable, or ctx ends.
func (q *Queue) persistChange(ctx context.Context, change change) error {
	return q.warnings.persist(ctx, "storing a task's progress", func() error { return q.write(ctx, 0, change) })
}

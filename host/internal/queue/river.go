package queue

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/loc-host/loc-host/host/internal/state"
)

const (
	maxRunning = 500
	// grace is how long past its process's timeout a job may be silent before River takes its node for
	// dead. River's leader looks for such jobs every 30 s.
	grace = 10 * time.Second
)

func (q *Queue) startRiver(ctx context.Context) (err error) {
	driver := newDriver(q.options.State, q.pool)
	config := newConfig(rand.Text(), &q.warnings, &worker{queue: q}, &chunkWorker{})
	config.Queues = map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: q.options.Limits.Tasks}}
	if q.river, err = river.NewClient(leanDriver{driver, q.bell}, config); err != nil {
		return err
	}
	if err := prepare(ctx, q.options.State, driver, &q.warnings); err != nil {
		return err
	}
	if err := q.reclaim(ctx); err != nil {
		return err
	}
	return q.river.Start(context.WithoutCancel(ctx))
}

// newConfig has both kinds of job, as any node may be the leader, which discards the kinds that it does not know.
func newConfig(node string, warnings *warnings, tasks *worker, chunks *chunkWorker) *river.Config {
	workers := river.NewWorkers()
	river.AddWorker(workers, tasks)
	river.AddWorker(workers, chunks)
	return &river.Config{
		ID:            node,
		Workers:       workers,
		Logger:        warnings.logger(),
		FetchCooldown: 2 * time.Millisecond,
		// Each job has its own timeout, which counts from its last sign of life.
		JobTimeout:           grace,
		RescueStuckJobsAfter: grace,
		JobStuckThreshold:    math.MaxInt64 / 2,
		// An attempt is not a try: a job that River gave up would be a task without a record.
		MaxAttempts: math.MaxInt16,
	}
}

func newDriver(db *state.DB, pool *sql.DB) riverdriver.Driver[*sql.Tx] {
	if db.Postgres {
		return riverdatabasesql.New(pool)
	}
	return riversqlite.New(pool)
}

// prepare brings the tables up to date.
func prepare(ctx context.Context, db *state.DB, driver riverdriver.Driver[*sql.Tx], warnings *warnings) error {
	return db.Exclusively(ctx, func(ctx context.Context) error { return migrate(ctx, driver, warnings.logger()) })
}

func migrate(ctx context.Context, driver riverdriver.Driver[*sql.Tx], logger *slog.Logger) error {
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: logger})
	if err != nil {
		return err
	}
	current, err := schemaVersion(ctx, driver.GetExecutor())
	if err != nil {
		return err
	}
	known := migrator.AllVersions()
	if newest := known[len(known)-1].Version; current > newest {
		return fmt.Errorf("a newer loc-host has written it (River's format %d, and this one knows %d): upgrade, or choose another --state", current, newest)
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

func schemaVersion(ctx context.Context, db riverdriver.Executor) (version int, err error) {
	exists, err := db.TableExists(ctx, &riverdriver.TableExistsParams{Table: "river_migration"})
	if exists {
		err = db.QueryRow(ctx, `SELECT coalesce(max(version), 0) FROM river_migration`).Scan(&version)
	}
	return version, err
}

// reclaim hands out again the jobs of the host that was here before. On SQLite, the lock proves that all are
// its. On PostgreSQL they are left to River's rescuer, since they may be another node's.
func (q *Queue) reclaim(ctx context.Context) error {
	if q.options.State.Postgres {
		return nil
	}
	return q.write(ctx, 0, func(ctx context.Context, tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `UPDATE river_job SET state = 'available' WHERE state = 'running'`); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `DELETE FROM river_leader`)
		return err
	})
}

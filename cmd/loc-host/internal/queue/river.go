package queue

import (
	"context"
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
)

const (
	maxRunning = 500
	// grace is how long past its process's timeout a job may take before River takes its node for dead.
	grace = time.Minute
)

func (q *Queue) startRiver(ctx context.Context) (err error) {
	var driver riverdriver.Driver[*sql.Tx] = riversqlite.New(q.pool)
	if q.options.State.Postgres {
		driver = riverdatabasesql.New(q.pool)
	}
	logger := q.warnings.logger()
	if err := migrate(ctx, driver, logger); err != nil {
		return err
	}
	if err := q.reclaim(ctx); err != nil {
		return err
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, &worker{queue: q})
	q.river, err = river.NewClient(leanDriver{driver, q.bell}, &river.Config{
		Queues:               map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: q.options.Limits.Tasks}},
		Workers:              workers,
		Logger:               logger,
		FetchCooldown:        2 * time.Millisecond,
		RescueStuckJobsAfter: grace,
		// An attempt is not a try: a job that River gave up would be a task without a record.
		MaxAttempts: math.MaxInt16,
	})
	if err != nil {
		return err
	}
	return q.river.Start(context.WithoutCancel(ctx))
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

// reclaim hands out again the jobs of a host that died. Only the lock on a SQLite state proves that
// it did: on PostgreSQL they may be a living node's, and are left to River's rescuer.
func (q *Queue) reclaim(ctx context.Context) error {
	if q.lock == nil {
		return nil
	}
	_, err := q.pool.ExecContext(ctx, `
		UPDATE river_job SET state = 'available' WHERE state = 'running';
		DELETE FROM river_leader`)
	return err
}

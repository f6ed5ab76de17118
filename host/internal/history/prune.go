package history

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/loc-host/loc-host/engine"
)

// A step of pruning may take more than a batch adds, so that it keeps up under any load.
const (
	stepRows  = batchRows + batchRows/4
	stepBytes = 2 * batchBytes
)

// prune drops some of the oldest tasks that are past a limit, and tells whether there may be more to drop.
func (tx *transaction) prune(ctx context.Context, maxAge time.Duration, maxSize int64) (more bool, err error) {
	horizon := time.Now().Add(-maxAge).UnixMicro()
	query := merged("started, id, process, status, COALESCE(error_group, '') AS error_group, duration, size", statuses, anyProcess, "started, id", stepRows)
	oldest, err := collect(ctx, tx, scanOld, query)
	if err != nil {
		return false, err
	}
	due, more := dueRows(oldest, horizon, tx.size-maxSize)
	if len(due) > 0 {
		if err := tx.remove(ctx, due); err != nil {
			return false, err
		}
		horizon = due[len(due)-1].started
	}
	dropped, err := tx.pruneSources(ctx, horizon)
	return more || dropped, err
}

func scanOld(rows *sql.Rows) (*row, error) {
	var r row
	var status string
	err := rows.Scan(&r.started, &r.id, &r.process, &status, &r.failure.id, &r.duration, &r.size)
	r.status = engine.Status(status)
	return &r, err
}

// dueRows gives those of the oldest rows that one step drops, and tells whether it had to stop short.
func dueRows(oldest []*row, horizon, excess int64) (due []*row, more bool) {
	var freed int64
	for i, r := range oldest {
		if r.started >= horizon && freed >= excess {
			return oldest[:i], false
		}
		if freed >= stepBytes {
			return oldest[:i], true
		}
		freed += r.size
	}
	return oldest, len(oldest) == stepRows
}

// remove deletes the oldest tasks, which are given in order, and takes them out of every count.
func (tx *transaction) remove(ctx context.Context, oldest []*row) error {
	first, last := oldest[0], oldest[len(oldest)-1]
	// The lower bound tells PostgreSQL that the range is narrow, however old its statistics are.
	const these = anyProcess + " AND " + anyStatus + " AND started BETWEEN $1 AND $2 AND (started <> $2 OR id <= $3)"
	if slices.ContainsFunc(oldest, func(r *row) bool { return r.status != engine.Complete }) {
		for _, table := range []string{"checkpoints", "history_resolved"} {
			statement := "DELETE FROM " + table + " WHERE task_id IN (SELECT id FROM history_tasks WHERE " + these + ")"
			if err := tx.exec(ctx, statement, first.started, last.started, last.id); err != nil {
				return err
			}
		}
	}
	// A node may have died between saving a try's record and telling the queue. Without the record, the queue
	// would take that try for one that never began to write, and run it again.
	const unsettled = "UPDATE queue_tasks SET journaled = 0 WHERE started > saved AND " +
		"(execution_id, last_task_id) IN (SELECT execution_id, id FROM history_tasks WHERE " + these + ")"
	if err := tx.exec(ctx, unsettled, first.started, last.started, last.id); err != nil {
		return err
	}
	if err := tx.exec(ctx, "DELETE FROM history_tasks WHERE "+these, first.started, last.started, last.id); err != nil {
		return err
	}
	if err := tx.subtractActivity(ctx, oldest); err != nil {
		return err
	}
	if err := tx.subtractErrors(ctx, oldest); err != nil {
		return err
	}
	return tx.grow(ctx, -sizeOf(oldest))
}

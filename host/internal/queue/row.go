package queue

import (
	"context"
	"crypto/rand"
	"database/sql"
	"time"
)

const (
	// noLease is the lease of a task for which a job stands.
	noLease = ""
	// storedLease is that of a task from [Store]. No node has it, so the first that looks takes the task over.
	storedLease = "stored"
)

// A row is one of queue_tasks. Its migrations explain the columns.
type row struct {
	executionID string
	process     string
	token       string
	size        int64
	isTurn      bool
	due         int64

	started, saved, journaled  int
	lastTaskID, previousTaskID string
}

func newToken() string { return rand.Text() }

const rowColumns = `execution_id, process, token, size, is_turn, due, started, saved, journaled, last_task_id, previous_task_id`

// selectRows gives the rows that meet a condition.
func selectRows(ctx context.Context, db *sql.DB, condition string, args ...any) (all []row, err error) {
	err = each(ctx, db, func(rows *sql.Rows) error {
		var r row
		err := rows.Scan(&r.executionID, &r.process, &r.token, &r.size, &r.isTurn, &r.due,
			&r.started, &r.saved, &r.journaled, &r.lastTaskID, &r.previousTaskID)
		all = append(all, r)
		return err
	}, `SELECT `+rowColumns+` FROM queue_tasks WHERE `+condition, args...)
	return all, err
}

func (r *row) insert(ctx context.Context, tx *sql.Tx, lease string) error {
	isTurn := 0
	if r.isTurn {
		isTurn = 1
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO queue_tasks (`+rowColumns+`, lease) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
		r.executionID, r.process, r.token, r.size, isTurn, r.due, r.started, r.saved, r.journaled, r.lastTaskID, r.previousTaskID, lease)
	return err
}

// replace stores the row if the stored one still has the token before, and tells whether it had. It may be done
// twice, when the answer to a commit is lost. Only a new try sets journaled, which pruning may have cleared meanwhile.
func (r *row) replace(ctx context.Context, tx *sql.Tx, before, lease string) (bool, error) {
	return changes(tx.ExecContext(ctx, `
		UPDATE queue_tasks SET token = $3, lease = $5, due = $6, started = $7, saved = $8, last_task_id = $10, previous_task_id = $11,
			journaled = CASE WHEN last_task_id = $10 THEN journaled ELSE $9 END
		WHERE execution_id = $1 AND process = $2 AND token IN ($3, $4)`,
		r.executionID, r.process, r.token, before, lease, r.due, r.started, r.saved, r.journaled, r.lastTaskID, r.previousTaskID))
}

// isUnderWay tells whether a try has started, and is not known to have its record.
func (r *row) isUnderWay() bool { return r.started > r.saved }

func (r *row) beginTry(taskID string) {
	r.started++
	r.journaled = r.started
	r.previousTaskID = r.lastTaskID
	r.lastTaskID = taskID
}

// delayUntil rounds up, so that the task is never early.
func (r *row) delayUntil(at time.Time) {
	r.due = 0
	if at.After(time.Now()) {
		r.due = at.UnixMilli() + 1
	}
}

// changes tells whether a statement has changed a row.
func changes(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	changed, err := result.RowsAffected()
	return changed > 0, err
}

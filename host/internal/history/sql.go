package history

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"strings"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/state"
)

// The indexes have the status before the time, so a query that wants a range of time names each status.
var statuses = []engine.Status{engine.Complete, engine.CompleteWithError, engine.SystemError, engine.Timeout}

const anyStatus = "status IN ('" + string(engine.Complete+"', '"+engine.CompleteWithError+"', '"+engine.SystemError+"', '"+engine.Timeout) + "')"

// anyProcess is true of every task. It lets a query use the index that spans all processes.
const anyProcess = "size > 0"

// merged gives a query for the first tasks of some statuses, which reads no more than that many of each.
func merged(columns string, of []engine.Status, condition, order string, limit int) string {
	tail := fmt.Sprintf(" ORDER BY %s LIMIT %d", order, limit)
	parts := make([]string, len(of))
	for i, status := range of {
		parts[i] = fmt.Sprintf("SELECT * FROM (SELECT %s FROM history_tasks WHERE status = '%s' AND %s%s) AS part", columns, status, condition, tail)
	}
	return strings.Join(parts, " UNION ALL ") + tail
}

// params are the values of a query that is put together from pieces.
type params []any

// add gives the placeholder for one more value.
func (p *params) add(value any) string {
	*p = append(*p, value)
	return "$" + strconv.Itoa(len(*p))
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// collect runs a query, and scans all of its rows.
func collect[T any](ctx context.Context, db querier, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		one, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

// A transaction has the history to itself.
type transaction struct {
	*sql.Tx
	// size is the sum of the tasks' sizes.
	size     int64
	postgres bool
}

// transact commits what change does, unless it fails.
func transact(ctx context.Context, db *state.DB, change func(*transaction) error) error {
	begun, err := db.Write.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = begun.Rollback() }()
	tx := &transaction{Tx: begun, postgres: db.Postgres}
	// This takes the row's lock, for which other machines wait.
	if err := tx.grow(ctx, 0); err != nil {
		return err
	}
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func (tx *transaction) grow(ctx context.Context, bytes int64) error {
	return tx.QueryRowContext(ctx, "UPDATE history_size SET bytes = bytes + $1 RETURNING bytes", bytes).Scan(&tx.size)
}

func (tx *transaction) exec(ctx context.Context, statement string, args ...any) error {
	_, err := tx.ExecContext(ctx, statement, args...)
	return err
}

// maxText is more than a folder's name can have, and less than PostgreSQL can index.
const maxText = 300

// text makes any string fit for a TEXT column, where PostgreSQL takes neither NUL nor invalid UTF-8.
func text(s string) string {
	if len(s) > maxText {
		s = strings.ToValidUTF8(s[:maxText], "") + "…"
	}
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

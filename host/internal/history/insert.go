package history

import (
	"context"
	"database/sql"
	"slices"
	"strings"
)

// add stores tasks, and counts them. One that is there already is skipped, so that a batch can be
// written again when the answer to its commit was lost.
func (tx *transaction) add(ctx context.Context, rows []*row, insert inserter) error {
	rows, err := tx.fence(ctx, rows)
	if err != nil {
		return err
	}
	if err := tx.writeCheckpointsSecurely(ctx, rows); err != nil {
		return err
	}
	rows = slices.DeleteFunc(rows, func(r *row) bool { return r.part != nil })
	if len(rows) == 0 {
		return nil
	}
	added, err := insert(ctx, tx, rows)
	if err != nil {
		return err
	}
	for _, count := range []func(context.Context, []*row) error{tx.addActivity, tx.addErrors, tx.useRevisions} {
		if err := count(ctx, added); err != nil {
			return err
		}
	}
	return tx.grow(ctx, sizeOf(added))
}

// An inserter inserts rows, and gives those that were new. Either works on either database.
type inserter func(context.Context, *transaction, []*row) (added []*row, err error)

// insertSingly suits SQLite, where a statement costs little and one with many parameters much.
func insertSingly(ctx context.Context, tx *transaction, rows []*row) (added []*row, err error) {
	query, _ := insertion(rows[:1])
	statement, err := tx.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer statement.Close()
	for _, r := range rows {
		result, err := statement.ExecContext(ctx, r.values()...)
		if err != nil {
			return nil, err
		}
		if n, err := result.RowsAffected(); err != nil {
			return nil, err
		} else if n > 0 {
			added = append(added, r)
		}
	}
	return added, nil
}

// insertTogether suits a server, where a statement costs a round trip. The driver keeps a prepared
// statement for each number of rows, so that number is small.
func insertTogether(ctx context.Context, tx *transaction, rows []*row) (added []*row, err error) {
	for chunk := range slices.Chunk(rows, 32) {
		query, args := insertion(chunk)
		ids, err := collect(ctx, tx, scanID, query+" RETURNING id", args...)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			added = append(added, chunk[slices.IndexFunc(chunk, func(r *row) bool { return r.id == id })])
		}
	}
	return added, nil
}

func insertion(rows []*row) (query string, args params) {
	tuples := make([]string, len(rows))
	for i, r := range rows {
		var places []string
		for _, value := range r.values() {
			places = append(places, args.add(value))
		}
		tuples[i] = "(" + strings.Join(places, ", ") + ")"
	}
	return "INSERT INTO history_tasks (id, execution_id, process, status, error_group, started, duration, size, summary, record, parent) VALUES " +
		strings.Join(tuples, ", ") + " ON CONFLICT (id) DO NOTHING", args
}

func (r *row) values() []any {
	group := sql.NullString{String: r.failure.id, Valid: r.failure.id != ""}
	parent := sql.NullString{String: r.parent, Valid: r.parent != ""}
	return []any{r.id, r.executionID, r.process, string(r.status), group, r.started, r.duration, r.size, r.summary, r.record, parent}
}

package history

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/execution"
	"github.com/loc-host/loc-host/engine"
)

// A row is a task as history_tasks has it. Nothing in it can make a database refuse it, so a batch
// fails only for reasons that waiting may cure.
type row struct {
	id, executionID, process, code string
	status                         engine.Status
	started, duration, size        int64
	summary, record                []byte
	// failure has no ID if the task has no error.
	failure failure
}

// rowOverhead is about what a task takes beside its record and summary, in other columns and in indexes.
const rowOverhead = 400

func newRow(r execution.Record) (*row, error) {
	if r.Execution == nil || r.Task == nil {
		return nil, errors.New("a record lacks its execution or its task")
	}
	record, err := encode(r)
	if err != nil {
		r = outline(r, err)
		if record, err = encode(r); err != nil {
			return nil, err
		}
	}
	w := &row{
		id: text(r.Task.TaskID), executionID: text(r.Execution.ID), process: text(r.Process), code: text(r.Code),
		status: r.Task.Status, started: r.Task.StartedAt.UnixMicro(), duration: int64(r.Task.DurationMs*1000 + 0.5),
		summary: encodeSummary(r), record: record,
	}
	w.size = int64(len(w.summary) + len(w.record) + rowOverhead)
	if !slices.Contains(statuses, w.status) {
		w.status = engine.SystemError // No query would find it otherwise, not even the one that prunes.
	}
	if r.Task.Error != nil {
		w.failure = newFailure(w.process, r.Task.Error)
	}
	return w, nil
}

// encodeSummary joins what a list shows and no query looks at. One column is quicker to insert than six.
func encodeSummary(r execution.Record) []byte {
	var logic, message string
	if e := r.Task.Error; e != nil {
		logic, message = e.LogicName, e.Error()
	}
	trigger := r.Execution.Trigger
	fields := []string{strconv.Itoa(r.Task.Process.Revision), text(string(trigger.Type)), text(trigger.ID), text(trigger.Name), text(logic), text(message)}
	return []byte(strings.Join(fields, "\x00"))
}

func (s *Summary) decode(summary string) (err error) {
	fields := strings.Split(summary, "\x00")
	if len(fields) != 6 {
		return errors.New("the summary of task " + s.TaskID + " is damaged")
	}
	s.Trigger = execution.Trigger{Type: execution.TriggerType(fields[1]), ID: fields[2], Name: fields[3]}
	s.Logic, s.Error = fields[4], fields[5]
	s.Revision, err = strconv.Atoi(fields[0])
	return err
}

// add stores tasks, and counts them. One that is there already is skipped, so that a batch can be
// written again when the answer to its commit was lost.
func (tx *transaction) add(ctx context.Context, rows []*row) error {
	added, err := tx.insert(ctx, rows)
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

func (tx *transaction) insert(ctx context.Context, rows []*row) (added []*row, err error) {
	statement, err := tx.PrepareContext(ctx, `
		INSERT INTO history_tasks (id, execution_id, process, status, error_group, started, duration, size, summary, record)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT (id) DO NOTHING`)
	if err != nil {
		return nil, err
	}
	defer statement.Close()
	for _, r := range rows {
		group := sql.NullString{String: r.failure.id, Valid: r.failure.id != ""}
		result, err := statement.ExecContext(ctx, r.id, r.executionID, r.process, string(r.status), group, r.started, r.duration, r.size, r.summary, r.record)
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

func sizeOf(rows []*row) (size int64) {
	for _, r := range rows {
		size += r.size
	}
	return size
}

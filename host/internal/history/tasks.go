package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/execution"
)

// A Filter chooses tasks. A field that is zero lets all pass.
type Filter struct {
	Process string
	Status  engine.Status
	// Group is the ID of an [ErrorGroup].
	Group string
	// ID is that of a task or of an execution.
	ID string
	// A task passes if it started at or after From, and before To.
	From, To time.Time
	// Cursor is what the page before gave.
	Cursor string
	// Limit defaults to 50.
	Limit int
}

// A Summary is what a list shows of a task.
type Summary struct {
	TaskID, ExecutionID, Process string
	Revision                     int
	Status                       engine.Status
	Trigger                      execution.Trigger
	Started                      time.Time
	DurationMs                   float64
	// Logic is where the task failed, and Error is "Name: message", clipped.
	Logic, Error string
}

// ErrCursor is why [Store.Tasks] refuses a cursor that it did not give.
var ErrCursor = errors.New("the cursor is not valid: start again from the first page")

const (
	defaultLimit   = 50
	summaryColumns = "id, execution_id, process, status, error_group, started, duration, summary"
	newestFirst    = "started DESC, id DESC"
)

func limitOrDefault(limit int) int {
	if limit <= 0 {
		return defaultLimit
	}
	return min(limit, math.MaxInt32-1)
}

// Tasks gives a page of tasks, newest first, and the cursor of the next page if there is one.
func (s *Store) Tasks(ctx context.Context, f Filter) (tasks []Summary, nextCursor string, err error) {
	if f.Status != "" && !slices.Contains(statuses, f.Status) {
		return nil, "", nil
	}
	// A group has one process. With both in the query, a mismatch would read all of the group.
	if f.Group != "" && f.Process != "" && !isGroupOf(f.Group, text(f.Process)) {
		return nil, "", nil
	}
	limit := limitOrDefault(f.Limit)
	query, args, err := f.query(limit + 1)
	if err != nil {
		return nil, "", err
	}
	if tasks, err = collect(ctx, s.db.Read, scanSummary, query, args...); err != nil {
		return nil, "", fmt.Errorf("listing tasks: %w", err)
	}
	if len(tasks) <= limit {
		return tasks, "", nil
	}
	last := tasks[limit-1]
	return tasks[:limit], fmt.Sprintf("%d_%s", last.Started.UnixMicro(), last.TaskID), nil
}

func (f Filter) query(limit int) (query string, args params, err error) {
	condition, err := f.period(&args)
	if err != nil {
		return "", nil, err
	}
	switch {
	case f.Group != "":
		condition += " AND error_group = " + args.add(text(f.Group))
	case f.Process != "":
		condition += " AND process = " + args.add(text(f.Process))
	case f.ID == "":
		condition += " AND " + anyProcess
	}
	of := statuses
	if f.Status != "" {
		of = []engine.Status{f.Status}
	}
	if f.ID == "" {
		return merged(summaryColumns, of, condition, newestFirst, limit), args, nil
	}
	if f.Status != "" {
		condition += " AND status = " + args.add(string(f.Status))
	}
	// MATERIALIZED keeps the planner from preferring an index that suits the other conditions.
	return fmt.Sprintf(`
		WITH found AS MATERIALIZED (SELECT %[1]s FROM history_tasks WHERE id = %[2]s OR execution_id = %[2]s)
		SELECT * FROM found WHERE %[3]s ORDER BY %[4]s LIMIT %[5]d`,
		summaryColumns, args.add(text(f.ID)), condition, newestFirst, limit), args, nil
}

// period gives the condition on time. It folds To and the cursor into one bound, as SQLite seeks by only one.
func (f Filter) period(args *params) (string, error) {
	from, to, beforeID := int64(math.MinInt64), int64(math.MaxInt64), ""
	if !f.From.IsZero() {
		from = f.From.UnixMicro()
	}
	if !f.To.IsZero() {
		to = f.To.UnixMicro()
	}
	if f.Cursor != "" {
		digits, id, found := strings.Cut(f.Cursor, "_")
		started, err := strconv.ParseInt(digits, 10, 64)
		if err != nil || !found {
			return "", ErrCursor
		}
		if started < to {
			to, beforeID = started, text(id)
		}
	}
	return fmt.Sprintf("started >= %s AND started <= %[2]s AND (started <> %[2]s OR id < %s)", args.add(from), args.add(to), args.add(beforeID)), nil
}

func scanSummary(rows *sql.Rows) (s Summary, err error) {
	var started, duration int64
	var summary string
	if err := rows.Scan(&s.TaskID, &s.ExecutionID, &s.Process, &s.Status, new(any), &started, &duration, &summary); err != nil {
		return s, err
	}
	s.Started, s.DurationMs = instant(started), milliseconds(duration)
	err = s.decode(summary)
	return s, err
}

func instant(micros int64) time.Time { return time.UnixMicro(micros).UTC() }

func milliseconds(micros int64) float64 { return float64(micros) / 1000 }

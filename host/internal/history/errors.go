package history

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/loc-host/loc-host/engine"
)

// An ErrorGroup is the failures of one process that have the same logic, name and place.
type ErrorGroup struct {
	// Message is that of the latest. Place is "file:line:column", or empty if the stack has no line of the process.
	ID, Process, Logic, Name, Message, Place string
	Count                                    int64
	First, Last                              time.Time
	LastTaskID                               string
}

// Errors gives the groups of one process, or of all if it is empty, most recent first. The limit defaults to 50.
func (s *Store) Errors(ctx context.Context, process string, limit int) ([]ErrorGroup, error) {
	groups, err := collect(ctx, s.db.Read, scanGroup, `
		SELECT id, process, logic, name, message, place, tasks, first_seen, last_seen, last_task_id
		FROM history_errors WHERE $1 IN ('', process) ORDER BY last_seen DESC, id LIMIT $2`, text(process), limitOrDefault(limit))
	if err != nil {
		return nil, fmt.Errorf("listing errors: %w", err)
	}
	return groups, nil
}

func scanGroup(rows *sql.Rows) (g ErrorGroup, err error) {
	var first, last int64
	err = rows.Scan(&g.ID, &g.Process, &g.Logic, &g.Name, &g.Message, &g.Place, &g.Count, &first, &last, &g.LastTaskID)
	g.First, g.Last = instant(first), instant(last)
	return g, err
}

// A failure is what a task gives to its group.
type failure struct{ id, logic, name, place, message string }

func newFailure(process string, err *engine.Error) failure {
	f := failure{logic: text(err.LogicName), name: text(err.Name), message: text(err.Message)}
	if origin, ok := err.Origin(); ok {
		f.place = text(engine.Frame{File: origin.File, Line: origin.Line, Column: origin.Column}.String())
	}
	f.id = digest(process) + digest(f.logic+"\x00"+f.name+"\x00"+f.place)
	return f
}

func isGroupOf(id, process string) bool { return strings.HasPrefix(id, digest(process)) }

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:6])
}

// A streak is the tasks of one group among some rows.
type streak struct {
	tasks, first int64
	last         *row
}

func streaks(rows []*row) map[string]streak {
	all := map[string]streak{}
	for _, r := range rows {
		if r.failure.id == "" {
			continue
		}
		s, ok := all[r.failure.id]
		if !ok || r.started < s.first {
			s.first = r.started
		}
		if !ok || r.started >= s.last.started {
			s.last = r
		}
		s.tasks++
		all[r.failure.id] = s
	}
	return all
}

func (tx *transaction) addErrors(ctx context.Context, rows []*row) error {
	for id, s := range streaks(rows) {
		f := s.last.failure
		if err := tx.exec(ctx, `
			INSERT INTO history_errors AS e (id, process, logic, name, place, message, tasks, first_seen, last_seen, last_task_id)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
			ON CONFLICT (id) DO UPDATE SET tasks = e.tasks + $7,
				first_seen   = CASE WHEN $8 < e.first_seen THEN $8 ELSE e.first_seen END,
				last_seen    = CASE WHEN $9 < e.last_seen THEN e.last_seen ELSE $9 END,
				message      = CASE WHEN $9 < e.last_seen THEN e.message ELSE $6 END,
				last_task_id = CASE WHEN $9 < e.last_seen THEN e.last_task_id ELSE $10 END`,
			id, s.last.process, f.logic, f.name, f.place, f.message, s.tasks, s.first, s.last.started, s.last.id); err != nil {
			return err
		}
	}
	return nil
}

// subtractErrors follows the deletion of the oldest tasks, which leaves each group its latest or nothing.
func (tx *transaction) subtractErrors(ctx context.Context, rows []*row) error {
	first := merged("started", statuses, "error_group = $1", "started", 1)
	for id, s := range streaks(rows) {
		if err := tx.exec(ctx, "DELETE FROM history_errors WHERE id = $1 AND tasks <= $2", id, s.tasks); err != nil {
			return err
		}
		if err := tx.exec(ctx, "UPDATE history_errors SET tasks = tasks - $2, first_seen = ("+first+") WHERE id = $1", id, s.tasks); err != nil {
			return err
		}
	}
	return nil
}

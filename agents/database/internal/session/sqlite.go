package database

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/loc-host/loc-host/agents/database/internal/sqltext"
	"github.com/loc-host/loc-host/agents/database/internal/stall"
)

// SQLite's result codes.
const (
	sqliteError = "1"
	sqliteBusy  = "5"
)

type sqlite struct{}

func (sqlite) setUp(_ context.Context, s *session) error {
	// A transaction that takes the write lock only at its first write cannot wait for it then.
	s.conventions = conventions{syntax: sqltext.Syntax{Flavor: sqltext.SQLite}, beginSQL: "BEGIN IMMEDIATE"}
	return nil
}

func (sqlite) bind(value any) (any, error) {
	if number, ok := value.(float64); ok && math.IsNaN(number) {
		return nil, errors.New("is NaN, which SQLite would store as NULL")
	}
	return bindScalar(value, isoLayout)
}

func (b sqlite) send(ctx context.Context, s *session, r *request) error {
	siblings := s.pool.ledger.siblings(s)
	if len(siblings) == 0 || r.Verb == "PRAGMA" {
		return s.tryPrepared(ctx, r)
	}
	var milliseconds int64
	if err := s.conn.QueryRowContext(ctx, "PRAGMA busy_timeout").Scan(&milliseconds); err != nil {
		return err
	}
	timeout := time.Duration(milliseconds) * time.Millisecond
	step := min(timeout, stall.Interval)
	defer b.setBusyTimeout(ctx, s, timeout)
	b.setBusyTimeout(ctx, s, step)
	wait := s.owner.Wait()
	defer wait.End()
	// The wait is cut into steps, to look at the task's other clients in between. A statement that
	// finds the database busy has done nothing.
	for waited := step; ; waited += step {
		err := s.tryPrepared(ctx, r)
		if serverCode(err) != sqliteBusy {
			return err
		}
		ownLock := slices.ContainsFunc(siblings, func(o *session) bool { return o.inTransaction.Load() })
		switch {
		case wait.Endless(ownLock):
			return fmt.Errorf("%w (%w)", errSelfLock, err)
		case waited >= timeout && ownLock:
			return fmt.Errorf("%w, while another client of this task was in a transaction", err)
		case waited >= timeout:
			return err
		}
	}
}

func (sqlite) setBusyTimeout(ctx context.Context, s *session, timeout time.Duration) {
	if s.exec(context.WithoutCancel(ctx), fmt.Sprint("PRAGMA busy_timeout = ", timeout.Milliseconds())) != nil {
		s.dirty = true
	}
}

// transactionState tries to begin a transaction, which takes no lock.
func (sqlite) transactionState(ctx context.Context, s *session) (transactionState, error) {
	// Were this interrupted, it would not be known whether it had begun one.
	ctx = context.WithoutCancel(ctx)
	switch err := s.exec(ctx, "BEGIN"); {
	case err == nil:
		return noTransaction, s.exec(ctx, "ROLLBACK")
	case serverCode(err) == sqliteError:
		return inTransaction, nil
	default:
		return noTransaction, err
	}
}

func (sqlite) storedFunctions(context.Context, *session, []string) ([]string, error) { return nil, nil }

// halt keeps the connection if it can, since it may be all there is of an in-memory database.
func (b sqlite) halt(ctx context.Context, s *session) {
	// Even an interrupted BEGIN may have taken effect.
	if state, err := b.transactionState(ctx, s); err != nil || state != noTransaction && s.exec(ctx, "ROLLBACK") != nil {
		s.discard()
	}
}

func (sqlite) columnType(_ context.Context, _ *session, name string) (columnType, error) {
	switch {
	case name == "DATE":
		return columnType{name, decodeSQLiteDate}, nil
	case strings.HasPrefix(name, "DATETIME"), strings.HasPrefix(name, "TIMESTAMP"):
		return columnType{name, decodeSQLiteTimestamp}, nil
	default:
		return columnType{name, decodePlain}, nil
	}
}

// decodeSQLiteDate keeps a time of day, which SQLite will store in any column.
func decodeSQLiteDate(value any) any {
	if t, ok := value.(time.Time); ok && t.Location() == time.UTC && t.Equal(t.Truncate(24*time.Hour)) {
		return formatDate(t)
	}
	return decodeSQLiteTimestamp(value)
}

// decodeSQLiteTimestamp gets a time from the driver if the type is exactly DATE, DATETIME or
// TIMESTAMP: in UTC, unless the text has an offset. The driver drops a final Z without a trace.
func decodeSQLiteTimestamp(value any) any {
	switch v := value.(type) {
	case time.Time:
		if v.Location() == time.UTC {
			return formatWall(v)
		}
		return formatInstant(v)
	case string:
		text := strings.Replace(v, " ", "T", 1)
		if t, ok := parseTime(text, time.RFC3339); ok {
			return formatInstant(t)
		}
		if t, ok := parseTime(text, wallLayout); ok {
			return formatWall(t)
		}
	}
	return decodePlain(value)
}

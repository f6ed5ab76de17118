package session

import (
	"context"
	"database/sql"
)

// A sender is one statement's way to the server: a prepared statement, or a [direct].
type sender interface {
	ExecContext(context.Context, ...any) (sql.Result, error)
	QueryContext(context.Context, ...any) (*sql.Rows, error)
}

// direct leaves it to the driver whether to prepare a statement.
type direct struct {
	conn *sql.Conn
	sql  string
}

func (d direct) ExecContext(ctx context.Context, args ...any) (sql.Result, error) {
	return d.conn.ExecContext(ctx, d.sql, args...)
}

func (d direct) QueryContext(ctx context.Context, args ...any) (*sql.Rows, error) {
	return d.conn.QueryContext(ctx, d.sql, args...)
}

// maxPrepared is small because MySQL limits the prepared statements of all connections together.
const maxPrepared = 16

// prepare is for drivers that keep no prepared statements. It spares a statement that is run again
// its parsing, and on MySQL a round trip.
func (s *Session) prepare(ctx context.Context, r *request) (sender, error) {
	if !r.Plain() || r.Verb == "SHOW" {
		// A statement keeps the meaning that it had when prepared, which USE or SET may change.
		if r.LeavesState {
			s.dropPrepared()
		}
		return direct{s.conn, r.sql}, nil
	}
	if stmt, ok := s.prepared[r.sql]; ok {
		return stmt, nil
	}
	stmt, err := s.conn.PrepareContext(ctx, r.sql)
	if err != nil {
		return nil, err
	}
	if s.prepared == nil || len(s.prepared) == maxPrepared {
		s.dropPrepared()
		s.prepared = map[string]*sql.Stmt{}
	}
	s.prepared[r.sql] = stmt
	return stmt, nil
}

func (s *Session) dropPrepared() {
	for _, stmt := range s.prepared {
		_ = stmt.Close() // It fails only on a broken connection, which the next use finds.
	}
	s.prepared = nil
}

// tryPrepared makes one attempt at a request, through [Session.prepare].
func (s *Session) tryPrepared(ctx context.Context, r *request) error {
	to, err := s.prepare(ctx, r)
	if err != nil {
		r.sent = r.repeated // Preparing a statement does not run it.
		return err
	}
	return r.try(ctx, to)
}

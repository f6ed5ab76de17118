package database

import (
	"context"
	"errors"
	"fmt"

	"github.com/loc-host/loc-host/agents/database/internal/sqltext"
	"github.com/loc-host/loc-host/engine/agent"
)

// control runs a statement that begins or commits a transaction.
func (s *session) control(ctx context.Context, sql string, site agent.Site) error {
	return s.run(ctx, &request{Statement: s.syntax.Parse(sql)[0], sql: sql, site: site})
}

// run is the one way in which logic's statements reach the server, so BEGIN and COMMIT written as
// SQL follow the same rules as the methods.
func (s *session) run(ctx context.Context, r *request) error {
	switch r.Kind {
	case sqltext.Commit:
		return s.commit(ctx, r)
	case sqltext.Rollback:
		if !r.Unpredictable() || s.tx == nil || s.tx.ended != nil {
			s.rollback(ctx)
			return nil
		}
	}
	if err := s.refusal(r); err != nil {
		return err
	}
	return s.track(ctx, r, s.send(ctx, r))
}

// send has the server run a request, and deals with a connection that did not survive it.
func (s *session) send(ctx context.Context, r *request) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// These come first, since a statement that fails can have had effects too.
	s.dirty = s.dirty || r.LeavesState
	s.called.add(r.Calls)
	err := s.pool.backend.send(ctx, s, r)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return s.interrupt(ctx, ctx.Err())
	case errors.Is(err, errTooLarge):
		return s.interrupt(ctx, err)
	case serverCode(err) == "" && s.conn.PingContext(ctx) != nil:
		s.lose(err)
		return connectionLost(err, s.outcomeInDoubt(r))
	default:
		return err
	}
}

// try runs the statement once, and reads all of its answer.
func (r *request) try(ctx context.Context, to sender) error {
	if r.table != nil {
		return r.table.read(ctx, to, r.args)
	}
	result, err := to.ExecContext(ctx, r.args...)
	// For any other kind, SQLite repeats its last count.
	if err == nil && r.Kind == sqltext.Write {
		r.affected, err = result.RowsAffected()
	}
	return err
}

// outcomeInDoubt says what became of a request that got no answer.
func (s *session) outcomeInDoubt(r *request) string {
	switch {
	case r.Kind == sqltext.Commit:
		return "the transaction may or may not have been committed"
	case s.tx != nil:
		return "nothing in the transaction took effect"
	default:
		return "the statement may or may not have taken effect"
	}
}

// interrupt ends the session's use after a statement was abandoned.
func (s *session) interrupt(ctx context.Context, cause error) error {
	ctx, cancel := outlast(ctx)
	defer cancel()
	s.pool.backend.halt(ctx, s)
	s.lost = cause
	return cause
}

// lose ends the session's use when its connection's state cannot be known.
func (s *session) lose(cause error) {
	s.discard()
	s.lost = cause
}

// runScript runs several statements, as one transaction if they allow it.
func (s *session) runScript(ctx context.Context, script []*request) (affected int64, err error) {
	atomic := s.tx == nil
	for _, r := range script {
		atomic = atomic && r.FitsTransaction()
	}
	if !atomic {
		return s.runEach(ctx, script)
	}
	if err := s.control(ctx, s.beginSQL, script[0].site); err != nil {
		return 0, err
	}
	if affected, err = s.runEach(ctx, script); err != nil {
		s.rollback(ctx)
		return 0, fmt.Errorf("%w; none of the statements took effect", err)
	}
	return affected, s.control(ctx, "COMMIT", script[0].site)
}

func (s *session) runEach(ctx context.Context, script []*request) (affected int64, err error) {
	for i, r := range script {
		if err := s.run(ctx, r); err != nil {
			if i > 0 && s.tx == nil {
				err = fmt.Errorf("%w; the statements before it have run", err)
			}
			return 0, fmt.Errorf("statement %d of %d: %w", i+1, len(script), err)
		}
		affected += r.affected
	}
	return affected, nil
}

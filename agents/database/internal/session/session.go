// Package session runs statements on one connection at a time. It follows the connection's
// transaction and state, opens it again when it drops, and hands it on as it was found.
package session

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/loc-host/loc-host/agents/database/internal/dialect"
	"github.com/loc-host/loc-host/agents/database/internal/stall"
	"github.com/loc-host/loc-host/engine/agent"
)

// cleanupTimeout bounds the agent's own statements that must run although a task has ended.
const cleanupTimeout = 5 * time.Second

// A Session is one client's use of one connection. Its methods need its lock, except those that
// say otherwise.
type Session struct {
	pool  *Pool
	owner *stall.Task

	mu sync.Mutex
	// inTransaction and mayHoldLocks tell other sessions whether they could be waiting for this one.
	inTransaction, mayHoldLocks atomic.Bool

	conn *sql.Conn
	conventions
	prepared map[string]*sql.Stmt
	tx       *transaction
	// call is the one being served, if any. endWrite is set while a write has no outcome.
	call     *agent.Call
	endWrite func(agent.Outcome)
	// dirty is set if the connection may have state that must not reach its next user.
	dirty bool
	// called has the names that plain statements have called.
	called nameSet
	// lost is why the connection can no longer be used.
	lost error
	// final is set if no other connection may take the place of the lost one.
	final bool
	// used is set once a statement has been answered.
	used bool
	// generated is set once a statement may have generated an id. Until then the last one is another client's.
	generated bool
	// forgot is set from a reconnect until the next INSERT: the last generated id is another's.
	forgot bool
}

// Lock keeps the task's other sessions from borrowing the connection.
func (s *Session) Lock() { s.mu.Lock() }

// Unlock lets them, and tells them what the connection may hold.
func (s *Session) Unlock() {
	s.inTransaction.Store(s.lost == nil && s.tx != nil)
	s.mayHoldLocks.Store(s.lost == nil && (s.tx != nil || s.dirty || s.pinned))
	s.mu.Unlock()
}

// HoldsTransaction tells whether a transaction was open at the last Unlock. It needs no lock.
func (s *Session) HoldsTransaction() bool { return s.inTransaction.Load() }

// Dialect tells how the connection reads SQL.
func (s *Session) Dialect() *dialect.Dialect { return s.dialect }

func (s *Session) connect(ctx context.Context) error {
	conn, err := s.pool.db.Conn(ctx)
	if err != nil {
		return err
	}
	s.conn = conn
	if err := s.pool.backend.setUp(ctx, s); err != nil {
		s.discard()
		return err
	}
	return nil
}

// Close gives the connection back to the pool if it is as it was found, and else closes it.
func (s *Session) Close(ctx context.Context) {
	defer s.pool.ledger.remove(s)
	s.Rollback(ctx)
	s.dropPrepared()
	s.lost, s.final = sql.ErrConnDone, true
	if !s.restore(ctx) {
		s.discard()
	}
	_ = s.conn.Close() // It fails only if the connection was discarded.
}

// restore reports whether the connection is fit for its next user.
func (s *Session) restore(ctx context.Context) bool {
	if s.dirty || s.pinned || s.mayHaveCalledStored(ctx, s.called) {
		_ = s.cleanUp(ctx, s.unlockSQL) // Closing has the same effect, a little later.
		return false
	}
	return s.cleanUp(ctx, s.restoreSQL) == nil
}

// identity gives the driver's connection if it can, which is the same each time that the pool hands it out.
func (s *Session) identity() any {
	var key any = s
	_ = s.conn.Raw(func(conn any) error {
		if reflect.TypeOf(conn).Kind() == reflect.Pointer {
			key = conn
		}
		return nil
	})
	return key
}

// discard closes the connection for good. ErrBadConn is the one way to ask database/sql for that.
func (s *Session) discard() {
	_ = s.conn.Raw(func(any) error { return driver.ErrBadConn })
}

// exec runs a statement of the agent's own.
func (s *Session) exec(ctx context.Context, sql string) error {
	_, err := s.conn.ExecContext(ctx, sql)
	return err
}

// cleanUp runs a statement of the agent's own, if there is one, even if the task has ended.
func (s *Session) cleanUp(ctx context.Context, sql string) error {
	if sql == "" {
		return nil
	}
	ctx, cancel := outlast(ctx)
	defer cancel()
	return s.exec(ctx, sql)
}

// outlast gives a short-lived context that does not end with ctx.
func outlast(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
}

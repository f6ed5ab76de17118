package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"sync"
	"sync/atomic"
	"time"

	"github.com/loc-host/loc-host/agents/database/internal/stall"
)

// cleanupTimeout bounds the agent's own statements that must run although a task has ended.
const cleanupTimeout = 5 * time.Second

// A session is one client's use of one connection. Its methods need its lock, except those that
// say otherwise.
type session struct {
	pool  *pool
	owner *stall.Task

	mu sync.Mutex
	// inTransaction and mayHoldLocks tell other sessions whether they could be waiting for this one.
	inTransaction, mayHoldLocks atomic.Bool

	conn *sql.Conn
	conventions
	prepared map[string]*sql.Stmt
	tx       *transaction
	// dirty is set if the connection may have state that must not reach its next user.
	dirty bool
	// called has the names that plain statements have called.
	called nameSet
	// lost is why the connection can no longer be used.
	lost error
}

func (s *session) lock() { s.mu.Lock() }

func (s *session) unlock() {
	s.inTransaction.Store(s.lost == nil && s.tx != nil)
	s.mayHoldLocks.Store(s.lost == nil && (s.tx != nil || s.dirty))
	s.mu.Unlock()
}

func (s *session) connect(ctx context.Context) (err error) {
	if s.conn, err = s.pool.db.Conn(ctx); err != nil {
		return err
	}
	if err := s.pool.backend.setUp(ctx, s); err != nil {
		s.discard()
		return err
	}
	return nil
}

// close gives the connection back to the pool if it is as it was found, and else closes it.
func (s *session) close(ctx context.Context) {
	defer s.pool.ledger.remove(s)
	ctx, cancel := outlast(ctx)
	defer cancel()
	s.rollback(ctx)
	s.dropPrepared()
	s.lost = errReleased
	if s.dirty || s.mayHaveCalledStored(ctx, s.called) {
		_ = s.exec(ctx, s.unlockSQL) // Closing has the same effect, a little later.
		s.discard()
	} else if s.exec(ctx, s.restoreSQL) != nil {
		s.discard()
	}
	_ = s.conn.Close() // It fails only if the connection was discarded.
}

// discard closes the connection for good. ErrBadConn is the one way to ask database/sql for that.
func (s *session) discard() {
	_ = s.conn.Raw(func(any) error { return driver.ErrBadConn })
}

// exec runs a statement of the agent's own, if there is one.
func (s *session) exec(ctx context.Context, sql string) error {
	if sql == "" {
		return nil
	}
	_, err := s.conn.ExecContext(ctx, sql)
	return err
}

// outlast gives a short-lived context that does not end with ctx.
func outlast(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
}

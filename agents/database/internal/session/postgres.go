package session

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/loc-host/loc-host/agents/database/internal/hangup"
	"github.com/loc-host/loc-host/agents/database/internal/sqltext"
	"github.com/loc-host/loc-host/agents/database/internal/stall"
	"github.com/loc-host/loc-host/agents/database/internal/value"
)

// PostgreSQL's SQLSTATEs.
const (
	postgresNotSupported       = "0A000"
	postgresNoTransaction      = "25P01"
	postgresAbortedTransaction = "25P02"
	postgresSyntaxError        = "42601"
)

type postgres struct {
	// types has the types that the driver knows only by number.
	types memo[string, value.Type]
	// arrayForms has the answers to postgresArrayForm.
	arrayForms memo[uint32, string]
	// sockets has those of the driver's connections, which take reflection to find.
	sockets memo[any, hangup.Socket]
	// schemaChanges counts the known changes that may have made prepared statements stale.
	schemaChanges atomic.Int64
}

func (*postgres) setUp(_ context.Context, s *Session) error {
	s.conventions = conventions{
		syntax:   sqltext.Syntax{Flavor: sqltext.PostgreSQL},
		beginSQL: "BEGIN",
		// Only at this level does a statement see what was committed while the one before it waited.
		beginLockingSQL: "BEGIN ISOLATION LEVEL READ COMMITTED",
		unlockSQL:       "SELECT pg_advisory_unlock_all()",
	}
	return nil
}

func (*postgres) bind(param any) (any, error) { return value.BindPostgres(param) }

func (b *postgres) send(ctx context.Context, s *Session, r *request) error {
	err := b.sendWatched(ctx, s, r)
	switch code := serverCode(err); {
	case r.Verb == "ALTER" || r.Verb == "DROP":
		b.schemaChanges.Add(1)
	case code == postgresNotSupported && driverField(err, "Routine").String() == "RevalidateCachedQuery":
		// The server refuses, before running it, a prepared statement whose columns have changed.
		b.schemaChanges.Add(1)
		if s.tx == nil {
			return b.sendWatched(ctx, s, r)
		}
		return fmt.Errorf("%w: a table has been altered since the statement was last run, so run the transaction again", err)
	case code == postgresSyntaxError && len(r.args) == 0 && r.HasMarks():
		return fmt.Errorf("%w (if ? is a placeholder, params[0] is missing)", err)
	}
	return err
}

// try relies on the driver, which prepares a text once for each connection. After a change of
// schema, a comment makes the text a new one on all of them.
func (b *postgres) try(ctx context.Context, s *Session, r *request) error {
	if err := b.fitArrays(ctx, s, r); err != nil {
		r.sent = r.repeated // Describing a statement does not run it.
		return err
	}
	sql := r.sql
	if n := b.schemaChanges.Load(); n > 0 && r.Plain() {
		sql = fmt.Sprint(sql, "\n-- schema ", n)
	}
	return r.try(ctx, direct{s.conn, sql})
}

// sendWatched has the task's idle clients cancel a statement that would wait for them without end.
func (b *postgres) sendWatched(ctx context.Context, s *Session, r *request) error {
	siblings := s.pool.ledger.siblings(s)
	if len(siblings) == 0 || r.Verb == "SET" || r.Kind == sqltext.Begin || !b.learnID(ctx, s) {
		return b.try(ctx, s, r)
	}
	wait := s.owner.Wait()
	defer wait.End()
	blocks := func(then string) bool {
		return slices.ContainsFunc(s.pool.ledger.siblings(s), func(holder *Session) bool {
			return ifBlocking(ctx, holder, s.serverID, then)
		})
	}
	var cancelled bool
	stop := stall.Watch(func() bool {
		cancelled = wait.Endless(s.owner.Stalled() && blocks("1")) && blocks(fmt.Sprintf("pg_cancel_backend(%d)", s.serverID))
		return cancelled
	})
	err := b.try(ctx, s, r)
	stop()
	if err != nil && cancelled {
		return errSelfLock
	}
	return err
}

// learnID fails in an aborted transaction, where no statement can wait.
func (*postgres) learnID(ctx context.Context, s *Session) bool {
	return s.serverID != 0 || s.conn.QueryRowContext(ctx, "SELECT pg_backend_pid()").Scan(&s.serverID) == nil
}

// postgresIfBlocking follows the chain of waits from a process, since another task may be queued
// between it and this one.
const postgresIfBlocking = `WITH RECURSIVE blockers (pid) AS (
	SELECT unnest(pg_blocking_pids(%[1]d)) UNION SELECT unnest(pg_blocking_pids(pid)) FROM blockers
) SELECT %[2]s FROM blockers WHERE pid = pg_backend_pid()`

// ifBlocking reports whether the waiter waits for the holder, and if so has the server evaluate
// then. It borrows the holder's connection, as the pool may have no other.
func ifBlocking(ctx context.Context, holder *Session, waiter int64, then string) bool {
	if !holder.mu.TryLock() {
		return false
	}
	defer holder.mu.Unlock()
	// A query would fix the snapshot of a transaction that has not taken one yet.
	if holder.tx != nil && !holder.tx.started || !holder.mayHoldLocks.Load() {
		return false
	}
	ctx, cancel := outlast(ctx)
	defer cancel()
	result, err := holder.conn.ExecContext(ctx, fmt.Sprintf(postgresIfBlocking, waiter, then))
	if err != nil {
		// That has aborted the holder's transaction, whose commit must not pass for a success.
		if holder.tx != nil && holder.tx.failed == nil {
			holder.tx.failed = err
		}
		return false
	}
	rows, _ := result.RowsAffected()
	return rows > 0
}

func (*postgres) transactionState(ctx context.Context, s *Session) (transactionState, error) {
	switch err := s.exec(ctx, "SAVEPOINT loc_host_probe; RELEASE loc_host_probe"); serverCode(err) {
	case postgresNoTransaction:
		return noTransaction, nil
	case postgresAbortedTransaction:
		return aborted, nil
	default:
		return inTransaction, err
	}
}

// wroteUncounted goes by the id that a transaction gets when it first changes or locks a row.
func (*postgres) wroteUncounted(ctx context.Context, s *Session) (wrote bool, err error) {
	err = s.conn.QueryRowContext(ctx, "SELECT pg_catalog.txid_current_if_assigned() IS NOT NULL").Scan(&wrote)
	return wrote, err
}

// halt leaves the rest to pgx, which asks the server to cancel a statement whose context has ended.
func (*postgres) halt(_ context.Context, s *Session) { s.discard() }

func (b *postgres) hungUp(_ context.Context, s *Session) bool {
	key := s.identity()
	socket, known := b.sockets.get(key)
	if !known {
		socket = hangup.SocketOf(key)
		b.sockets.put(key, socket)
	}
	return socket.HungUp()
}

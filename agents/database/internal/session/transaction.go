package database

import (
	"context"
	"errors"
	"fmt"

	"github.com/loc-host/loc-host/agents/database/internal/sqltext"
	"github.com/loc-host/loc-host/engine/agent"
)

// A transaction lasts until logic ends it, even if the server has ended it before: logic that goes
// on believes its statements to be part of it. It is begun by SQL, not as a sql.Tx, because
// database/sql ends that with the context of the call that began it.
type transaction struct {
	// site is the call that began it.
	site agent.Site
	// started is set once it has run a statement other than SET.
	started bool
	wrote   bool
	called  nameSet
	// failed is the error that may have doomed it: the server's first since a statement succeeded.
	failed error
	// hadFailure is set if logic has been told of any error in it.
	hadFailure bool
	// ended is why the server is no longer in it.
	ended error
}

// A transactionState is the server's view of a connection.
type transactionState int

const (
	noTransaction transactionState = iota
	inTransaction
	// aborted is PostgreSQL's state after an error, in which only rolling back works.
	aborted
)

// refusal gives the reason, if any, why a request must not be sent.
func (s *session) refusal(r *request) error {
	switch {
	case s.lost != nil:
		return connectionLost(s.lost, "the statement was not sent: acquire another client")
	case r.ChangesCommitMode():
		return errors.New("XA and SET autocommit are not supported: use beginTransaction()")
	case r.Streams():
		return errors.New("COPY with STDIN or STDOUT is not supported: use INSERT or SELECT")
	case s.tx == nil:
		return nil
	case s.tx.ended != nil:
		return fmt.Errorf("the statement was not sent, because the server has ended the transaction (%w): "+
			"call rollbackTransaction() and begin again", s.tx.ended)
	case r.Kind == sqltext.Begin:
		return errors.New("a transaction is already open on this client: commit it or roll it back first, or use a SAVEPOINT")
	case r.CommitsImplicitly():
		return fmt.Errorf("the statement was not sent, because MySQL commits the open transaction before %s: "+
			"run it outside the transaction", r.Verb)
	default:
		return nil
	}
}

// track follows the transaction through a request that ended with err, and gives the error for logic.
func (s *session) track(ctx context.Context, r *request, err error) error {
	if err == nil && (r.Kind == sqltext.Begin || r.Kind == sqltext.Rollback) {
		s.tx = &transaction{site: r.site}
	}
	mayHaveEnded := s.tx != nil && err != nil
	mayHaveBegun := s.tx == nil && s.manualCommit && r.Kind != sqltext.Commit
	if s.lost == nil && (mayHaveEnded || mayHaveBegun || r.Unpredictable()) {
		err = s.reconcile(ctx, r, err)
	}
	if tx := s.tx; tx != nil && err == nil && r.Kind != sqltext.Begin {
		tx.started = tx.started || r.Verb != "SET"
		tx.wrote = tx.wrote || r.mayHaveWritten()
		tx.called.add(r.Calls)
		tx.failed = nil
	}
	return err
}

// reconcile asks the server whether a request began or ended a transaction. MySQL after a deadlock,
// and SQLite after some errors, roll back and carry on in autocommit.
func (s *session) reconcile(ctx context.Context, r *request, err error) error {
	state, probing := s.pool.backend.transactionState(ctx, s)
	switch {
	case probing != nil:
		s.lose(probing)
		if err == nil {
			return connectionLost(probing, s.outcomeInDoubt(r))
		}
	case state != noTransaction:
		if s.tx == nil {
			s.tx = &transaction{site: r.site}
		}
	case s.tx == nil:
	case err != nil:
		s.tx.ended = err
	case r.Kind == sqltext.Other:
		s.tx.ended = fmt.Errorf("%s committed the open transaction or rolled it back", r.Verb)
		return s.tx.ended
	default:
		s.tx = nil
	}
	return err
}

// noteFailure records an error that logic is about to get.
func (s *session) noteFailure(err error) {
	if tx := s.tx; tx != nil {
		tx.hadFailure = true
		if serverCode(tx.failed) == "" {
			tx.failed = err
		}
	}
}

// commit leaves the transaction ended, whether or not it succeeds.
func (s *session) commit(ctx context.Context, r *request) error {
	if s.tx == nil {
		return errors.New("there is no transaction to commit: call beginTransaction() first")
	}
	err := s.doomed(ctx)
	if err == nil {
		err = s.send(ctx, r)
	}
	if err != nil {
		// SQLite stays in a transaction whose commit failed.
		s.rollback(ctx)
		return err
	}
	s.tx = nil
	return s.track(ctx, r, nil)
}

// doomed gives an error if COMMIT would commit nothing. Every server would call that a success.
func (s *session) doomed(ctx context.Context) error {
	switch tx := s.tx; {
	case s.lost != nil:
		return connectionLost(s.lost, "the transaction was not committed")
	case tx.ended != nil:
		return fmt.Errorf("nothing was committed, because the server has ended the transaction: %w", tx.ended)
	case tx.failed == nil:
		return nil
	}
	state, err := s.pool.backend.transactionState(ctx, s)
	if err == nil && state != inTransaction {
		return fmt.Errorf("the transaction was rolled back, not committed, because a statement in it failed: %w", s.tx.failed)
	}
	return err
}

// rollback cannot fail: a connection that will not roll back is closed, to the same effect.
func (s *session) rollback(ctx context.Context) {
	if s.tx == nil {
		return
	}
	s.tx = nil
	if s.lost != nil {
		return
	}
	ctx, cancel := outlast(ctx)
	defer cancel()
	if err := s.exec(ctx, "ROLLBACK"); err != nil {
		// SQLite refuses when it has rolled back already.
		if state, probing := s.pool.backend.transactionState(ctx, s); probing != nil || state != noTransaction {
			s.lose(err)
		}
	}
}

// forgottenCommit gives an error if rolling back now would undo writes that logic believes in.
func (s *session) forgottenCommit(ctx context.Context) error {
	tx := s.tx
	if tx == nil || tx.hadFailure || !tx.wrote && !s.mayHaveCalledStored(ctx, tx.called) {
		return nil
	}
	return &agent.Error{
		Operation: "beginTransaction",
		Site:      tx.site,
		Err: errors.New("this transaction was never committed, so its writes were rolled back: " +
			"call commitTransaction(), or rollbackTransaction() if that is what you meant"),
	}
}

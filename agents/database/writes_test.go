package database_test

import (
	"context"
	"slices"
	"testing"

	"github.com/loc-host/loc-host/agents/database/internal/session"
	"github.com/loc-host/loc-host/agents/database/internal/sqlbuild"
	"github.com/loc-host/loc-host/agents/database/internal/stall"
	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/testkit/must"
)

// A writeLog keeps the outcome of each write, or else refuses them all.
type writeLog struct {
	outcomes []agent.Outcome
	refusal  error
}

func (l *writeLog) BeginWrite(context.Context) (func(agent.Outcome), error) {
	if l.refusal != nil {
		return nil, l.refusal
	}
	at := len(l.outcomes)
	l.outcomes = append(l.outcomes, agent.Unknown)
	return func(outcome agent.Outcome) { l.outcomes[at] = outcome }, nil
}

// runLogged runs statements on one session, whether or not they fail, and then releases it.
func (f *fixture) runLogged(log *writeLog, statements ...string) {
	server := map[string]*session.Server{sqlite: session.SQLite, postgres: session.PostgreSQL, mysql: session.MySQL}[f.name]
	settings := func() (session.Settings, error) { return session.Settings{DB: f.pool, Server: server}, nil }
	s, err := session.NewPool(settings, &session.Files{}).Acquire(f.Context(), &stall.Task{})
	must.Succeed(f.TB, err)
	s.Lock()
	defer s.Unlock()
	defer s.Close(f.Context())
	s.Serve(&agent.Call{Writes: log})
	for _, statement := range statements {
		_, _ = s.Execute(f.Context(), sqlbuild.Query{SQL: statement}, nil)
	}
}

func (f *fixture) announces(statements []string, want ...agent.Outcome) {
	f.Helper()
	var log writeLog
	f.runLogged(&log, statements...)
	if !slices.Equal(log.outcomes, want) {
		f.Errorf("%q has the outcomes %v, want %v", statements, log.outcomes, want)
	}
}

const emptyAccounts = "UPDATE accounts SET balance = 0"

func TestEachWriteIsAnnouncedWithItsOutcome(t *testing.T) {
	on(t, func(f *fixture) {
		f.runLogged(&writeLog{refusal: context.Canceled}, emptyAccounts, "BEGIN", emptyAccounts, "COMMIT")
		f.balances(100, 200)

		f.announces([]string{"SELECT count(*) FROM accounts"})
		f.announces([]string{emptyAccounts, "INSERT INTO accounts VALUES (1, 1)"}, agent.Done, agent.Failed)

		// BEGIN announces a write and takes it back, so that the wait for a checkpoint comes before any lock.
		const begin = agent.RolledBack
		f.announces([]string{"BEGIN", "SELECT 1", "COMMIT"}, begin)
		f.announces([]string{"BEGIN", emptyAccounts, emptyAccounts, "COMMIT"}, begin, agent.Done)
		f.announces([]string{"BEGIN", emptyAccounts, "ROLLBACK"}, begin, agent.RolledBack)
		f.announces([]string{"BEGIN", emptyAccounts}, begin, agent.RolledBack)
	})
}

func TestWritesWithinPostgresFunctionsAreAnnounced(t *testing.T) {
	on(t, func(f *fixture) {
		f.exec("CREATE SEQUENCE numbers",
			"CREATE FUNCTION spend(bigint) RETURNS int LANGUAGE sql AS '"+emptyAccounts+"; SELECT 0'",
			"CREATE PROCEDURE half() LANGUAGE plpgsql AS 'BEGIN "+emptyAccounts+"; COMMIT; PERFORM 1 / 0; END'")
		for _, statement := range []string{
			"SELECT spend(1)", "EXPLAIN ANALYZE SELECT spend(1)", "SELECT pg_notify('orders', '')", "SELECT setval('numbers', 5)",
		} {
			f.announces([]string{statement}, agent.Done)
		}
		f.announces([]string{"BEGIN; SELECT nextval('numbers'); SELECT spend(lastval()); COMMIT"}, agent.RolledBack, agent.Done)
		f.announces([]string{"CALL half()"}, agent.Failed)
	}, postgres)
}

func TestWritesWithinMySQLRoutinesAreAnnounced(t *testing.T) {
	on(t, func(f *fixture) {
		f.exec("CREATE FUNCTION spend(n int) RETURNS int BEGIN "+emptyAccounts+"; RETURN 0; END",
			"CREATE PROCEDURE half() BEGIN "+emptyAccounts+"; SIGNAL SQLSTATE '45000'; END")
		for _, statement := range []string{"SELECT spend(1)", "SET @n = spend(1)", "SELECT spend(ROW_COUNT())"} {
			f.announces([]string{statement}, agent.Done)
		}
		f.announces([]string{"SELECT ROW_COUNT()", "SET @n = abs(1)"})
		f.announces([]string{"CALL half()"}, agent.Failed)
	}, mysql)
}

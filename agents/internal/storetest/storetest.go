// Package storetest runs the tests of the agents that store data on both kinds of database.
package storetest

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/loc-host/loc-host/agents/statedb"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/testkit/testdb"
)

// Kinds are the databases that [New] can make.
var Kinds = []string{"SQLite", "PostgreSQL"}

// New makes an empty database.
func New(tb testing.TB, kind string) statedb.DB {
	if kind == "PostgreSQL" {
		return statedb.DB{Pool: testdb.PostgreSQL(tb).Open(tb, "", 4), Postgres: true}
	}
	pool, err := sql.Open("sqlite", filepath.Join(tb.TempDir(), "state.db")+"?_pragma=busy_timeout(60000)&_pragma=synchronous(off)&_pragma=page_size(16384)")
	if err != nil {
		tb.Fatal(err)
	}
	pool.SetMaxOpenConns(4)
	tb.Cleanup(func() { _ = pool.Close() })
	return statedb.DB{Pool: pool}
}

// OnBoth runs a test on an empty database of each kind.
func OnBoth(t *testing.T, test func(*testing.T, statedb.DB)) {
	t.Parallel()
	for _, kind := range Kinds {
		t.Run(kind, func(t *testing.T) { test(t, New(t, kind)) })
	}
}

const prelude = `import { EventAgent, LocalStorageAgent } from "@fstnetwork/loc-logic-sdk";
function same(got, want) { if (JSON.stringify(got) !== JSON.stringify(want)) throw new Error("got " + JSON.stringify(got) + ", want " + JSON.stringify(want)); }
async function fails(promise, part) { const message = await promise.then(() => "no error", String); if (!message.includes(part)) same(message, part); }
`

// Run runs the body of a logic, which can call same(got, want) and fails(promise, partOfMessage).
func Run(tb testing.TB, tested agent.Agent, process, body string) {
	tb.Helper()
	if err := Try(tb.Context(), tested, process, body); err != nil {
		tb.Error(err)
	}
}

// Try is like [Run], but gives the failure to its caller.
func Try(ctx context.Context, tested agent.Agent, process, body string) error {
	files := fstest.MapFS{"1.js": {Data: []byte(prelude + "export async function run() {" + body + "\n}")}}
	compiled, err := engine.New(engine.Options{Agents: []agent.Agent{tested}}).Compile(ctx, engine.Source{Name: process, FS: files})
	if err != nil {
		return err
	}
	task, err := compiled.Run(ctx, engine.Input{})
	if err == nil && task.Error != nil {
		err = errors.New(task.Error.Stack)
	}
	return err
}

// Exec runs a statement behind the agent's back.
func Exec(tb testing.TB, db statedb.DB, statement string, args ...any) {
	tb.Helper()
	if _, err := db.Pool.Exec(statement, args...); err != nil {
		tb.Fatal(err)
	}
}

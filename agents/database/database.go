// Package database is the DatabaseAgent, which runs logic's SQL on SQLite, PostgreSQL and MySQL.
//
// The package imports no driver. It is tested with modernc.org/sqlite, github.com/jackc/pgx/v5/stdlib
// and github.com/go-sql-driver/mysql. docs/database.md lists the few rules that depend on a pool's
// settings.
package database

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"

	"github.com/loc-host/loc-host/agents/database/internal/stall"
	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/suggest"
)

// A Connection is a database that logic can acquire by name. The agent never closes its pool.
type Connection struct {
	// DB is the pool. Its limit on open connections is read once, at the first acquire.
	DB      *sql.DB
	Dialect Dialect
	// Open, if set, gives the pool and its dialect when logic first acquires the connection. Its
	// error is that of the acquire, and so must hold no secret. It is not called again once it has
	// succeeded.
	Open func() (*sql.DB, Dialect, error)
}

// A Dialect is a kind of database server.
type Dialect int

// The dialects. MySQL includes MariaDB.
const (
	SQLite Dialect = iota + 1
	PostgreSQL
	MySQL
)

// New makes the DatabaseAgent.
func New(connections map[string]Connection) agent.Agent {
	pools := make(map[string]*pool, len(connections))
	// Names for one sql.DB share a pool, so that a wait across them is seen for what it is.
	shared := map[*sql.DB]*pool{}
	for name, connection := range connections {
		p := shared[connection.DB]
		if p == nil || connection.DB == nil {
			p = &pool{settings: connection}
		}
		pools[name], shared[connection.DB] = p, p
	}
	return agent.New("DatabaseAgent", func(agent.Task) *task { return &task{pools: pools} }, agent.Methods[*task]{
		"acquire": {
			Params: []agent.Param{{Name: "name", Kind: agent.String}},
			Mode:   agent.Concurrent,
			Func:   (*task).acquire,
		},
	})
}

// A task is the agent within one task.
type task struct {
	pools map[string]*pool
	calls stall.Task
}

func (t *task) acquire(ctx context.Context, call *agent.Call) (any, error) {
	t.calls.Enter(call.Stalled)
	defer t.calls.Leave()
	name := call.String(0)
	p, ok := t.pools[name]
	if !ok {
		return nil, failure(name, t.unknown(name))
	}
	s, err := p.acquire(ctx, &t.calls)
	if err != nil {
		return nil, failure(name, fmt.Errorf("connection %q: %w", name, withoutDSN(err)))
	}
	return clientMethods.Bind(&client{name: name, calls: &t.calls, session: s}), nil
}

func (t *task) unknown(name string) error {
	names, verb := slices.Sorted(maps.Keys(t.pools)), "are"
	if len(names) == 1 {
		verb = "is"
	}
	return fmt.Errorf("no connection named %q (there %s %s)", name, verb, suggest.List(names))
}

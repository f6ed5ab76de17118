// Package connect opens the connections that the command's settings describe. It is the only part
// of the command that knows the database drivers.
package connect

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/loc-host/loc-host/agents/database"
	"github.com/loc-host/loc-host/engine/agent"
)

const (
	defaultPool    = 10
	connectTimeout = 10 * time.Second
	// maxIdleTime is shorter than the time after which most firewalls forget a quiet connection.
	maxIdleTime = 3 * time.Minute
)

// Settings describe one connection.
type Settings struct {
	URL string
	// User and Password replace those in the URL, and need no escaping.
	User, Password string
	// Pool is the most connections that are open at once. Zero means 10.
	Pool int
	// Reconnect is for how long a connection that drops is opened again. Zero means 30 s, and
	// [database.NoReconnect] not at all.
	Reconnect time.Duration
	// Dir is the folder that the path of a SQLite file is relative to.
	Dir string
}

// Pools are the command's connections. Each is opened when logic first acquires it.
type Pools struct {
	databases *database.Agent

	mu     sync.Mutex
	opened []*sql.DB
	closed bool
}

// New makes the pools. Each function gives the settings of the connection of that name, and is
// called at most once, when that connection is first needed.
func New(connections map[string]func() (Settings, error)) *Pools {
	p := &Pools{}
	databases := make(map[string]database.Connection, len(connections))
	for name, settings := range connections {
		settings := sync.OnceValues(settings)
		databases[name] = database.Connection{Open: func() (database.Connection, error) {
			s, err := settings()
			if err != nil {
				return database.Connection{}, err
			}
			return p.open(s)
		}}
	}
	p.databases = database.New(databases)
	return p
}

// Agents gives the agents that use the connections.
func (p *Pools) Agents() []agent.Agent { return []agent.Agent{p.databases} }

// Rows is [database.Agent.Rows], on the pools that logic uses.
func (p *Pools) Rows(ctx context.Context, name, query, key string, after database.Position) iter.Seq2[database.Row, error] {
	return p.databases.Rows(ctx, name, query, key, after)
}

// Close closes the pools that have been opened, and lets no other open.
func (p *Pools) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	var errs []error
	for _, db := range p.opened {
		errs = append(errs, db.Close())
	}
	p.opened, p.closed = nil, true
	return errors.Join(errs...)
}

func (p *Pools) open(s Settings) (database.Connection, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return database.Connection{}, errors.New("the host is shutting down")
	}
	if s.Pool < 0 {
		return database.Connection{}, fmt.Errorf("pool is %d, but must be at least 1", s.Pool)
	}
	kind, err := schemeOf(s.URL)
	if err != nil {
		return database.Connection{}, err
	}
	connector, err := kind.connector(s)
	if err != nil {
		return database.Connection{}, err
	}
	db := newPool(connector, cmp.Or(s.Pool, defaultPool))
	p.opened = append(p.opened, db)
	return database.Connection{DB: db, Dialect: kind.dialect, Reconnect: s.Reconnect}, nil
}

func newPool(connector driver.Connector, size int) *sql.DB {
	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(size)
	// With the default of two, a busy pool would close most connections after each use.
	db.SetMaxIdleConns(size)
	db.SetConnMaxIdleTime(maxIdleTime)
	return db
}

// Package connect opens the connections that the command's settings describe. It is the only part
// of the command that knows the database drivers.
package connect

import (
	"cmp"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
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
	// Dir is the folder that the path of a SQLite file is relative to.
	Dir string
}

// Pools are the command's connections. Each is opened when logic first acquires it.
type Pools struct {
	agents []agent.Agent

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
		databases[name] = database.Connection{Open: func() (*sql.DB, database.Dialect, error) {
			s, err := settings()
			if err != nil {
				return nil, 0, err
			}
			return p.open(s)
		}}
	}
	p.agents = []agent.Agent{database.New(databases)}
	return p
}

// Agents gives the agents that use the connections.
func (p *Pools) Agents() []agent.Agent { return p.agents }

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

func (p *Pools) open(s Settings) (*sql.DB, database.Dialect, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, 0, errors.New("the host is shutting down")
	}
	if s.Pool < 0 {
		return nil, 0, fmt.Errorf("pool is %d, but must be at least 1", s.Pool)
	}
	kind, err := schemeOf(s.URL)
	if err != nil {
		return nil, 0, err
	}
	connector, err := kind.connector(s)
	if err != nil {
		return nil, 0, err
	}
	db := newPool(connector, cmp.Or(s.Pool, defaultPool))
	p.opened = append(p.opened, db)
	return db, kind.dialect, nil
}

func newPool(connector driver.Connector, size int) *sql.DB {
	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(size)
	// With the default of two, a busy pool would close most connections after each use.
	db.SetMaxIdleConns(size)
	db.SetConnMaxIdleTime(maxIdleTime)
	return db
}

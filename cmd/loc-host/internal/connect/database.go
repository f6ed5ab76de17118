package connect

import (
	"cmp"
	"database/sql"
	"database/sql/driver"
	"time"

	"github.com/loc-host/loc-host/agents/database"
)

const (
	defaultPool = 10
	// maxIdleTime is shorter than the time after which most firewalls forget a quiet connection.
	maxIdleTime = 3 * time.Minute
)

func openDatabase(dialect database.Dialect, newConnector func(Settings) (driver.Connector, error)) opener {
	return func(s Settings) (any, func() error, error) {
		connector, err := newConnector(s)
		if err != nil {
			return nil, nil, err
		}
		db, size := sql.OpenDB(connector), cmp.Or(s.Pool, defaultPool)
		db.SetMaxOpenConns(size)
		// With the default of two, a busy pool would close most connections after each use.
		db.SetMaxIdleConns(size)
		db.SetConnMaxIdleTime(maxIdleTime)
		return database.Connection{DB: db, Dialect: dialect, Reconnect: s.Reconnect}, db.Close, nil
	}
}

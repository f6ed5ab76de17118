package state

import (
	"database/sql"
	"fmt"
	"time"

	"github.com/loc-host/loc-host/internal/sqlopen"
)

const (
	connectTimeout = 5 * time.Second
	// A node that is paused or cut off in a transaction would hold its locks, and so stop all other nodes.
	idleTransactionLimit = 10 * time.Second
)

func openPostgres(url string, size int) (*sql.DB, error) {
	source, err := sqlopen.PostgreSQL(sqlopen.Settings{
		URL:                  url,
		ConnectTimeout:       connectTimeout,
		IdleTransactionLimit: idleTransactionLimit,
		FixedSchema:          true,
	})
	if err != nil {
		return nil, fmt.Errorf("--state is not a valid PostgreSQL URL: %w", err)
	}
	source.Connector = escapingConnector{source.Connector}
	pool := source.Pool(size)
	pool.SetConnMaxIdleTime(time.Minute)
	return pool, nil
}

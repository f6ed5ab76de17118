package state

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

const connectTimeout = 5 * time.Second

// A node that is paused or cut off in a transaction would hold its locks, and so stop all other nodes.
const limitIdleTransactions = "SET idle_in_transaction_session_timeout = '10s'"

func openPostgres(url string) (*sql.DB, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil { // which may quote the password of a URL that it cannot read
		return nil, errors.New("--state is not a valid PostgreSQL URL: check its parameters, and percent-encode its password")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	pool := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, limitIdleTransactions)
		return err
	}))
	pool.SetConnMaxIdleTime(time.Minute)
	return pool, nil
}

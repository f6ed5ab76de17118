package connect

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/stdlib"
)

func postgresConnector(s Settings) (driver.Connector, error) {
	a, err := parseAddress(s)
	if err != nil {
		return nil, err
	}
	if a.user != "" {
		// pgx needs it now, to find a password in .pgpass.
		a.options.Set("user", a.user)
	}
	query := strings.ReplaceAll(a.options.Encode(), "+", "%20")
	config, err := pgx.ParseConfig("postgres://" + a.hosts + "/" + a.name + "?" + query)
	if err != nil {
		return nil, fmt.Errorf("the URL is not valid: %s", parseProblem(err))
	}
	config.Password = cmp.Or(a.password, config.Password)
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	// By default pgx cancels a statement in the background, which a command that exits cuts short.
	config.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: time.Second / 2}
	}
	return stdlib.GetConnector(*config), nil
}

// parseProblem gives pgx's complaint without the URL, where a password may stand in the wrong place.
func parseProblem(err error) string {
	if parsing, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		parsing.ConnString = ""
	}
	return strings.TrimPrefix(err.Error(), "cannot parse ``: ")
}

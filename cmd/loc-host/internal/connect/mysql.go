package connect

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

func mysqlConnector(s Settings) (driver.Connector, error) {
	a, err := parseAddress(s)
	if err != nil {
		return nil, err
	}
	config, err := mysqlConfig(a)
	if err != nil {
		return nil, fmt.Errorf("the URL is not valid: %w", err)
	}
	config.User, config.Passwd = a.user, a.password
	config.Logger = &mysql.NopLogger{}
	// These follow from the agent's rules, whatever a URL that was written for another program says.
	config.ClientFoundRows, config.ParseTime, config.MultiStatements = true, false, false
	connector, err := mysql.NewConnector(config)
	return timedConnector{connector, cmp.Or(config.Timeout, connectTimeout)}, err
}

func mysqlConfig(a address) (*mysql.Config, error) {
	host := regexp.MustCompile(`^(\[[0-9A-Fa-f:.]+\]|[\w.-]*)(:\d{1,5})?$`).FindStringSubmatch(a.hosts)
	if host == nil {
		return nil, errors.New("write it as mysql://user:password@host:port/database")
	}
	if a.options.Has("strict") {
		// The driver panics.
		return nil, errors.New("the option strict no longer exists: use sql_mode")
	}
	name, err := url.PathUnescape(a.name)
	if err != nil {
		return nil, errors.New("in the database's name, write % as %25")
	}
	if !a.options.Has("tls") {
		a.options.Set("tls", "preferred")
	}
	// The agent would otherwise set this at each acquire, and set it back.
	a.options.Set("time_zone", "'+00:00'")
	server := cmp.Or(host[1], "localhost") + cmp.Or(host[2], ":3306")
	return mysql.ParseDSN("tcp(" + server + ")/" + url.PathEscape(name) + "?" + mysqlOptions(a.options))
}

// mysqlOptions leaves commas alone, since the driver does not unescape a list of charsets.
func mysqlOptions(options url.Values) string {
	return strings.ReplaceAll(options.Encode(), "%2C", ",")
}

// A timedConnector bounds all of connecting. The driver's own timeout covers only the dialling, so a
// server that accepts and says nothing would hold the task until its deadline.
type timedConnector struct {
	driver.Connector
	timeout time.Duration
}

func (c timedConnector) Connect(ctx context.Context) (driver.Conn, error) {
	bounded, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	conn, err := c.Connector.Connect(bounded)
	if err != nil && bounded.Err() != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("the server did not answer within %v: %w", c.timeout, err)
	}
	return conn, err
}

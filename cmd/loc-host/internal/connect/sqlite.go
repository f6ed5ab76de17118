package connect

import (
	"database/sql/driver"
	"errors"
	"strings"

	"github.com/loc-host/loc-host/internal/sqlitedb"
)

// sqliteConnector takes all that follows the scheme as a path, so ?, # and % need no escaping.
func sqliteConnector(s Settings) (driver.Connector, error) {
	path := strings.TrimPrefix(strings.TrimPrefix(s.URL, "sqlite:"), "//")
	switch path {
	case "":
		return nil, errors.New("the URL has no path: write sqlite::memory: or a file, as in sqlite:shop.db")
	case ":memory:":
		return sqlitedb.Memory()
	}
	return sqlitedb.File(s.path(path))
}

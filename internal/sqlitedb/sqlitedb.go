// Package sqlitedb opens the SQLite databases that logic queries, for the command and for mocks alike.
package sqlitedb

import (
	"context"
	"crypto/rand"
	"database/sql/driver"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
)

const sqliteOptions = "_pragma=busy_timeout(30000)&_pragma=foreign_keys(1)&_txlock=immediate"

// URI gives the driver's name for the file at an absolute path, with a query string of options.
func URI(path, options string) string {
	// A URI's path starts with a slash even where a file's starts with a drive.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	return uri.String()
}

// File connects to the database in a file.
func File(path string) (driver.Connector, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	connector, err := sqlite.NewConnector(URI(path, sqliteOptions))
	return &sqliteDatabase{Connector: connector, path: path}, err
}

// Memory connects to a new database, which lasts until its pool is closed. It has a name, since with
// plain :memory: each connection has its own.
func Memory() (driver.Connector, error) {
	connector, err := sqlite.NewConnector("file:/" + rand.Text() + "?vfs=memdb&" + sqliteOptions)
	if err != nil {
		return nil, err
	}
	keeper, err := connector.Connect(context.Background())
	return &sqliteDatabase{Connector: connector, path: ":memory:", keeper: keeper}, err
}

type sqliteDatabase struct {
	driver.Connector
	path string
	// keeper holds an in-memory database, which would end with the pool's last connection.
	keeper driver.Conn
}

func (d *sqliteDatabase) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := d.Connector.Connect(ctx)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", d.path, err)
	}
	return interruptible(conn), nil
}

// Close is called when the pool closes.
func (d *sqliteDatabase) Close() error {
	if d.keeper == nil {
		return nil
	}
	return d.keeper.Close()
}

package connect

import (
	"context"
	"database/sql/driver"
	"reflect"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// The driver interrupts a query whose context ends only until its first row. One that then searches
// without end would keep a core and the database's read lock for as long as the host runs. These
// wrappers extend the interrupt to the last row of a prepared query, as all of logic's are.

type driverConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type driverStmt interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// interruptible reads SQLite's handle from a field that the driver does not export. If a later
// version has none, the connection is left as it is, and a test says so.
func interruptible(conn driver.Conn) driver.Conn {
	handle := reflect.Indirect(reflect.ValueOf(conn)).FieldByName("db")
	if inner, ok := conn.(driverConn); ok && handle.Kind() == reflect.Uintptr {
		return &sqliteConn{inner, uintptr(handle.Uint())}
	}
	return conn
}

type sqliteConn struct {
	driverConn
	handle uintptr
}

func (c *sqliteConn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	stmt, err := c.driverConn.PrepareContext(ctx, query)
	if inner, ok := stmt.(driverStmt); ok && err == nil {
		return &sqliteStmt{inner, c.handle}, nil
	}
	return stmt, err
}

type sqliteStmt struct {
	driverStmt
	handle uintptr
}

func (s *sqliteStmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	rows, err := s.driverStmt.QueryContext(ctx, args)
	inner, ok := rows.(driver.RowsColumnTypeDatabaseTypeName)
	if !ok || err != nil {
		return rows, err
	}
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(interrupted)
		tls := libc.NewTLS()
		defer tls.Close()
		sqlite3.Xsqlite3_interrupt(tls, s.handle)
	})
	return &sqliteRows{inner, stop, interrupted}, nil
}

type sqliteRows struct {
	driver.RowsColumnTypeDatabaseTypeName
	stop        func() bool
	interrupted chan struct{}
}

// Close waits for an interrupt that is under way, as the handle may be freed next.
func (r *sqliteRows) Close() error {
	if !r.stop() {
		<-r.interrupted
	}
	return r.RowsColumnTypeDatabaseTypeName.Close()
}

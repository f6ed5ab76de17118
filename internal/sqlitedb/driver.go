package sqlitedb

import (
	"context"
	"database/sql/driver"
	"reflect"
	"strings"
	"time"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// The driver interrupts a query whose context ends only until its first row. One that then searches
// without end would keep a core and the database's read lock for as long as the host runs. These
// wrappers extend the interrupt to the last row of a prepared query, as all of logic's are. They
// also keep what the driver loses of a time.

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

// handleOf reads one of SQLite's handles from a field that the driver does not export. If a later
// version has none it gives 0: the driver is then left as it is, and a test says so.
func handleOf(value any, field string) uintptr {
	if handle := reflect.Indirect(reflect.ValueOf(value)).FieldByName(field); handle.Kind() == reflect.Uintptr {
		return uintptr(handle.Uint())
	}
	return 0
}

func interruptible(conn driver.Conn) driver.Conn {
	if inner, ok := conn.(driverConn); ok && handleOf(conn, "db") != 0 {
		return &sqliteConn{inner, handleOf(conn, "db")}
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
	return &sqliteRows{inner, handleOf(inner, "pstmt"), stop, interrupted}, nil
}

type sqliteRows struct {
	driver.RowsColumnTypeDatabaseTypeName
	statement   uintptr
	stop        func() bool
	interrupted chan struct{}
}

// Next gives a time that ends in Z as the text that it is. The driver makes it a time.Time that cannot
// be told from one with no zone.
func (r *sqliteRows) Next(row []driver.Value) error {
	err := r.RowsColumnTypeDatabaseTypeName.Next(row)
	for i, value := range row {
		if _, isTime := value.(time.Time); isTime && err == nil && r.statement != 0 {
			tls := libc.NewTLS()
			if text := libc.GoString(sqlite3.Xsqlite3_column_text(tls, r.statement, int32(i))); strings.HasSuffix(text, "Z") {
				row[i] = text
			}
			tls.Close()
		}
	}
	return err
}

// Close waits for an interrupt that is under way, as the handle may be freed next.
func (r *sqliteRows) Close() error {
	if !r.stop() {
		<-r.interrupted
	}
	return r.RowsColumnTypeDatabaseTypeName.Close()
}

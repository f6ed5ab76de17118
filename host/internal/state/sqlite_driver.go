package state

import (
	"context"
	"database/sql/driver"
	"io/fs"
	"os"
)

// These wrappers show each error of SQLite's driver to the [sqliteFile], and fail the writes to one that
// has a fault. Being below database/sql, they cover every user of the state, also River and the agents.

type watchedConnector struct {
	driver.Connector
	file   *sqliteFile
	writes bool
}

func (c watchedConnector) Connect(ctx context.Context) (driver.Conn, error) {
	// SQLite would make an empty database in the place of one that is gone.
	if isGone(c.file.opened, c.file.path) {
		return nil, c.file.deleted
	}
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, c.file.explain(err)
	}
	return &watchedConn{sqliteConn: conn.(sqliteConn), file: c.file, writes: c.writes}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type watchedConn struct {
	sqliteConn
	file *sqliteFile
	// writes is false in the pool for queries, which may go on reading what is left.
	writes        bool
	inTransaction bool
	// log is the write-ahead log, once there is one. SQLite keeps it while this connection is open.
	log fs.FileInfo
}

// check gives the file's fault. Statements in a transaction need no check, as its commit has one.
func (c *watchedConn) check() error {
	if !c.writes || c.inTransaction {
		return nil
	}
	return c.file.fault()
}

// checkLog finds that the log has been deleted, with the commits that were only there.
func (c *watchedConn) checkLog() error {
	path := c.file.path + "-wal"
	if c.log == nil {
		if log, err := os.Stat(path); err == nil {
			c.log = log
		}
	} else if isGone(c.log, path) {
		return c.file.breakWith(deletedError(path))
	}
	return nil
}

func (c *watchedConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	tx, err := c.sqliteConn.BeginTx(ctx, options)
	if err != nil {
		return nil, c.file.explain(err)
	}
	c.inTransaction = true
	return watchedTx{tx, c}, nil
}

func (c *watchedConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	result, err := c.sqliteConn.ExecContext(ctx, query, args)
	return result, c.file.explain(err)
}

func (c *watchedConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	return c.watchRows(c.sqliteConn.QueryContext(ctx, query, args))
}

func (c *watchedConn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	stmt, err := c.sqliteConn.PrepareContext(ctx, query)
	if err != nil {
		return nil, c.file.explain(err)
	}
	return watchedStmt{stmt.(sqliteStmt), c}, nil
}

func (c *watchedConn) watchRows(rows driver.Rows, err error) (driver.Rows, error) {
	if err != nil {
		return nil, c.file.explain(err)
	}
	return watchedRows{rows, c.file}, nil
}

type watchedTx struct {
	driver.Tx
	conn *watchedConn
}

// Commit checks the file afterwards, so that success means that the changes were in the state.
func (t watchedTx) Commit() error {
	conn := t.conn
	conn.inTransaction = false
	if err := t.Tx.Commit(); err != nil || !conn.writes {
		return conn.file.explain(err)
	}
	if err := conn.check(); err != nil {
		return err
	}
	return conn.checkLog()
}

func (t watchedTx) Rollback() error {
	t.conn.inTransaction = false
	return t.Tx.Rollback()
}

type sqliteStmt interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

type watchedStmt struct {
	sqliteStmt
	conn *watchedConn
}

func (s watchedStmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	if err := s.conn.check(); err != nil {
		return nil, err
	}
	result, err := s.sqliteStmt.ExecContext(ctx, args)
	return result, s.conn.file.explain(err)
}

func (s watchedStmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	if err := s.conn.check(); err != nil {
		return nil, err
	}
	return s.conn.watchRows(s.sqliteStmt.QueryContext(ctx, args))
}

type watchedRows struct {
	driver.Rows
	file *sqliteFile
}

func (r watchedRows) Next(row []driver.Value) error { return r.file.explain(r.Rows.Next(row)) }

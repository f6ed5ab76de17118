// Package statedb describes the database that a program gives to the agents that store data:
// EventAgent and LocalStorageAgent. They make their own tables in it, and never close it.
package statedb

import (
	"context"
	"database/sql"
)

// A DB is a SQLite or PostgreSQL database, which any number of programs may share.
type DB struct {
	// Pool needs, on SQLite, a busy timeout or a single connection.
	Pool *sql.DB
	// Read is an optional second pool, with which queries do not wait behind writes.
	Read *sql.DB
	// Postgres tells which of the two kinds it is.
	Postgres bool
}

// An Opener gives the database. An agent calls it when logic first needs the database, and again only
// if that attempt failed. Its error reaches logic, and must hold no secret.
type Opener func(context.Context) (DB, error)

// Opened makes an Opener of a database that is ready.
func Opened(db DB) Opener {
	return func(context.Context) (DB, error) { return db, nil }
}

package database

import (
	"context"
	"errors"

	"github.com/loc-host/loc-host/agents/database/internal/sqltext"
)

// A backend is what differs between dialects. Each pool has its own, which its sessions share.
type backend interface {
	// setUp readies a session's connection, and fills in the session's conventions.
	setUp(context.Context, *session) error
	// bind turns a parameter, as [agent.List] gives it, into what the driver takes.
	bind(value any) (any, error)
	// send tries a request, and again only if the first try had no effect. It fails with
	// errSelfLock rather than wait for a lock of the same task's.
	send(context.Context, *session, *request) error
	// columnType describes a type that the driver has named.
	columnType(ctx context.Context, s *session, name string) (columnType, error)
	// transactionState asks the server about the session's transaction, and changes nothing.
	transactionState(context.Context, *session) (transactionState, error)
	// storedFunctions gives those of the names that belong to stored functions with side effects.
	storedFunctions(ctx context.Context, s *session, names []string) ([]string, error)
	// halt makes sure that a statement whose context has ended is not running on the server, and
	// that its transaction is gone.
	halt(context.Context, *session)
}

// conventions are the ways of one connection.
type conventions struct {
	syntax sqltext.Syntax
	// beginSQL begins a transaction.
	beginSQL string
	// unlockSQL, if any, frees the locks that outlast a transaction. Closing the connection does
	// too, but the next user could be quicker than the server.
	unlockSQL string
	// restoreSQL, if any, undoes what setUp changed.
	restoreSQL string
	// serverID is the server's number for the connection, or 0 if nobody has asked.
	serverID int64
	// inUTC is set if MySQL gives TIMESTAMP columns in UTC.
	inUTC bool
	// manualCommit is set if a MySQL procedure has turned autocommit off.
	manualCommit bool
}

func (d Dialect) backend() (backend, error) {
	switch d {
	case SQLite:
		return sqlite{}, nil
	case PostgreSQL:
		return &postgres{}, nil
	case MySQL:
		return &mysql{}, nil
	default:
		return nil, errors.New("it has no Dialect: use database.SQLite, database.PostgreSQL or database.MySQL")
	}
}

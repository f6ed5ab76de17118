package session

import (
	"context"

	"github.com/loc-host/loc-host/agents/database/internal/sqltext"
	"github.com/loc-host/loc-host/agents/database/internal/value"
)

// A backend is what differs between dialects. Each pool has its own, which its sessions share.
type backend interface {
	// setUp readies a session's connection, and fills in the session's conventions.
	setUp(context.Context, *Session) error
	// bind turns a parameter, as [agent.List] gives it, into what the driver takes.
	bind(param any) (any, error)
	// send tries a request, and again only if the first try had no effect. It fails with
	// errSelfLock rather than wait for a lock of the same task's.
	send(context.Context, *Session, *request) error
	// columnType describes a type that the driver has named.
	columnType(ctx context.Context, s *Session, name string) (value.Type, error)
	// transactionState asks the server about the session's transaction, and changes nothing.
	transactionState(context.Context, *Session) (transactionState, error)
	// wroteUncounted asks the server whether a transaction whose DML counted no row has written.
	wroteUncounted(context.Context, *Session) (bool, error)
	// storedFunctions gives those of the names that belong to stored functions with side effects.
	storedFunctions(ctx context.Context, s *Session, names []string) ([]string, error)
	// halt makes sure that a statement whose context has ended is not running on the server, and
	// that its transaction is gone.
	halt(context.Context, *Session)
	// hungUp reports, without a round trip, whether the server may have closed the connection.
	hungUp(context.Context, *Session) bool
}

// conventions are the ways of one connection.
type conventions struct {
	syntax sqltext.Syntax
	// beginSQL begins a transaction.
	beginSQL string
	// beginLockingSQL begins one in which rows are selected with a lock, and then changed.
	beginLockingSQL string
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

func newBackend(flavor sqltext.Flavor) backend {
	switch flavor {
	case sqltext.PostgreSQL:
		return &postgres{}
	case sqltext.MySQL:
		return &mysql{}
	default:
		return sqlite{}
	}
}

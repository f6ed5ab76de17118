// Package hangup tells, without a round trip, whether a server may have closed an idle connection.
// A server says nothing unasked, except goodbye, so anything to read is a sign of that. With a
// driver that it does not know, the answer is always no.
package hangup

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"net"
	"reflect"
	"syscall"
)

// MySQL asks go-sql-driver/mysql, whose ResetSession looks at the socket and resets nothing.
func MySQL(ctx context.Context, conn *sql.Conn) bool {
	return conn.Raw(func(conn any) error {
		if resetter, ok := conn.(driver.SessionResetter); ok {
			return resetter.ResetSession(ctx)
		}
		return nil
	}) != nil
}

// Postgres looks at the socket of a pgx connection.
func Postgres(conn *sql.Conn) (hungUp bool) {
	err := conn.Raw(func(conn any) error {
		if socket, ok := pgxSocket(conn).(syscall.Conn); ok {
			hungUp = readable(socket)
		}
		return nil
	})
	return hungUp || err != nil
}

// pgxSocket is conn.Conn().PgConn().Conn(), without importing the driver. The methods' names are
// constants, or the linker would have to keep every method of the program.
func pgxSocket(conn any) net.Conn {
	pgx := call(reflect.ValueOf(conn).MethodByName("Conn"))
	pgConn, ok := call(pgx.MethodByName("PgConn")).Interface().(interface{ Conn() net.Conn })
	if !ok {
		return nil
	}
	if tls, ok := pgConn.Conn().(interface{ NetConn() net.Conn }); ok {
		return tls.NetConn()
	}
	return pgConn.Conn()
}

// call gives what a getter does, or if it is none, a value without methods.
func call(getter reflect.Value) reflect.Value {
	if !getter.IsValid() || getter.Type().NumIn() != 0 || getter.Type().NumOut() != 1 {
		return reflect.ValueOf(struct{}{})
	}
	return getter.Call(nil)[0]
}

package testdb

import (
	"fmt"
	"net"
	"path/filepath"
	"syscall"
	"testing"
)

// pgbouncerConfig has PgBouncer look up each user's password on the server. It hands out the server's
// connections in turn, so that a client that counts on keeping one is found out.
const pgbouncerConfig = `[databases]
* = host=127.0.0.1 port=%s auth_user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = scram-sha-256
auth_file = %s
pool_mode = transaction
server_round_robin = 1
server_idle_timeout = 5
server_login_retry = 1
max_client_conn = 500
`

var pgbouncer = &server{
	needs:     "PgBouncer (Debian: pgbouncer)",
	scheme:    "postgres",
	admin:     "postgres",
	adminName: "postgres",
	quit:      syscall.SIGKILL,
	shutDown:  syscall.SIGKILL,
	files: func(port string) map[string]string {
		_, serverPort, _ := net.SplitHostPort(postgres.address)
		return map[string]string{
			passwordFile:    fmt.Sprintf("%q %q\n", "postgres", adminPassword),
			"pgbouncer.ini": fmt.Sprintf(pgbouncerConfig, serverPort, port, passwordFile),
		}
	},
	serve: func(dir, _ string) []string {
		return []string{"/usr/sbin/pgbouncer", filepath.Join(dir, "pgbouncer.ini")}
	},
}

// PgBouncer makes a PostgreSQL database that is reached through PgBouncer in transaction mode. Its
// Admin goes straight to the server, and StopServer stops only PgBouncer.
func PgBouncer(t testing.TB) Database {
	t.Helper()
	d := PostgreSQL(t)
	pgbouncer.require(t)
	d.server = pgbouncer
	d.Address = pgbouncer.address
	d.DSN = d.URL() + "?sslmode=disable&default_query_exec_mode=exec"
	return d
}

package testdb

import (
	"path/filepath"
	"syscall"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // Registers "pgx".
)

var postgres = &server{
	needs:     "PostgreSQL (Debian: postgresql)",
	scheme:    "postgres",
	admin:     "postgres",
	adminName: "postgres",
	quit:      syscall.SIGQUIT,
	shutDown:  syscall.SIGINT,
	files:     func(string) map[string]string { return map[string]string{passwordFile: adminPassword} },
	install: func(dir string) []string {
		return []string{
			"/usr/lib/postgresql/*/bin/initdb", "--pgdata", filepath.Join(dir, "data"), "--no-sync",
			"--username=postgres", "--encoding=UTF8", "--locale=C", "--auth=scram-sha-256",
			"--pwfile", filepath.Join(dir, passwordFile),
		}
	},
	serve: func(dir, port string) []string {
		return []string{
			"/usr/lib/postgresql/*/bin/postgres", "-D", filepath.Join(dir, "data"), "-h", "127.0.0.1", "-p", port,
			"--unix_socket_directories=", "--fsync=off", "--full_page_writes=off", "--synchronous_commit=off",
			"--max_connections=400", "--timezone=Asia/Kathmandu",
		}
	},
}

// PostgreSQL makes a database on the PostgreSQL server, whose time zone is not UTC.
func PostgreSQL(t testing.TB) Database {
	t.Helper()
	return PostgreSQLIn(t, "UTF8")
}

// PostgreSQLIn is like [PostgreSQL], for a database that keeps its text in an encoding such as LATIN1.
func PostgreSQLIn(t testing.TB, encoding string) Database {
	t.Helper()
	d := create(t, postgres,
		"CREATE USER %[1]s PASSWORD '%[2]s'",
		"CREATE DATABASE %[1]s OWNER %[1]s TEMPLATE template0 ENCODING "+encoding,
	)
	d.Driver = "pgx"
	d.DSN = d.URL() + "?sslmode=disable"
	return d
}

package testdb

import (
	"path/filepath"
	"syscall"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // Registers "pgx".
)

var postgres = &server{
	debianPackage: "postgresql",
	driver:        "pgx",
	quit:          syscall.SIGQUIT,
	shutDown:      syscall.SIGINT,
	secret:        adminPassword,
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
			"--max_connections=200", "--timezone=Asia/Kathmandu",
		}
	},
	adminDSN: func(address string) string {
		return "postgres://postgres:" + adminPassword + "@" + address + "/postgres?sslmode=disable"
	},
}

// PostgreSQL makes a database on the PostgreSQL server, whose time zone is not UTC.
func PostgreSQL(t testing.TB) Database {
	t.Helper()
	d := create(t, postgres,
		"CREATE USER %[1]s PASSWORD '%[2]s'",
		"CREATE DATABASE %[1]s OWNER %[1]s",
	)
	d.Scheme = "postgres"
	d.DSN = d.URL() + "?sslmode=disable"
	return d
}

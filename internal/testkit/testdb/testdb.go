// Package testdb gives tests empty databases on real PostgreSQL and MariaDB servers.
//
// A server starts on loopback when a test first needs it, and serves the whole test binary, which
// must stop it:
//
//	func TestMain(m *testing.M) { testdb.Main(m) }
//
// If a server's programs are not installed the test is skipped, unless CI is set: then it fails.
package testdb

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/testenv"
	"github.com/loc-host/loc-host/internal/testkit/testserver"
)

// A Database is an empty database, and a user who owns it and has no other privilege.
type Database struct {
	// Driver and DSN are for [sql.Open]. The DSN ends in a query, so "&key=value" can be added.
	Driver, DSN string
	// Scheme and the fields after it are the parts of the [Database.URL].
	Scheme, Address, Name, User, Password string
	// Admin is a superuser's pool on the same server, for watching or ending connections.
	Admin *sql.DB

	server *server
}

// StopServer shuts the server down, and gives the function that starts it again. All of the binary's
// databases share the server, so the test must not run beside others.
func (d Database) StopServer() (start func() error) {
	d.server.process.End(d.server.shutDown)
	return d.server.run
}

// Proxied gives the database as it is reached through a new proxy, which ends with the test.
func (d Database) Proxied(t testing.TB) (Database, *testserver.Proxy) {
	t.Helper()
	proxy := testserver.NewProxy(t, d.Address)
	d.Address, d.DSN = proxy.Address, strings.Replace(d.DSN, d.Address, proxy.Address, 1)
	return d, proxy
}

// URL gives the database's address as loc.yaml takes it.
func (d Database) URL() string {
	address := url.URL{Scheme: d.Scheme, User: url.UserPassword(d.User, d.Password), Host: d.Address, Path: d.Name}
	return address.String()
}

// password has the characters that need escaping in a URL, so that every test exercises them.
const password = "s3cret@:/?#%& +word"

var (
	inMain    atomic.Bool
	databases atomic.Int64
)

// Main runs the tests, then stops the servers that they used and removes their files.
func Main(m *testing.M) { os.Exit(Tests{m}.Run()) }

// Tests is [Main] for a TestMain that has another library run the tests.
type Tests struct{ M *testing.M }

// Run gives the exit code.
func (t Tests) Run() int {
	inMain.Store(true)
	quietMySQL()
	code := t.M.Run()
	if err := errors.Join(postgres.stop(), mariadb.stop()); err != nil {
		fmt.Fprintln(os.Stderr, "testdb:", err)
		code = max(code, 1)
	}
	return code
}

// create starts the server if need be, and makes a database with statements in which %[1]s is the
// name of the database and its user, and %[2]s the password.
func create(t testing.TB, s *server, statements ...string) Database {
	t.Helper()
	if !inMain.Load() {
		t.Fatal("testdb: call testdb.Main from TestMain, or nothing would stop the server")
	}
	err := s.start()
	if errors.Is(err, exec.ErrNotFound) {
		testenv.Missing(t, "a database server (on Debian: apt-get install "+s.debianPackage+")")
	}
	if err != nil {
		t.Fatal(err)
	}
	name := fmt.Sprint("test", databases.Add(1))
	for _, statement := range statements {
		if _, err := s.admin.ExecContext(t.Context(), fmt.Sprintf(statement, name, password)); err != nil {
			t.Fatalf("testdb: making a database: %v", err)
		}
	}
	return Database{Driver: s.driver, Address: s.address, Name: name, User: name, Password: password, Admin: s.admin, server: s}
}

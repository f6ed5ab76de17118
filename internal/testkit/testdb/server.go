package testdb

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/testenv"
	"github.com/loc-host/loc-host/internal/testkit/testserver"
)

// adminPassword keeps the machine's other users from being the server's superuser.
var adminPassword = rand.Text()

const passwordFile = "password"

// A server is one database server, and how to run it.
type server struct {
	// needs says what must be installed.
	needs string
	// scheme, admin and adminName are the scheme, user and database of the superuser's URL.
	scheme, admin, adminName string
	// files gives those that the programs read, by name. One of them has the adminPassword.
	files func(port string) map[string]string
	// install, if there is one, and serve give a program, as a pattern of its usual path, and its arguments.
	install func(dir string) []string
	serve   func(dir, port string) []string
	// namesake, if there is one, is in the version of another program that has the server's name.
	namesake   string
	runsAsRoot bool
	// quit ends the server and its children at once. The data need not survive.
	quit os.Signal
	// shutDown ends it without waiting for its clients, so that it can start again.
	shutDown os.Signal

	once      sync.Once
	err       error
	dir       string
	address   string
	adminPool *sql.DB
	process   *testserver.Process
}

// require starts the server, unless it runs.
func (s *server) require(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("this test needs a database server")
	}
	if !inMain.Load() {
		t.Fatal("testdb: call testdb.Main from TestMain, or nothing would stop the server")
	}
	s.once.Do(func() { s.err = s.boot() })
	if errors.Is(s.err, exec.ErrNotFound) {
		testenv.Missing(t, s.needs)
	}
	if s.err != nil {
		t.Fatalf("testdb: starting %s: %v", s.needs, s.err)
	}
}

func (s *server) boot() (err error) {
	if s.dir, err = os.MkdirTemp("", "testdb-"); err != nil {
		return err
	}
	if s.address, err = testserver.FreeAddress(); err != nil {
		return err
	}
	for name, text := range s.files(s.port()) {
		// The file is readable by all so that the server's user can read it. The folder is private.
		if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	if err := s.checkVersion(); err != nil {
		return err
	}
	if s.install != nil {
		if _, err := s.output(s.install(s.dir)); err != nil {
			return err
		}
	}
	superuser := Database{Scheme: s.scheme, Address: s.address, Name: s.adminName, User: s.admin, Password: adminPassword}
	source, err := superuser.source("")
	if err != nil {
		return err
	}
	s.adminPool = source.Pool(0)
	return s.run()
}

// checkVersion takes a namesake of the server's program for no program.
func (s *server) checkVersion() error {
	if s.namesake == "" {
		return nil
	}
	version, err := s.output([]string{s.serve(s.dir, s.port())[0], "--version"})
	if strings.Contains(version, s.namesake) {
		return exec.ErrNotFound
	}
	return err
}

// output runs one of the server's programs to its end.
func (s *server) output(args []string) (string, error) {
	cmd, err := s.program(args).Command()
	if err != nil {
		return "", err
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return string(output), nil
}

func (s *server) port() string {
	_, port, _ := net.SplitHostPort(s.address)
	return port
}

func (s *server) run() (err error) {
	s.process, err = s.program(s.serve(s.dir, s.port())).Start(s.adminPool.PingContext)
	return err
}

func (s *server) program(args []string) testserver.Program {
	return testserver.Program{Args: args, Dir: s.dir, Quit: s.quit, RefusesRoot: !s.runsAsRoot}
}

func (s *server) stop() error {
	var closing error
	if s.adminPool != nil {
		closing = s.adminPool.Close()
	}
	if s.process != nil {
		s.process.End(s.quit)
	}
	return errors.Join(closing, os.RemoveAll(s.dir))
}

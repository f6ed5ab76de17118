package testdb

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"

	"github.com/loc-host/loc-host/internal/testkit/testserver"
)

// adminPassword keeps the machine's other users from being the server's superuser.
var adminPassword = rand.Text()

const passwordFile = "password"

// A server is one database server, and how to run it.
type server struct {
	// debianPackage has the programs.
	debianPackage string
	driver        string
	// install and serve give a program, as a pattern of its usual path, and its arguments.
	install  func(dir string) []string
	serve    func(dir, port string) []string
	adminDSN func(address string) string
	// secret is the text of the file from which the server takes the adminPassword.
	secret string
	// quit ends the server and its children at once. The data need not survive.
	quit os.Signal
	// shutDown ends it in good order, without waiting for its clients.
	shutDown os.Signal

	once    sync.Once
	err     error
	dir     string
	address string
	admin   *sql.DB
	process *testserver.Process
}

func (s *server) start() error {
	s.once.Do(func() {
		if err := s.boot(); err != nil {
			s.err = fmt.Errorf("testdb: starting %s: %w", s.debianPackage, err)
		}
	})
	return s.err
}

func (s *server) boot() (err error) {
	if s.dir, err = os.MkdirTemp("", "testdb-"); err != nil {
		return err
	}
	// The file is readable by all so that the server's user can read it. The folder is private.
	if err := os.WriteFile(filepath.Join(s.dir, passwordFile), []byte(s.secret), 0o644); err != nil {
		return err
	}
	install, err := s.program(s.install(s.dir)).Command()
	if err != nil {
		return err
	}
	if output, err := install.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	if s.address, err = testserver.FreeAddress(); err != nil {
		return err
	}
	if s.admin, err = sql.Open(s.driver, s.adminDSN(s.address)); err != nil {
		return err
	}
	return s.run()
}

func (s *server) run() (err error) {
	_, port, _ := net.SplitHostPort(s.address)
	s.process, err = s.program(s.serve(s.dir, port)).Start(s.admin.PingContext)
	return err
}

func (s *server) program(args []string) testserver.Program {
	return testserver.Program{Args: args, Dir: s.dir, Quit: s.quit, RefusesRoot: true}
}

func (s *server) stop() error {
	var closing error
	if s.admin != nil {
		closing = s.admin.Close()
	}
	if s.process != nil {
		s.process.End(s.quit)
	}
	return errors.Join(closing, os.RemoveAll(s.dir))
}

package testdb

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"time"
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
	process *os.Process
	exited  chan struct{}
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
	install, err := s.command(s.install(s.dir))
	if err != nil {
		return err
	}
	if output, err := install.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	port, err := freePort()
	if err != nil {
		return err
	}
	s.address = net.JoinHostPort("127.0.0.1", port)
	if s.admin, err = sql.Open(s.driver, s.adminDSN(s.address)); err != nil {
		return err
	}
	return s.run()
}

func (s *server) run() error {
	_, port, _ := net.SplitHostPort(s.address)
	if err := s.launch(port); err != nil {
		return err
	}
	return s.awaitReady()
}

func (s *server) command(args []string) (*exec.Cmd, error) {
	program := filepath.Base(args[0])
	path, err := exec.LookPath(program)
	if usual, _ := filepath.Glob(args[0]); len(usual) > 0 {
		path = usual[len(usual)-1]
	} else if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(context.Background(), path, args[1:]...)
	cmd.Dir = s.dir
	return cmd, confine(cmd, s.quit)
}

func (s *server) launch(port string) error {
	cmd, err := s.command(s.serve(s.dir, port))
	if err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	cmd.Stdout, cmd.Stderr = log, log
	started := make(chan error)
	s.exited = make(chan struct{})
	go func() {
		// The server is tied to the life of the thread that starts it.
		runtime.LockOSThread()
		defer close(s.exited)
		started <- errors.Join(cmd.Start(), log.Close())
		_ = cmd.Wait() // It ends by a signal, or else its log says why.
	}()
	err = <-started
	s.process = cmd.Process
	return err
}

func (s *server) awaitReady() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for s.admin.PingContext(ctx) != nil {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-s.exited:
		case <-ctx.Done():
		}
		log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
		return fmt.Errorf("the server did not become ready:\n%s", log)
	}
	return nil
}

func (s *server) stop() error {
	var closing error
	if s.admin != nil {
		closing = s.admin.Close()
	}
	if s.process != nil {
		s.end(s.quit)
	}
	return errors.Join(closing, os.RemoveAll(s.dir))
}

func (s *server) end(signal os.Signal) {
	if s.process.Signal(signal) != nil {
		_ = s.process.Kill() // It has exited, or this system has no such signal.
	}
	<-s.exited
}

func freePort() (string, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, errors.Join(err, listener.Close())
}

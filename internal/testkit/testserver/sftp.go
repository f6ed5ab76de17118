package testserver

import (
	"errors"
	"net"
	"path/filepath"
	"sync"
	"testing"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"github.com/loc-host/loc-host/internal/testkit/must"
)

// SFTPWithLinks starts pkg/sftp's server within the test. Like OpenSSH and unlike rclone, it has
// links and follows them anywhere. It asks for the password as a question, as PAM does.
func SFTPWithLinks(t testing.TB) Files {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must.Succeed(t, err)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must.Succeed(t, err)
	key := signer(t, newKeys(t)[0])
	config := &ssh.ServerConfig{KeyboardInteractiveCallback: askPassword}
	config.AddHostKey(key)

	var group sync.WaitGroup
	group.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			group.Go(func() { serveSFTP(conn, config, dir) })
		}
	})
	// The wait ends only if the test has closed its connections.
	t.Cleanup(func() { _ = listener.Close(); group.Wait() })
	return Files{Address: listener.Addr().String(), Dir: dir, Home: dir, HostKeys: []ssh.PublicKey{key.PublicKey()}}
}

func askPassword(conn ssh.ConnMetadata, ask ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
	answers, err := ask("", "", []string{"Password: "}, []bool{false})
	if err == nil && (conn.User() != User || answers[0] != Password) {
		err = errors.New("wrong user or password")
	}
	return nil, err
}

func serveSFTP(conn net.Conn, config *ssh.ServerConfig, home string) {
	defer conn.Close()
	_, channels, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offer := range channels {
		channel, requests, err := offer.Accept()
		if err != nil {
			return
		}
		if request := <-requests; request != nil && request.Reply(request.Type == "subsystem", nil) == nil {
			server, _ := sftp.NewServer(channel, sftp.WithServerWorkingDirectory(home))
			_ = server.Serve()
		}
		_ = channel.Close()
	}
}

package sftp_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/loc-host/loc-host/agents/files/sftp"
	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testserver"
)

// These tests are of the settings that only a Go program can give.

func list(t *testing.T, config sftp.Config) error {
	store := sftp.New(config)
	defer store.Close()
	_, err := store.List(t.Context(), ".")
	return err
}

func TestSilentServer(t *testing.T) {
	server := testserver.SFTPWithLinks(t)
	proxy := testserver.NewProxy(t, server.Address)
	proxy.StallAfter(0)
	err := list(t, sftp.Config{Address: proxy.Address, SSH: ssh.ClientConfig{
		HostKeyCallback: ssh.FixedHostKey(server.HostKeys[0]), Timeout: 50 * time.Millisecond,
	}})
	failed, ok := errors.AsType[*agent.Error](err)
	if !ok || failed.Code != "ETIMEDOUT" || !strings.Contains(err.Error(), "no answer within 50ms") {
		t.Errorf("got %v", err)
	}
}

func TestHostKeyCallbacks(t *testing.T) {
	server := testserver.SFTP(t)
	config := sftp.Config{Address: server.Address, SSH: ssh.ClientConfig{
		User: testserver.User, Auth: []ssh.AuthMethod{ssh.Password(testserver.Password)},
	}}
	if err := list(t, config); err == nil || !strings.Contains(err.Error(), "HostKeyCallback") {
		t.Errorf("with no callback: %v", err)
	}
	for _, key := range server.HostKeys {
		config.SSH.HostKeyCallback = ssh.FixedHostKey(key)
		must.Succeed(t, list(t, config))
	}
}

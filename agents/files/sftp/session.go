package sftp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"github.com/loc-host/loc-host/agents/files/internal/tree"
	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/netpool"
)

// A session is one connection.
type session struct {
	client *sftp.Client
	socket net.Conn
	// root is absolute.
	root string
}

func (s *session) Socket() net.Conn { return s.socket }
func (s *session) Leave()           { _ = s.client.Close() }

// A refusedKey is a host key that the HostKeyCallback did not accept.
type refusedKey struct {
	key ssh.PublicKey
	err error
}

func (r *refusedKey) Error() string {
	return fmt.Sprintf("the server's host key (%s %s) is not trusted: %v", r.key.Type(), ssh.FingerprintSHA256(r.key), r.err)
}

// connect goes through the server's types of host key. It shows one per connection, and the user
// may know only another.
func (s *Store) connect(ctx context.Context) (*session, error) {
	var first error
	for types := s.firstKeyTypes(); ; {
		session, err := s.connectWith(ctx, types)
		if err == nil {
			s.hostKeyTypes.Store(&types)
			return session, nil
		}
		refused, ok := errors.AsType[*refusedKey](err)
		if _, noMore := errors.AsType[*ssh.AlgorithmNegotiationError](err); !ok && !noMore {
			return nil, err
		}
		first = cmp.Or(first, err)
		if ok {
			types = withoutType(types, refused.key.Type())
		}
		if !ok || len(types) == 0 {
			s.hostKeyTypes.Store(nil)
			return nil, first
		}
	}
}

// firstKeyTypes starts with Ed25519, as OpenSSH does, so that is the key which most users know.
func (s *Store) firstKeyTypes() []string {
	if known := s.hostKeyTypes.Load(); known != nil {
		return *known
	} else if len(s.config.SSH.HostKeyAlgorithms) > 0 {
		return s.config.SSH.HostKeyAlgorithms
	}
	return slices.Concat([]string{ssh.KeyAlgoED25519}, ssh.SupportedAlgorithms().HostKeys, []string{ssh.KeyAlgoRSA})
}

// withoutType drops the algorithms that use a type of key. RSA has several.
func withoutType(algorithms []string, keyType string) []string {
	asType := strings.NewReplacer(ssh.KeyAlgoRSASHA256, ssh.KeyAlgoRSA, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSA)
	rest := slices.DeleteFunc(slices.Clone(algorithms), func(name string) bool { return asType.Replace(name) == keyType })
	if len(rest) == len(algorithms) {
		return nil
	}
	return rest
}

func (s *Store) connectWith(ctx context.Context, keyTypes []string) (*session, error) {
	config := s.config.SSH
	if config.HostKeyCallback == nil {
		return nil, errors.New("the Config has no SSH.HostKeyCallback to check the server's key")
	}
	config.HostKeyAlgorithms = keyTypes
	config.HostKeyCallback = func(host string, address net.Addr, key ssh.PublicKey) error {
		if err := s.config.SSH.HostKeyCallback(host, address, key); err != nil {
			return &refusedKey{key, err}
		}
		return nil
	}
	server := netpool.Server{Address: s.config.Address, Timeout: config.Timeout}
	return netpool.Connect(ctx, server, func(socket net.Conn) (*session, error) { return s.greet(socket, &config) })
}

func (s *Store) greet(socket net.Conn, config *ssh.ClientConfig) (*session, error) {
	conn, channels, requests, err := ssh.NewClientConn(socket, s.config.Address, config)
	if refused, ok := errors.AsType[*refusedKey](err); ok {
		return nil, &agent.Error{Code: "HOST_KEY_UNTRUSTED", Err: refused}
	} else if err != nil {
		return nil, err
	}
	client, err := startSFTP(ssh.NewClient(conn, channels, requests))
	if err != nil {
		return nil, fmt.Errorf("starting SFTP: %w", err)
	}
	root, err := findRoot(client, cmp.Or(s.config.Root, "."))
	if err != nil {
		// Not wrapped, or logic would take it for the absence of the file that it asked for.
		return nil, fmt.Errorf("the connection's root %q cannot be opened: %s", s.config.Root, tree.Cause(err).Error())
	}
	return &session{client, socket, root}, nil
}

func startSFTP(conn *ssh.Client) (*sftp.Client, error) {
	channel, requests, err := conn.OpenChannel("session", nil)
	if err != nil {
		return nil, err
	}
	go ssh.DiscardRequests(requests)
	if ok, err := channel.SendRequest("subsystem", true, ssh.Marshal(struct{ Name string }{"sftp"})); !ok {
		return nil, cmp.Or(err, errors.New("the server does not offer it"))
	}
	// Writes that overtake each other could leave holes, but only in a partial file that is then dropped.
	return sftp.NewClientPipe(channel, sender{channel}, sftp.UseConcurrentWrites(true), sftp.UseFstat(true))
}

// A sender reports any failure as a lost connection. A closed channel gives io.EOF, which pkg/sftp
// would take for the end of the file or the listing, and so return half of it.
type sender struct{ io.WriteCloser }

func (s sender) Write(data []byte) (int, error) {
	n, err := s.WriteCloser.Write(data)
	if err != nil {
		return n, sftp.ErrSSHFxConnectionLost
	}
	return n, nil
}

func findRoot(client *sftp.Client, given string) (string, error) {
	root, err := client.RealPath(given)
	if err != nil {
		return "", err
	}
	info, err := client.Stat(root)
	if err == nil && !info.IsDir() {
		err = errors.New("it is not a directory")
	}
	return root, err
}

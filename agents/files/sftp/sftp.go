// Package sftp keeps the FileStorageAgent's files on an SFTP server.
package sftp

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"github.com/loc-host/loc-host/agents/files"
	"github.com/loc-host/loc-host/agents/files/internal/tree"
	"github.com/loc-host/loc-host/internal/netpool"
)

// A Config describes a server.
type Config struct {
	// Address is a host and a port.
	Address string
	// Root is a directory that exists. Unless it starts with a slash, it is in the user's home.
	Root string
	// SSH has the user, the ways to log in, and the HostKeyCallback, which is required. Its Timeout,
	// 10 s if zero, bounds all of connecting.
	SSH ssh.ClientConfig
	// Pool is the most connections at once, 4 if zero.
	Pool int
}

// A Store is a [files.Store] with a pool of connections.
type Store struct {
	files.Store
	config    Config
	pool      *netpool.Pool[*session]
	leftovers leftovers
	// calls is read-locked by each call, as one that is ending may yet leave a partial file.
	calls sync.RWMutex
	// hostKeyTypes are those that last led to a key that was accepted.
	hostKeyTypes atomic.Pointer[[]string]
}

// New makes a store, which connects when it is used.
func New(config Config) *Store {
	s := &Store{config: config}
	s.Store, s.pool = tree.Store(s.lend), netpool.New(config.Pool, s.connect)
	s.leftovers.pool = s.pool
	return s
}

// Close waits for the calls that are running, and closes the connections.
func (s *Store) Close() error {
	s.calls.Lock()
	defer s.calls.Unlock()
	s.leftovers.tidying.Wait()
	s.pool.Close()
	return nil
}

func (s *Store) lend(ctx context.Context, use func(tree.FS) error) error {
	s.calls.RLock()
	defer s.calls.RUnlock()
	return s.pool.Do(ctx, func(session *session) error {
		s.leftovers.resume()
		root := &remote{session: session, leftovers: &s.leftovers}
		err := tree.Cause(use(root))
		if !isLost(err) {
			return err
		}
		lost := &netpool.Lost{Err: errors.New("the server hung up"), InDoubt: root.committed}
		if lost.InDoubt {
			lost.Outcome = "; the change may or may not have been made"
		}
		return lost
	})
}

func isLost(err error) bool { return errors.Is(err, sftp.ErrSSHFxConnectionLost) }

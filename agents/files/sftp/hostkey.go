package sftp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/loc-host/loc-host/internal/netpool"
)

// searchPause is how long a search for a trusted host key that found none is not repeated.
const searchPause = time.Minute

// HostKeyTypes gives the types of host key in the order in which they are asked for. It is
// OpenSSH's, so the first that a server has is the one that its users most likely know.
func HostKeyTypes() []string {
	return []string{ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521, ssh.KeyAlgoRSA}
}

// A refusedKey is a host key that the HostKeyCallback did not accept.
type refusedKey struct {
	key ssh.PublicKey
	err error
}

func (r *refusedKey) Error() string {
	return fmt.Sprintf("the server's host key (%s %s) is not trusted: %v", r.key.Type(), ssh.FingerprintSHA256(r.key), r.err)
}

// hostKeys is what a store has learnt of its server's keys.
type hostKeys struct {
	// accepted is the type of the last key that was trusted.
	accepted string
	// failedAt is when a search last found none.
	failedAt time.Time
}

// connect asks for the type of host key that is most likely to be trusted. A server shows one key
// per connection, and blocks clients that often hang up before they log in. So other types are
// tried only if the Config allows for them, by one caller at a time, and not again and again.
func (s *Store) connect(ctx context.Context) (*session, error) {
	if types := s.keyTypes(); len(types) == 1 {
		return s.connectWith(ctx, types)
	}
	if known := s.hostKeys.Load(); known.accepted != "" {
		session, err := s.connectWith(ctx, []string{known.accepted})
		if _, refused := errors.AsType[*refusedKey](err); !refused {
			return session, err
		}
		s.hostKeys.CompareAndSwap(known, &hostKeys{})
	}

	// The wait counts as connecting. If it uses up the time, the search fails at once and says so.
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(s.config.SSH.Timeout, netpool.DefaultTimeout))
	defer cancel()
	if err := s.searching.Acquire(ctx, 1); err == nil {
		defer s.searching.Release(1)
	}
	return s.search(ctx)
}

// search goes through the types of key that may be trusted. Its error is about the first key shown.
func (s *Store) search(ctx context.Context) (*session, error) {
	known := s.hostKeys.Load()
	types := s.keyTypes()
	if known.accepted != "" {
		types = []string{known.accepted} // another caller has just found it
	}
	var first error
	for {
		session, err := s.connectWith(ctx, types)
		refused, ok := errors.AsType[*refusedKey](err)
		if !ok {
			return session, err
		}
		if time.Since(known.failedAt) < searchPause {
			return nil, err
		}
		first = cmp.Or(first, err)
		// The server has none of the types before the one that it chose.
		shown := slices.Index(types, refused.key.Type())
		if shown < 0 || shown == len(types)-1 {
			s.hostKeys.Store(&hostKeys{failedAt: time.Now()})
			return nil, first
		}
		types = types[shown+1:]
	}
}

// keyTypes gives the types of key that the HostKeyCallback may accept, the likeliest first.
func (s *Store) keyTypes() []string {
	if len(s.config.HostKeyTypes) > 0 {
		return s.config.HostKeyTypes
	}
	var types []string
	for _, algorithm := range s.hostKeyAlgorithms(HostKeyTypes()) {
		if !slices.Contains(types, keyTypeOf(algorithm)) {
			types = append(types, keyTypeOf(algorithm))
		}
	}
	return types
}

// hostKeyAlgorithms puts the algorithms for these types of key first. The others follow, so that
// a server with none of the types shows a key that the error can name.
func (s *Store) hostKeyAlgorithms(types []string) []string {
	algorithms := slices.Clone(s.config.SSH.HostKeyAlgorithms)
	if len(algorithms) == 0 {
		algorithms = slices.Concat(ssh.SupportedAlgorithms().HostKeys, []string{ssh.KeyAlgoRSA})
	}
	order := slices.Concat(types, HostKeyTypes())
	rank := func(algorithm string) int {
		if i := slices.Index(order, keyTypeOf(algorithm)); i >= 0 {
			return i
		}
		return len(order)
	}
	slices.SortStableFunc(algorithms, func(a, b string) int { return rank(a) - rank(b) })
	return algorithms
}

// keyTypeOf gives the type of key that an algorithm uses. Only RSA has several algorithms.
var keyTypeOf = strings.NewReplacer(ssh.KeyAlgoRSASHA256, ssh.KeyAlgoRSA, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSA).Replace

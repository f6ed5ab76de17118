package connect

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/loc-host/loc-host/agents/files/sftp"
)

func openSFTP(s Settings) (any, func() error, error) {
	a, err := parseKnown(s, "hostKey", "knownHosts", "key")
	if err != nil {
		return nil, nil, err
	}
	server, badServer := a.server("22")
	auth, badAuth := sshAuth(s, a)
	check, badCheck := hostKeyCheck(s, a)
	if err := cmp.Or(badServer, badAuth, badCheck); err != nil {
		return nil, nil, err
	}
	store := sftp.New(sftp.Config{
		Address: server, Root: sftpRoot(s, a), Pool: s.Pool,
		SSH: ssh.ClientConfig{User: a.user, Auth: auth, HostKeyCallback: check, Timeout: connectTimeout},
	})
	return store, store.Close, nil
}

// sftpRoot reads a path as curl does: it is absolute, unless it starts with /~. No path is the home.
func sftpRoot(s Settings, a address) string {
	if a.name == "~" || strings.HasPrefix(a.name, "~/") {
		return "." + a.name[1:]
	}
	if start, _, _ := strings.Cut(s.URL, "?"); a.name == "" && !strings.HasSuffix(start, "/") {
		return "."
	}
	return "/" + a.name
}

func sshAuth(s Settings, a address) (methods []ssh.AuthMethod, err error) {
	if a.user == "" || a.password == "" && !a.options.Has("key") {
		return nil, errors.New("an SFTP connection needs a user, and a password or the option key")
	}
	if a.options.Has("key") {
		key, locked, err := privateKey(s, a)
		if methods = append(methods, ssh.PublicKeys(key)); locked || a.password == "" || err != nil {
			return methods, err
		}
	}
	// Servers that go through PAM ask for the password as a question.
	answer := func(_, _ string, questions []string, _ []bool) ([]string, error) {
		return slices.Repeat([]string{a.password}, len(questions)), nil
	}
	return append(methods, ssh.Password(a.password), ssh.KeyboardInteractive(answer)), nil
}

// privateKey unlocks a key with the password, which is then not for the server to see.
func privateKey(s Settings, a address) (key ssh.Signer, locked bool, err error) {
	text, err := s.readOption(a, "key")
	if err != nil {
		return nil, false, err
	}
	key, err = ssh.ParsePrivateKey(text)
	if _, locked = errors.AsType[*ssh.PassphraseMissingError](err); locked {
		if a.password == "" {
			return nil, true, errors.New("the file of the option key has a passphrase: give it as the password")
		}
		key, err = ssh.ParsePrivateKeyWithPassphrase(text, []byte(a.password))
	}
	if err != nil {
		return nil, locked, fmt.Errorf("the file of the option key must be a private key, in OpenSSH's format or PEM: %w", err)
	}
	return key, locked, nil
}

// hostKeyCheck with neither option refuses every key, in an error that shows the server's.
func hostKeyCheck(s Settings, a address) (ssh.HostKeyCallback, error) {
	fingerprints := a.options["hostKey"]
	if a.options.Has("knownHosts") {
		if fingerprints != nil {
			return nil, errors.New("give the option hostKey or knownHosts, not both")
		}
		return knownHosts(s.path(a.options.Get("knownHosts")))
	}
	if slices.ContainsFunc(fingerprints, func(given string) bool { return !strings.HasPrefix(given, "SHA256:") }) {
		return nil, errors.New("the option hostKey must be a fingerprint that starts with SHA256:, as ssh-keygen -l prints it")
	}
	return func(_ string, _ net.Addr, key ssh.PublicKey) error {
		if fingerprints == nil {
			return errors.New("if its owner confirms that fingerprint, add it to the URL as the option hostKey")
		} else if !slices.ContainsFunc(fingerprints, func(given string) bool { return strings.TrimRight(given, "=") == ssh.FingerprintSHA256(key) }) {
			return errors.New("it is not the URL's hostKey, so the key has changed or this is another server")
		}
		return nil
	}, nil
}

func knownHosts(file string) (ssh.HostKeyCallback, error) {
	check, err := knownhosts.New(file)
	if err != nil {
		return nil, fmt.Errorf("the option knownHosts: %w", err)
	}
	return func(host string, address net.Addr, key ssh.PublicKey) error {
		err := check(host, address, key)
		if unknown, ok := errors.AsType[*knownhosts.KeyError](err); ok && len(unknown.Want) == 0 {
			return fmt.Errorf("%s has no line for %s", file, knownhosts.Normalize(host))
		} else if ok {
			return fmt.Errorf("%s:%d has another, so the key has changed or this is another server", file, unknown.Want[0].Line)
		}
		return err
	}, nil
}

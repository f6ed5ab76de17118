package connect

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/loc-host/loc-host/internal/suggest"
	"github.com/loc-host/loc-host/internal/textfile"
)

// parseKnown is [parseAddress] for a scheme whose options are all ours. Its name is unescaped.
func parseKnown(s Settings, options ...string) (address, error) {
	a, err := parseAddress(s)
	if err != nil {
		return a, err
	}
	if a.name, err = url.PathUnescape(a.name); err != nil {
		return a, errors.New("in the URL's path, write % as %25")
	}
	for _, given := range slices.Sorted(maps.Keys(a.options)) {
		if !slices.Contains(options, given) {
			return a, unknownOption(s, given, options)
		}
		values := slices.Compact(slices.Clone(a.options[given]))
		if len(values) > 1 && given != "hostKey" {
			return a, fmt.Errorf("the URL has the option %s more than once, with different values", given)
		}
	}
	return a, nil
}

// unknownOption does not quote a name that comes after a secret, as it may be the secret's end.
func unknownOption(s Settings, name string, options []string) error {
	before, _, _ := strings.Cut(s.URL, "&"+name+"=")
	if strings.Contains(before, "password=") || strings.Contains(before, "sessionToken=") {
		return fmt.Errorf("the URL has an unknown option (there are %s): in a secret, write & as %%26", suggest.List(options))
	}
	return fmt.Errorf("the URL has the unknown option %q%s", name, suggest.Instead(name, options))
}

// server gives the one host and its port. The error does not quote them: without its @, that is the password.
func (a address) server(defaultPort string) (string, error) {
	u, err := url.Parse("//" + a.hosts)
	if err != nil || u.Hostname() == "" || u.Host != a.hosts {
		return "", errors.New("the URL needs a host after the //, as host or host:port")
	}
	port := cmp.Or(u.Port(), defaultPort)
	if !isPort(port) {
		return "", errors.New("the URL's port must be at most 65535")
	}
	return net.JoinHostPort(u.Hostname(), port), nil
}

func isPort(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}

// path gives a path of the settings as the system takes it.
func (s Settings) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Dir, name)
}

// readOption reads the text file that an option names. The error does not quote the name, in case
// it is the secret that should be in the file.
func (s Settings) readOption(a address, option string) ([]byte, error) {
	data, err := os.ReadFile(s.path(a.options.Get(option)))
	if err != nil {
		return nil, fmt.Errorf("the option %s must name a file, relative to %s: %w", option, s.Dir, errors.Unwrap(err))
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("the file of the option %s: %w", option, err)
	}
	return []byte(text), nil
}

// tlsConfig trusts the authorities in the file of the option ca, or else the system's.
func (s Settings) tlsConfig(a address) (*tls.Config, error) {
	if !a.options.Has("ca") {
		return &tls.Config{}, nil
	}
	certificates, err := s.readOption(a, "ca")
	config := &tls.Config{RootCAs: x509.NewCertPool()}
	if err == nil && !config.RootCAs.AppendCertsFromPEM(certificates) {
		err = errors.New("the file of the option ca has no certificate in PEM")
	}
	return config, err
}

package connect

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
)

// An address is a server's URL with the password apart, so that no driver's parser can quote it.
type address struct {
	user, password string
	// hosts and name are still escaped.
	hosts, name string
	options     url.Values
}

var errEscaping = errors.New("the URL is not valid: in a user, password or option, write @ / ? # % & as " +
	"%40 %2F %3F %23 %25 %26, or give the password on its own, as {url: …, password: …}")

// parseAddress does not use url.Parse, which refuses some lists of hosts, quotes its input in errors,
// and takes the start of a password with a slash in it for the host.
func parseAddress(s Settings) (address, error) {
	_, rest, _ := strings.Cut(s.URL, "://")
	credentials := ""
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		credentials, rest = rest[:at], rest[at+1:]
	}
	if strings.ContainsAny(credentials, "/?") {
		// The @ may as well be part of an option.
		return address{}, errEscaping
	}
	rest, query, _ := strings.Cut(rest, "?")
	hosts, name, _ := strings.Cut(rest, "/")
	user, password, _ := strings.Cut(credentials, ":")
	user, badUser := url.PathUnescape(user)
	password, badPassword := url.PathUnescape(password)
	options, badOptions := parseOptions(query)
	if cmp.Or(badUser, badPassword, badOptions) != nil {
		return address{}, errEscaping
	}
	a := address{
		user:     cmp.Or(s.User, options.Get("user"), user),
		password: cmp.Or(s.Password, options.Get("password"), password),
		hosts:    hosts, name: name, options: options,
	}
	options.Del("user")
	options.Del("password")
	return a, nil
}

// parseOptions keeps a + as it is, and refuses a key with no value, which may be the end of a password.
func parseOptions(query string) (url.Values, error) {
	for option := range strings.SplitSeq(query, "&") {
		if option != "" && !strings.Contains(option, "=") {
			return nil, errEscaping
		}
	}
	return url.ParseQuery(strings.ReplaceAll(query, "+", "%2B"))
}

// Package serverurl takes a server's URL apart, so that no driver's parser sees the password and
// quotes it in an error.
package serverurl

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
)

// An Address is the parts of a URL after its scheme.
type Address struct {
	User, Password string
	// Hosts and Name are still escaped.
	Hosts, Name string
	// Options have neither "user" nor "password".
	Options url.Values
}

var errEscaping = errors.New("the URL is not valid: in a user, password or option, write @ / ? # % & as " +
	"%40 %2F %3F %23 %25 %26, or give the password on its own, as {url: …, password: …}")

// Parse reads a URL. A user or password that is not empty replaces the URL's own.
//
// It does not use url.Parse, which refuses some lists of hosts, quotes its input in errors, and takes
// the start of a password with a slash in it for the host.
func Parse(text, user, password string) (Address, error) {
	_, rest, _ := strings.Cut(text, "://")
	credentials := ""
	at := strings.LastIndexByte(rest, '@')
	if at >= 0 {
		credentials = rest[:at]
		rest = rest[at+1:]
	}
	if strings.ContainsAny(credentials, "/?") {
		// The @ may as well be part of an option.
		return Address{}, errEscaping
	}
	rest, query, _ := strings.Cut(rest, "?")
	hosts, name, _ := strings.Cut(rest, "/")
	ownUser, ownPassword, _ := strings.Cut(credentials, ":")
	ownUser, badUser := url.PathUnescape(ownUser)
	ownPassword, badPassword := url.PathUnescape(ownPassword)
	options, badOptions := parseOptions(query)
	if cmp.Or(badUser, badPassword, badOptions) != nil {
		return Address{}, errEscaping
	}
	a := Address{
		User:     cmp.Or(user, options.Get("user"), ownUser),
		Password: cmp.Or(password, options.Get("password"), ownPassword),
		Hosts:    hosts,
		Name:     name,
		Options:  options,
	}
	options.Del("user")
	options.Del("password")
	return a, nil
}

// FollowsSecret reports whether an option comes after one that holds a secret. If its name is unknown,
// it may be the end of a secret with an & in it, and must not be quoted.
func FollowsSecret(text, option string) bool {
	before, _, _ := strings.Cut(text, "&"+option+"=")
	return strings.Contains(before, "password=") || strings.Contains(before, "sessionToken=")
}

// parseOptions keeps + and ; as they are, and refuses a key with no value, which may be the end of a password.
func parseOptions(query string) (url.Values, error) {
	for option := range strings.SplitSeq(query, "&") {
		if option != "" && !strings.Contains(option, "=") {
			return nil, errEscaping
		}
	}
	return url.ParseQuery(strings.NewReplacer("+", "%2B", ";", "%3B").Replace(query))
}

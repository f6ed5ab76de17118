package http

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

const (
	maxRedirects = 20 // as in the Fetch standard
	// maxDrained is how much of a redirect's body is worth reading to keep its connection.
	maxDrained = 2 << 10
)

var (
	// bodyHeaders go when a redirect drops the body.
	bodyHeaders = []string{"Content-Encoding", "Content-Language", "Content-Location", "Content-Type"}
	// credentialHeaders go when a redirect leads to another origin.
	credentialHeaders = []string{"Authorization", "Proxy-Authorization", "Cookie"}
)

// isRedirect tells whether a response is to be followed or refused, rather than given to logic.
func (e *exchange) isRedirect(response *http.Response) bool {
	switch response.StatusCode {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return e.redirect == "error" || e.redirect != "manual" && response.Header.Get("Location") != ""
	}
	return false
}

// follow gives the request that a redirect asks for, by the Fetch standard's "HTTP-redirect fetch".
func (e *exchange) follow(last hop, response *http.Response) (hop, error) {
	if e.redirect == "error" {
		return hop{}, errors.New(`the answer is a redirect, and redirect is "error"`)
	}
	if last.redirects == maxRedirects {
		return hop{}, fmt.Errorf("it was redirected more than %d times", maxRedirects)
	}
	target, err := parseLocation(last.url, response.Header.Get("Location"))
	if err != nil {
		return hop{}, err
	}

	next := last
	next.url = target
	next.header = last.header.Clone()
	next.redirects++
	next.outside = last.outside || !e.service.contains(target)
	if becomesGet(last, response.StatusCode) {
		next.method = http.MethodGet
		next.body = nil
		deleteHeaders(next.header, bodyHeaders)
	}
	if originOf(target) != originOf(last.url) {
		deleteHeaders(next.header, credentialHeaders)
	}
	return next, nil
}

func becomesGet(last hop, status int) bool {
	switch status {
	case http.StatusMovedPermanently, http.StatusFound:
		return last.method == http.MethodPost
	case http.StatusSeeOther:
		return !last.isRead()
	}
	return false
}

func deleteHeaders(header http.Header, names []string) {
	for _, name := range names {
		header.Del(name)
	}
}

// parseLocation does not quote the header in its error, since servers repeat the connection's query in it.
func parseLocation(base *url.URL, location string) (*url.URL, error) {
	standard, err := whatwg.ParseRef(base.String(), escapeNonASCII(location))
	if err != nil || standard.Scheme() != "http" && standard.Scheme() != "https" {
		return nil, errors.New("the redirect's Location is not a valid http or https URL")
	}
	// net/url takes a bare % in a query, but not before it.
	start, query, hasQuery := strings.Cut(standard.Href(true), "?")
	href := percentSign.ReplaceAllStringFunc(start, func(match string) string {
		if match == "%" {
			return "%25"
		}
		return match
	})
	if hasQuery {
		href += "?" + query
	}
	return parseURL(href)
}

// percentSign matches an escape, or else a bare %.
var percentSign = regexp.MustCompile(`%([0-9A-Fa-f]{2})?`)

// escapeNonASCII keeps a header's bytes, which the URL parser would replace unless they are UTF-8.
func escapeNonASCII(text string) string {
	var escaped strings.Builder
	for _, b := range []byte(text) {
		if b < 0x80 {
			escaped.WriteByte(b)
		} else {
			fmt.Fprintf(&escaped, "%%%02X", b)
		}
	}
	return escaped.String()
}

// drain reads a short body that nobody needs, so that its connection can be used again.
func drain(response *http.Response) {
	if response.ContentLength <= maxDrained {
		_, _ = io.CopyN(io.Discard, response.Body, maxDrained)
	}
}

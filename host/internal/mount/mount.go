// Package mount tells where in a Go program's own server a handler of the host's has been put.
package mount

import (
	"net"
	"net/http"
	"net/url"
	"strings"
)

// Prefix gives what [http.StripPrefix] has taken off a request's path, so that links can have it again.
func Prefix(r *http.Request) string {
	original, err := url.ParseRequestURI(r.RequestURI)
	if err != nil {
		return ""
	}
	prefix, stripped := strings.CutSuffix(original.EscapedPath(), r.URL.EscapedPath())
	if !stripped || strings.HasPrefix(prefix, "//") { // that would make a link lead to another host
		return ""
	}
	return prefix
}

// IsLoopback tells whether an address is a TCP one that only this machine can reach.
func IsLoopback(address any) bool {
	tcp, ok := address.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}

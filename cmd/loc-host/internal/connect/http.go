package connect

import (
	"cmp"
	"net"
	"net/http"
	"strings"
	"time"

	httpagent "github.com/loc-host/loc-host/agents/http"
)

const (
	// defaultHTTPPool lets a server's thousand waiting tasks wait on one service.
	defaultHTTPPool = 1024
	// httpIdleTime is shorter than the 5 s after which Node.js and Apache hang up. A POST that is sent
	// just as they do cannot be sent again.
	httpIdleTime = 4 * time.Second
)

func openHTTP(s Settings) (any, func() error, error) {
	size := cmp.Or(s.Pool, defaultHTTPPool)
	transport := &http.Transport{
		Proxy:       http.ProxyFromEnvironment,
		DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext, TLSHandshakeTimeout: connectTimeout,
		MaxConnsPerHost: size, MaxIdleConnsPerHost: size, IdleConnTimeout: httpIdleTime, ForceAttemptHTTP2: true,
	}
	header := http.Header{"User-Agent": {"loc-host"}}
	for name, value := range s.Headers {
		header.Set(name, strings.TrimSpace(value))
	}
	connection := httpagent.Connection{URL: s.URL, Header: header, User: s.User, Password: s.Password, Transport: transport}
	return connection, func() error { transport.CloseIdleConnections(); return nil }, nil
}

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
	// httpQuietTime is when a silent HTTP/2 connection is pinged. All tasks share that one, so if it died
	// unnoticed, each would wait on it until the system gives up, a quarter of an hour later.
	httpQuietTime = 10 * time.Second
)

func openHTTP(s Settings) (any, func() error, error) {
	transport := newTransport(cmp.Or(s.Pool, defaultHTTPPool), connectTimeout, httpIdleTime)
	transport.ForceAttemptHTTP2, transport.HTTP2 = true, &http.HTTP2Config{SendPingTimeout: httpQuietTime}
	header := http.Header{"User-Agent": {"loc-host"}, "Accept": {"*/*"}}
	for name, value := range s.Headers {
		header.Set(name, strings.TrimSpace(value))
	}
	connection := httpagent.Connection{URL: s.URL, Header: header, User: s.User, Password: s.Password, Transport: transport}
	return connection, func() error { transport.CloseIdleConnections(); return nil }, nil
}

func newTransport(pool int, connecting, idle time.Duration) *http.Transport {
	return &http.Transport{
		Proxy:       http.ProxyFromEnvironment,
		DialContext: (&net.Dialer{Timeout: connecting}).DialContext, TLSHandshakeTimeout: connecting,
		MaxConnsPerHost: pool, MaxIdleConnsPerHost: pool, IdleConnTimeout: idle,
	}
}

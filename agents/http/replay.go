package http

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
)

// A replayGuard keeps http.Transport from sending a write again that a server may have acted on.
//
// Left alone, the transport does so in two cases. On HTTP/1 it is when a connection that was used
// before breaks, if the method is OPTIONS or there is an Idempotency-Key. On HTTP/2 it is when the
// server resets the stream with PROTOCOL_ERROR, whatever the request.
type replayGuard struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	// connected is set once the request has a connection, and written once its headers are on one.
	connected, written atomic.Bool
}

var errBrokenOff = errors.New("the server broke off the request")

// guardAgainstReplay gives the request to send in place of a write whose headers are complete.
func guardAgainstReplay(request *http.Request) (*http.Request, *replayGuard) {
	g := &replayGuard{}
	g.ctx, g.cancel = context.WithCancelCause(request.Context())
	trace := &httptrace.ClientTrace{GotConn: g.gotConn, WroteHeaders: func() { g.written.Store(true) }}
	request = request.WithContext(httptrace.WithClientTrace(g.ctx, trace))

	// The transport cannot send a body twice that it cannot get again. The rest is for requests without one.
	request.GetBody = nil
	if request.Method == http.MethodOptions {
		request.Body = io.NopCloser(request.Body)
	}
	// It looks for these headers by their canonical names only.
	for _, name := range []string{"Idempotency-Key", "X-Idempotency-Key"} {
		if values, ok := request.Header[name]; ok {
			delete(request.Header, name)
			request.Header[strings.ToLower(name)] = values
		}
	}
	return request, g
}

// gotConn stops a second sending. HTTP/2 looks at the context between this call and writing the headers.
func (g *replayGuard) gotConn(httptrace.GotConnInfo) {
	g.connected.Store(true)
	if g.written.Load() {
		g.cancel(errBrokenOff)
	}
}

func (g *replayGuard) release() { g.cancel(nil) }

// wasTurnedAway tells whether a request that failed is safe to send again. Either its connection closed
// before it was written, or an HTTP/2 server has said that it did not process it (RFC 9113, section 8.7).
func (g *replayGuard) wasTurnedAway(err error) bool {
	if g.ctx.Err() != nil || !g.connected.Load() {
		return false
	}
	// net/http exports none of these errors.
	reason, wouldRetry := strings.CutPrefix(err.Error(), "http2: Transport: cannot retry err")
	if wouldRetry {
		return strings.Contains(reason, "REFUSED_STREAM") || strings.Contains(reason, "graceful shutdown GOAWAY")
	}
	return !g.written.Load()
}

// explain replaces the errors that come of the guard itself, which would say nothing to logic's author.
func (g *replayGuard) explain(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(context.Cause(g.ctx), errBrokenOff) || strings.Contains(err.Error(), "define Request.GetBody") {
		return errBrokenOff
	}
	return err
}

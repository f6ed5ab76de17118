package http

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/loc-host/loc-host/engine/agent"
)

const (
	maxRedirects = 20 // as in the Fetch standard
	maxTries     = 3
	firstPause   = 100 * time.Millisecond
)

// An exchange is one fetch, with its redirects and further tries.
type exchange struct {
	service   *service
	maxAnswer int64

	method, path string
	header       http.Header
	body         []byte
	redirect     string

	// connected is set once the request may have reached a server.
	connected atomic.Bool
}

func (e *exchange) isRead() bool { return e.method == http.MethodGet || e.method == http.MethodHead }

func (e *exchange) run(ctx context.Context) (agent.Fields, error) {
	target, err := e.service.resolve(e.path)
	if err != nil {
		return nil, err
	}
	if !e.isRead() {
		trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { e.connected.Store(true) }}
		return e.send(httptrace.WithClientTrace(ctx, trace), target)
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = firstPause
	return backoff.Retry(ctx, func() (agent.Fields, error) {
		answer, err := e.send(ctx, target)
		if err != nil && !isPassing(err) {
			err = backoff.Permanent(err)
		}
		return answer, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(maxTries))
}

func (e *exchange) send(ctx context.Context, target *url.URL) (agent.Fields, error) {
	request, err := http.NewRequestWithContext(ctx, e.method, target.String(), bytes.NewReader(e.body))
	if err != nil {
		return nil, err
	}
	request.Header = e.header
	preventReplay(request)
	response, err := (&http.Client{Transport: e.service, CheckRedirect: e.checkRedirect}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := readBody(response, e.maxAnswer)
	if err != nil {
		return nil, fmt.Errorf("reading the answer: %w", err)
	}
	return answerOf(response, body, e.service.query), nil
}

// preventReplay covers the two cases besides GET and HEAD in which http.Transport would send a request
// again that the server may have seen. It looks for these headers by their canonical names only.
func preventReplay(request *http.Request) {
	for canonical, name := range map[string]string{"Idempotency-Key": "idempotency-key", "X-Idempotency-Key": "x-idempotency-key"} {
		if values, ok := request.Header[canonical]; ok {
			delete(request.Header, canonical)
			request.Header[name] = values
		}
	}
	if request.Method == http.MethodOptions {
		request.Body, request.GetBody = io.NopCloser(request.Body), nil
	}
}

func (e *exchange) checkRedirect(next *http.Request, via []*http.Request) error {
	switch {
	case e.redirect == "manual":
		return http.ErrUseLastResponse
	case e.redirect == "error":
		return errors.New(`the answer is a redirect, and redirect is "error"`)
	case len(via) > maxRedirects:
		return fmt.Errorf("it was redirected more than %d times", maxRedirects)
	}
	// net/url would send a space in the query as it is, which servers refuse.
	if standard, err := parseURL(next.URL.String()); err == nil {
		next.URL = standard
	}
	e.withhold(next, via)
	return nil
}

// withhold takes from a redirect what its server must not learn.
func (e *exchange) withhold(next *http.Request, via []*http.Request) {
	if e.header["Referer"] == nil {
		next.Header.Del("Referer") // it would tell another site the connection's URL
	}
	// http.Client keeps these for another port, scheme or subdomain.
	for _, hop := range append(via, next) {
		if originOf(hop.URL) != e.service.origin {
			next.Header.Del("Authorization")
			next.Header.Del("Proxy-Authorization")
			next.Header.Del("Cookie")
		}
	}
}

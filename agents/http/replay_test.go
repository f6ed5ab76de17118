package http_test

import (
	"net/http"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http2"

	"github.com/loc-host/loc-host/internal/testkit/testserver"
)

// writes are the options of each kind of request that http.Transport treats differently.
var writes = []string{
	`{ method: "POST", body: "x" }`,
	`{ method: "POST" }`,
	`{ method: "DELETE" }`,
	`{ method: "DELETE", body: "x" }`,
	`{ method: "PUT" }`,
	`{ method: "PATCH" }`,
	`{ method: "OPTIONS" }`,
	`{ method: "PUT", body: "x", headers: { "idempotency-key": "1" } }`,
	`{ method: "POST", headers: { "x-idempotency-key": "1" } }`,
}

func TestAWriteIsSentOnceWhenAUsedConnectionBreaks(t *testing.T) {
	for _, header := range []string{"x-other", "idempotency-key", "X-Idempotency-Key"} {
		f := newFixture(t)
		f.connection.Header[header] = []string{"1"}
		var calls atomic.Int64
		f.HandleFunc("/v1/dies", func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get(header) != "1" {
				t.Errorf("the request lacks %s", header)
			}
			calls.Add(1)
			hangUp(w, "")
		})
		for _, init := range writes {
			f.gives(`return (await api.fetch("/")).status`, "200")
			calls.Store(0)
			f.fails(`api.fetch("dies", `+init+`)`, `"inDoubt":true`, "may have acted")
			if calls.Load() != 1 {
				t.Errorf("with %s, %s was sent %d times", header, init, calls.Load())
			}
		}
	}
}

// failingOnce connects the fixture to an HTTP/2 server that fails the request which makes its count 1.
func (f *fixture) failingOnce(fail func(frames *http2.Framer, stream uint32) error) *atomic.Int64 {
	var calls atomic.Int64
	server := testserver.HTTP2(f, func(frames *http2.Framer, stream uint32) bool {
		return calls.Add(1) == 1 && fail(frames, stream) == nil
	})
	f.connection.URL = server.URL
	f.connection.Transport = server.Client().Transport
	return &calls
}

func TestAWriteIsSentOnceAfterAProtocolError(t *testing.T) {
	f := newFixture(t)
	calls := f.failingOnce(func(frames *http2.Framer, stream uint32) error {
		return frames.WriteRSTStream(stream, http2.ErrCodeProtocol)
	})
	for _, init := range writes {
		calls.Store(0)
		f.fails(`api.fetch("/", `+init+`)`, `"inDoubt":true`, `"code":"ECONNRESET"`, "broke off")
		f.gives(`return (await api.fetch("/")).status`, "204")
		if calls.Load() != 2 {
			t.Errorf("%s was sent %d times", init, calls.Load()-1)
		}
	}
	calls.Store(0)
	f.gives(`return (await api.fetch("/")).status`, "204")
}

// This fails if net/http changes the words by which these two cases are known.
func TestAWriteThatWasNotProcessedIsSentAgain(t *testing.T) {
	for _, turnAway := range []func(*http2.Framer, uint32) error{
		func(frames *http2.Framer, stream uint32) error {
			return frames.WriteRSTStream(stream, http2.ErrCodeRefusedStream)
		},
		func(frames *http2.Framer, _ uint32) error { return frames.WriteGoAway(0, http2.ErrCodeNo, nil) },
	} {
		f := newFixture(t)
		calls := f.failingOnce(turnAway)
		f.gives(`return (await api.fetch("/", { method: "POST", body: "x" })).status`, "204")
		if calls.Load() != 2 {
			t.Errorf("it was sent %d times", calls.Load())
		}
	}
}

func TestAnEmptyPostHasALength(t *testing.T) {
	newFixture(t).gives(`return (await sent("/", { method: "POST" })).headers["content-length"]`, `"0"`)
}

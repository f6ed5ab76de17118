//go:build linux

package main

import (
	"compress/gzip"
	"compress/zlib"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/andybalholm/brotli"
	"golang.org/x/net/http2"

	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testserver"
)

func TestRatesExample(t *testing.T) {
	s := newSite(t, nil)
	must.Succeed(t, os.CopyFS(s.dir, os.DirFS(filepath.Join(repository, "examples/rates"))))
	s.serve("")
	s.write(".env", "BANK_URL="+s.routes)
	s.want(s.run("run", "convert", "--data", `{"cents": 1000, "currencies": ["GBP", "USD"]}`), 0, `{"GBP":850,"USD":1100}`)
	s.want(s.run("run", "convert", "--data", `{"currencies": ["XYZ"]}`), 1, "the bank answered 404 for XYZ")
}

func TestHTTPConnectionsFromSettings(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		fmt.Fprint(w, r.URL.Path, " ", r.Header.Get("X-Token"), " ", user, ":", password)
	}))
	t.Cleanup(service.Close)
	s := newSite(t, map[string]string{
		".env": "TOKEN=t0ken",
		"loc.yaml": `connections:
  api: { url: "` + service.URL + `/v1", user: app, password: "p@ss/word", headers: { x-token: "${TOKEN}" } }
  unset: { url: "` + service.URL + `", headers: { x-token: "${NO_SUCH_TOKEN}" } }
  patient: { url: "` + service.URL + `", reconnect: 5s }
  shop: "sqlite::memory:"
`,
		"1.js": `import { HttpAgent, LogicVariable, ResultAgent } from "@fstnetwork/loc-logic-sdk";
export async function run() { ResultAgent.finalize(await (await (await HttpAgent.acquire(LogicVariable.get("N"))).fetch("a")).text()); }`,
	})
	s.want(s.run("run", ".", "--var", "N=api"), 0, `"/v1/a t0ken app:p@ss/word"`)
	for name, want := range map[string]string{
		"unset":   "${NO_SUCH_TOKEN} is not set",
		"patient": "only a database connection takes reconnect",
		"shop":    "it is DatabaseAgent's to acquire",
	} {
		s.want(s.run("run", ".", "--var", "N="+name), 1, want)
	}
}

// fetching gives the files of a workspace whose result is that of the expression, in which api is a client.
func fetching(connection, expression string) map[string]string {
	return map[string]string{
		"loc.yaml": "connections:\n  api: " + connection,
		"1.js": `import { HttpAgent, ResultAgent } from "@fstnetwork/loc-logic-sdk";
export async function run() {
  const api = await HttpAgent.acquire("api");
  ResultAgent.finalize(` + expression + `);
}`,
	}
}

func TestARedirectedPutWithACompressedAnswer(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/old" {
			w.Header().Set("Location", "/100%")
			w.WriteHeader(http.StatusMovedPermanently)
			return
		}
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Encoding", "deflate, gzip, gzip, br")
		outer := brotli.NewWriter(w)
		third := gzip.NewWriter(outer)
		second := gzip.NewWriter(third)
		inner := zlib.NewWriter(second)
		fmt.Fprintf(inner, "%s %s %s", r.Method, r.URL.Path, body)
		for _, layer := range []io.Closer{inner, second, third, outer} {
			_ = layer.Close()
		}
	}))
	t.Cleanup(service.Close)
	s := newSite(t, fetching(service.URL, `await (await api.fetch("old", { method: "PUT", body: "x" })).text()`))
	s.want(s.run("run", "."), 0, `"PUT /100% x"`)
}

func TestAPostWithTheConnectionsIdempotencyKeyIsSentOnce(t *testing.T) {
	var posts atomic.Int64
	service := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			posts.Add(1)
			panic(http.ErrAbortHandler)
		}
	}))
	t.Cleanup(service.Close)
	s := newSite(t, fetching(`{ url: "`+service.URL+`", headers: { Idempotency-Key: k } }`,
		`[(await api.fetch("")).status, await api.fetch("", { method: "POST", body: "x" }).catch((e) => e.inDoubt)]`))
	s.want(s.run("run", "."), 0, `[200,true]`)
	if posts.Load() != 1 {
		t.Errorf("it was sent %d times", posts.Load())
	}
}

func TestAPostThatMeetsAProtocolErrorIsSentOnce(t *testing.T) {
	var posts atomic.Int64
	service := testserver.HTTP2(t, func(frames *http2.Framer, stream uint32) bool {
		posts.Add(1)
		return frames.WriteRSTStream(stream, http2.ErrCodeProtocol) == nil
	})
	s := newSite(t, fetching(service.URL, `[
    await api.fetch("", { method: "POST", body: "x" }).catch((e) => e.inDoubt),
    await api.fetch("", { method: "POST" }).catch((e) => e.inDoubt),
  ]`))
	s.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: service.Certificate().Raw})))
	command := exec.Command("loc-host", "run", ".")
	command.Dir = s.dir
	command.Env = append(command.Environ(), "SSL_CERT_FILE=ca.pem")
	output, err := command.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "[true,true]") || posts.Load() != 2 {
		t.Errorf("two requests were sent %d times: %v\n%s", posts.Load(), err, output)
	}
}

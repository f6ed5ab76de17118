//go:build linux

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/must"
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

package http_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	httpagent "github.com/loc-host/loc-host/agents/http"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/testkit/testlogic"
)

// A fixture is logic whose client api is /v1 on a server, with three secrets.
type fixture struct {
	testlogic.Logic
	*http.ServeMux
	server     *httptest.Server
	connection httpagent.Connection
}

func newFixture(t testing.TB) *fixture {
	f := &fixture{Logic: testlogic.Logic{TB: t, Secrets: []string{"secret-"}}, ServeMux: http.NewServeMux()}
	f.Prelude = `const api = await sdk.HttpAgent.acquire("api"), sent = async (...args) => (await api.fetch(...args)).json();`
	f.Agent = httpagent.New(agent.Connections[httpagent.Connection]{"api": func() (httpagent.Connection, error) { return f.connection, nil }})
	f.server = serve(t, f.ServeMux)
	f.HandleFunc("/", echo)
	f.connection = httpagent.Connection{
		URL: f.server.URL + "/v1?key=secret-1", Header: http.Header{"x-token": {"secret-2"}}, User: "app", Password: "secret-3",
		Transport: f.server.Client().Transport,
	}
	return f
}

func serve(t testing.TB, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	headers := map[string]string{}
	for name, values := range r.Header {
		headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"method": r.Method, "uri": r.RequestURI, "headers": headers, "body": string(body)})
}

func (f *fixture) gives(body, want string) {
	f.Helper()
	f.Gives(strings.ReplaceAll(body, "ORIGIN", f.server.URL), strings.ReplaceAll(want, "ORIGIN", f.server.URL))
}

// fails checks an error of fetch, which must have an agent's fields.
func (f *fixture) fails(expression string, texts ...string) *engine.Task {
	f.Helper()
	return f.Fails("Promise.all(["+expression+"])", append(texts, `"agent":"http"`, `"connection":"api"`, `"operation":"fetch"`)...)
}

// hangUp closes a request's connection, after the start of an answer.
func hangUp(w http.ResponseWriter, start string) {
	conn, _, _ := http.NewResponseController(w).Hijack()
	_, _ = io.WriteString(conn, start)
	_ = conn.Close()
}

package http_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/loc-host/loc-host/agents"
	httpagent "github.com/loc-host/loc-host/agents/http"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
)

// A fixture is a host whose connection "api" is /v1 on a server, with three secrets.
type fixture struct {
	testing.TB
	*http.ServeMux
	server     *httptest.Server
	connection httpagent.Connection
	options    engine.Options
}

func newFixture(t testing.TB) *fixture {
	f := &fixture{TB: t, ServeMux: http.NewServeMux(), options: engine.Options{Timeout: time.Minute}}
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

// compile makes a logic whose result is what the body returns. The body's lines keep their numbers.
func (f *fixture) compile(body string) *engine.Process {
	f.Helper()
	source := `import { HttpAgent, ResultAgent } from "@fstnetwork/loc-logic-sdk"; ` +
		`export async function run() { ResultAgent.finalize(await test(await HttpAgent.acquire("api"))); } ` +
		`async function test(api) { const sent = async (...args) => (await api.fetch(...args)).json(); ` + body + "\n}"
	f.options.Agents = append(agents.Core(), httpagent.New(agent.Opened(map[string]httpagent.Connection{"api": f.connection})))
	process, err := engine.New(f.options).Compile(f.Context(), engine.Source{FS: fstest.MapFS{"1.js": {Data: []byte(source)}}})
	if err != nil {
		f.Fatal(err)
	}
	return process
}

func (f *fixture) run(process *engine.Process) *engine.Task {
	f.Helper()
	task, err := process.Run(f.Context(), engine.Input{})
	if err != nil {
		f.Fatal(err)
	}
	return task
}

func (f *fixture) gives(body, want string) {
	f.Helper()
	want = strings.ReplaceAll(want, "ORIGIN", f.server.URL)
	if task := f.run(f.compile(strings.ReplaceAll(body, "ORIGIN", f.server.URL))); string(task.Result) != want {
		f.Errorf("%s\ngives %s, want %s\n%v", body, task.Result, want, task.Error)
	}
}

// fails checks that the expression's error names the call and its line, has the texts, and has no secret.
func (f *fixture) fails(expression string, texts ...string) *engine.Task {
	f.Helper()
	task := f.run(f.compile("\nawait Promise.all([" + expression + "]);"))
	record, _ := json.Marshal(task)
	if task.Error == nil {
		f.Fatalf("%s did not fail", expression)
	}
	for _, text := range append(texts, `"agent":"http"`, `"connection":"api"`, `"operation":"fetch"`) {
		if !strings.Contains(string(record), text) && !strings.Contains(task.Error.Message, text) {
			f.Errorf("%s: the record lacks %s:\n%s", expression, text, record)
		}
	}
	if origin, _ := task.Error.Origin(); origin.Line != 2 || strings.Contains(string(record), "secret-") {
		f.Errorf("%s: want an error from line 2 with no secret:\n%s", expression, record)
	}
	return task
}

// hangUp closes a request's connection, after the start of an answer.
func hangUp(w http.ResponseWriter, start string) {
	conn, _, _ := http.NewResponseController(w).Hijack()
	_, _ = io.WriteString(conn, start)
	_ = conn.Close()
}

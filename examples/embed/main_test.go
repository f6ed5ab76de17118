package main

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/agents/mock"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/host"
)

func TestMain(m *testing.M) {
	host.SandboxMain()
	m.Run()
}

func open(t *testing.T) *host.Workspace {
	t.Chdir(t.TempDir()) // for the database and the state
	workspace, err := host.Open(host.Options{FS: logic, Dir: "logic", Agents: []agent.Agent{tokenAgent("key")}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = workspace.Close() })
	return workspace
}

func TestTheService(t *testing.T) {
	served, err := open(t).Serve(t.Context(), host.ServeOptions{})
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handlers(served))
	defer server.Close()

	for _, step := range []struct {
		method, path, body string
		status             int
		answer             string
	}{
		{"POST", "/members", `{"email": "a@example.com"}`, 201, `{"email":"a@example.com","token":"a58174f17d84bb276f38bdb6296c740d521221a465299af8b66b54e5cc8e18bf"}`},
		{"POST", "/members", `{"email": "a@example.com"}`, 409, `{"error":"already a member"}`},
		{"POST", "/members", `{"email": 7}`, 400, `{"error":"send {\"email\": …}"}`},
		{"GET", "/version", "", 200, "1.0"},
		{"GET", "/console/", "", 200, `href="/console/tasks?process=sign-up"`},
		{"GET", "/console/static/style.css", "", 200, "body"},
	} {
		request, _ := http.NewRequest(step.method, server.URL+step.path, strings.NewReader(step.body))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		answer, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != step.status || !strings.Contains(string(answer), step.answer) {
			t.Errorf("%s %s gave %d %s, want %d %s", step.path, step.body, response.StatusCode, answer, step.status, step.answer)
		}
	}
}

// The logic is tested by itself with mocks, which record the service's own agent and can make it fail.
func TestNobodyIsStoredWithoutAToken(t *testing.T) {
	process, err := open(t).Process(t.Context(), "sign-up")
	if err != nil {
		t.Fatal(err)
	}
	keyIsGone := errors.New("the key is gone")
	mocks, err := mock.New(t.Context(), mock.Options{
		Agents:    []agent.Agent{tokenAgent("key")},
		Databases: map[string]mock.Database{"app": {}},
		Failures:  []mock.Failure{{Agent: "TokenAgent", Err: keyIsGone}},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer mocks.Close()

	task, err := process.Run(t.Context(), engine.Input{Body: []byte(`{"email": "a@example.com"}`), Agents: mocks.Agents()})
	if err != nil {
		t.Fatal(err)
	}
	if !errors.Is(task.Error, keyIsGone) || task.HTTPStatusCode != 500 || len(mocks.Calls("DatabaseAgent")) > 0 {
		t.Errorf("the task gave %d with %v, after %v", task.HTTPStatusCode, task.Error, mocks.Calls("DatabaseAgent"))
	}
}

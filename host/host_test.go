package host_test

import (
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host"
	"github.com/loc-host/loc-host/internal/testkit/must"
)

func serve(t *testing.T, files fstest.MapFS) (*host.Workspace, *host.Server) {
	t.Parallel()
	workspace := must.Get(host.Open(host.Options{FS: files, State: t.TempDir()}))
	t.Cleanup(func() { must.Succeed(t, workspace.Close()) })
	return workspace, must.Get(workspace.Serve(t.Context(), host.ServeOptions{}))
}

func TestATaskFromGoIsInTheHistoryAndCanBeReplayed(t *testing.T) {
	workspace, server := serve(t, shop)
	failed := must.Get(server.Run(t.Context(), "double", []byte("-1")))

	var listed []string
	for task, err := range workspace.Tasks(t.Context(), host.TaskFilter{Status: engine.CompleteWithError}) {
		must.Succeed(t, err)
		listed = append(listed, task.TaskID)
	}
	if len(listed) != 1 || listed[0] != failed.TaskID {
		t.Fatalf("the history lists %v", listed)
	}
	record := must.Get(workspace.Records(t.Context(), failed.TaskID))[0]
	if source := must.Get(workspace.Sources(t.Context(), record))["1.js"]; !strings.Contains(source, "it is negative") {
		t.Errorf("the source is %q", source)
	}
	again, _, err := workspace.Replay(t.Context(), record, host.ReplayOptions{})
	if err != nil || again.Error.Message != "it is negative" || again.TaskID == failed.TaskID {
		t.Errorf("the replay gave %+v, %v", again, err)
	}
	if _, err := workspace.Records(t.Context(), "unknown"); !errors.Is(err, host.ErrNotFound) {
		t.Errorf("an unknown id gave %v", err)
	}
}

func TestRoutesBehindAPrefixKeepItInTheirLinks(t *testing.T) {
	_, server := serve(t, shop)
	listening := httptest.NewServer(http.StripPrefix("/api", server.Routes))
	defer listening.Close()
	accepted := must.Get(http.Post(listening.URL+"/api/later", "text/plain", strings.NewReader("1")))
	defer accepted.Body.Close()
	answer := must.Get(http.Get(listening.URL + accepted.Header.Get("Location")))
	defer answer.Body.Close()
	if accepted.StatusCode != 202 || answer.StatusCode != 200 && answer.StatusCode != 202 {
		t.Errorf("%s at %s gave %s", accepted.Status, accepted.Header.Get("Location"), answer.Status)
	}
}

func TestAFailedReloadChangesNothing(t *testing.T) {
	files := maps.Clone(shop)
	workspace, server := serve(t, files)
	result := func() string { return string(must.Get(server.Run(t.Context(), "double", []byte("5"))).Result) }

	files["loc.yaml"] = &fstest.MapFile{Data: []byte(`{ variables: { RATE: "3" }, routes: [{ path: /a, processes: [missing] }] }`)}
	if err := server.Reload(t.Context()); err == nil || result() != "10" {
		t.Errorf("the reload gave %v, and then the result is %s", err, result())
	}
	process := must.Get(workspace.Process(t.Context(), "double"))
	if task := must.Get(process.Run(t.Context(), engine.Input{Body: []byte("5")})); string(task.Result) != "10" {
		t.Errorf("a process that is compiled now gives %s", task.Result)
	}
	files["loc.yaml"] = &fstest.MapFile{Data: []byte(`variables: { RATE: "3" }`)}
	if err := server.Reload(t.Context()); err != nil || result() != "15" {
		t.Errorf("the reload gave %v, and then the result is %s", err, result())
	}
}

func TestAClosedWorkspaceRunsNothing(t *testing.T) {
	workspace, server := serve(t, shop)
	must.Succeed(t, workspace.Close())
	answer := httptest.NewRecorder()
	server.Routes.ServeHTTP(answer, httptest.NewRequest("POST", "/double", strings.NewReader("1")))
	if task, err := server.Run(t.Context(), "double", nil); err == nil || answer.Code != 503 {
		t.Errorf("a call gave %v, and a request %d", task, answer.Code)
	}
}

func TestCheckKnowsTheFilesOfAnFS(t *testing.T) {
	files := maps.Clone(shop)
	files["broken/1.js"] = &fstest.MapFile{Data: []byte(`export function run() { ResultAgent.finalize(1) }`)}
	report := must.Get(host.Check(t.Context(), host.Options{FS: files}))
	if report.Processes != 2 || len(report.Problems) != 1 || !strings.Contains(report.Problems.Error(), "1.js:1:25") {
		t.Errorf("the report is %+v", report)
	}
}

package host_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host"
	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testdb"
)

func logic(body string) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte(`import { ProcessAgent, ResultAgent } from "@fstnetwork/loc-logic-sdk";
		export async function run(ctx) {
			const body = JSON.parse(new TextDecoder().decode((await ctx.payload()).http.request.data));
			` + body + `
		}`)}
}

var family = fstest.MapFS{
	"loc.yaml":    {Data: []byte("processes:\n  child: { retries: 3, concurrency: 1 }\n  parent: { concurrency: 1 }\n")},
	"parent/1.js": logic(`ResultAgent.finalize(await Promise.all(body.map((n) => ProcessAgent.call("child", n).catch((error) => error.taskId))));`),
	"child/1.js":  logic(`if (body < 0) throw new Error("it is negative"); ResultAgent.finalize(body * 2);`),
	"later/1.js":  logic(`ResultAgent.finalize(await ProcessAgent.enqueue("child", 21, body));`),
}

func TestParentAndChildLinkToEachOther(t *testing.T) {
	t.Parallel()
	workspace := must.Get(host.Open(host.Options{FS: family, State: t.TempDir()}))
	defer workspace.Close()
	var alerts atomic.Int64
	server := must.Get(workspace.Serve(t.Context(), host.ServeOptions{OnFailure: func(*engine.Task) { alerts.Add(1) }}))

	parent := must.Get(server.Run(t.Context(), "parent", []byte("[-1]")))
	var failed []string
	must.Succeed(t, json.Unmarshal(parent.Result, &failed))
	children := must.Get(workspace.Children(t.Context(), parent.TaskID))
	if len(children) != 1 || children[0].TaskID != failed[0] || children[0].Trigger.ID != parent.TaskID || alerts.Load() != 0 {
		t.Fatalf("the children of %s are %+v, with %d alerts", parent.Result, children, alerts.Load())
	}
	for from, to := range map[string]string{parent.TaskID: failed[0], failed[0]: parent.TaskID} {
		page := httptest.NewRecorder()
		server.Console.ServeHTTP(page, httptest.NewRequest("GET", "http://localhost/tasks/"+from, nil))
		if !strings.Contains(page.Body.String(), `href="/tasks/`+to+`"`) {
			t.Errorf("the page has no link to %s:\n%s", to, page.Body)
		}
	}

	record := must.Get(workspace.Records(t.Context(), parent.TaskID))[0]
	again, _, err := workspace.Replay(t.Context(), record, host.ReplayOptions{})
	must.Succeed(t, err)
	if children := must.Get(workspace.Children(t.Context(), again.TaskID)); len(children) != 1 || children[0].Revision != 1 {
		t.Errorf("the replay's children are %+v", children)
	}
}

func TestAThousandCallsRunInTheirCallersShare(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs a thousand tasks")
	}
	workspace, server := serve(t, family)
	parent := must.Get(server.Run(t.Context(), "parent", []byte("[1"+strings.Repeat(",1", 999)+"]")))
	children := must.Get(workspace.Children(t.Context(), parent.TaskID))
	if string(parent.Result) != "[2"+strings.Repeat(",2", 999)+"]" || len(children) != 1000 {
		t.Errorf("%d children gave %s, %v", len(children), parent.Result, parent.Error)
	}
}

func TestEnqueuedWorkRunsOnceUnderServeAndNotBeforeItsTime(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for the queue")
	}
	t.Run("SQLite", func(t *testing.T) { testEnqueue(t, t.TempDir()) })
	t.Run("PostgreSQL", func(t *testing.T) { testEnqueue(t, testdb.PostgreSQL(t).URL()) })
}

func testEnqueue(t *testing.T, state string) {
	t.Parallel()
	workspace := must.Get(host.Open(host.Options{FS: family, State: state}))
	defer workspace.Close()
	later := must.Get(workspace.Process(t.Context(), "later"))
	stored := must.Get(later.Run(t.Context(), engine.Input{Body: []byte(`{"key": "k"}`)}))

	server := must.Get(workspace.Serve(t.Context(), host.ServeOptions{}))
	repeat := must.Get(server.Run(t.Context(), "later", []byte(`{"key": "k"}`)))
	delayed := must.Get(server.Run(t.Context(), "later", []byte(`{"delay": "2s"}`)))
	if stored.Error != nil || string(repeat.Result) != string(stored.Result) {
		t.Fatalf("one key gave %s and %s (%v)", stored.Result, repeat.Result, stored.Error)
	}
	if child := awaitEnqueued(t, workspace, stored); string(child.Task.Result) != "42" {
		t.Errorf("the child gave %s", child.Task.Result)
	}
	if waited := awaitEnqueued(t, workspace, delayed).Task.StartedAt.Sub(delayed.StartedAt); waited < 2*time.Second {
		t.Errorf("the child ran after %s", waited)
	}
	for parent, want := range map[string]int{stored.TaskID: 1, repeat.TaskID: 0, delayed.TaskID: 1} {
		if children := must.Get(workspace.Children(t.Context(), parent)); len(children) != want {
			t.Errorf("want %d children, got %+v", want, children)
		}
	}
}

// awaitEnqueued gives the record of the execution whose id is a task's result.
func awaitEnqueued(t *testing.T, workspace *host.Workspace, parent *engine.Task) host.Record {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var id string
	must.Succeed(t, json.Unmarshal(parent.Result, &id))
	for {
		records, err := workspace.Records(ctx, id)
		if !errors.Is(err, host.ErrNotFound) {
			must.Succeed(t, err)
			return records[0]
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func TestAWorkersInputsCallProcesses(t *testing.T) {
	t.Parallel()
	options := host.Options{FS: family, State: testdb.PostgreSQL(t).URL()}
	worker := must.Get(host.Open(options))
	defer worker.Close()
	var working sync.WaitGroup
	defer working.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	working.Go(func() { must.Succeed(t, worker.Work(ctx, 2)) })

	workspace := must.Get(host.Open(options))
	defer workspace.Close()
	var results strings.Builder
	parent := must.Get(workspace.Process(ctx, "parent"))
	must.Get(parent.Batch(ctx, host.BatchOptions{Stream: strings.NewReader("[[1, 2]]"), Format: "json", Results: &results, Distribute: true}))
	if !strings.Contains(results.String(), `"result":[2,4]`) {
		t.Errorf("the results are %s", &results)
	}
}

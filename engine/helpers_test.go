package engine_test

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/loc-host/loc-host/agents"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
)

// sdk is one line, so that the lines of a test's logic count from the line that it starts on.
const sdk = `import { LoggingAgent, LogicVariable, ResultAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";`

// files maps names to contents.
type files map[string]string

func (f files) source() engine.Source {
	fsys := fstest.MapFS{}
	for name, text := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return engine.Source{FS: fsys}
}

func newHost(extra ...agent.Agent) *engine.Host {
	return engine.New(engine.Options{Agents: append(agents.Core(), extra...), Sandboxes: sandboxes})
}

func compile(tb testing.TB, source engine.Source, extra ...agent.Agent) *engine.Process {
	tb.Helper()
	process, err := newHost(extra...).Compile(tb.Context(), source)
	if err != nil {
		tb.Fatal(err)
	}
	return process
}

func runTask(tb testing.TB, process *engine.Process, input engine.Input) *engine.Task {
	tb.Helper()
	task, err := process.Run(tb.Context(), input)
	if err != nil {
		tb.Fatal(err)
	}
	return task
}

func (f files) run(tb testing.TB, extra ...agent.Agent) *engine.Task {
	tb.Helper()
	return runTask(tb, compile(tb, f.source(), extra...), engine.Input{})
}

// logic gives a process whose one logic has this body. What the body returns is the result.
func logic(body string) files {
	return files{"1.js": sdk + "async function body(ctx) {" + body +
		"\n}\nexport async function run(ctx) { ResultAgent.finalize(await body(ctx)); }"}
}

// wantResult checks that the task is complete with this JSON, compared as text.
func wantResult(tb testing.TB, task *engine.Task, want string) {
	tb.Helper()
	wantStatus(tb, task, engine.Complete)
	wantEqual(tb, "result", string(task.Result), want)
}

// wantError checks that the railway switched on an error whose "Name: message" contains the text.
func wantError(tb testing.TB, task *engine.Task, text string) {
	tb.Helper()
	wantStatus(tb, task, engine.CompleteWithError)
	wantContains(tb, "error", task.Error.Error(), text)
}

func wantStatus(tb testing.TB, task *engine.Task, want engine.Status) {
	tb.Helper()
	if task.Status != want {
		record, _ := json.MarshalIndent(task, "", "  ")
		tb.Fatalf("status is %q, want %q:\n%.4000s", task.Status, want, record)
	}
}

func wantEqual[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func wantContains(tb testing.TB, what, got, want string) {
	tb.Helper()
	if !strings.Contains(got, want) {
		tb.Errorf("%s:\n got %v\nwant it to contain %v", what, got, want)
	}
}

// logged joins a task's messages with spaces.
func logged(task *engine.Task) string {
	var messages []string
	for _, entry := range task.Logs {
		messages = append(messages, entry.Message)
	}
	return strings.Join(messages, " ")
}

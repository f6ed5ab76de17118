package engine_test

import (
	"context"
	"testing"
	"testing/fstest"
	"time"

	"github.com/loc-host/loc-host/agents"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
)

func TestCodeTakesTheSettingsOfAnotherMachine(t *testing.T) {
	ping := agent.Stateless("PingAgent", agent.Methods[agent.Task]{
		"ping": {Func: func(agent.Task, context.Context, *agent.Call) (any, error) { return nil, nil }},
	})
	host := engine.New(engine.Options{Agents: append(agents.Core(), ping)})
	compile := func(file, word string, timeout time.Duration) *engine.Process {
		process, err := host.Compile(t.Context(), engine.Source{Dir: ".", Name: word, Timeout: timeout, Variables: map[string]string{"word": word}, FS: fstest.MapFS{
			file: {Data: []byte(`import { LogicVariable, PingAgent, ResultAgent } from "@fstnetwork/loc-logic-sdk";
				export async function run() { const word = await LogicVariable.get("word"); ResultAgent.finalize(word); if (word === "there") await PingAgent.ping(); }`)},
		}})
		if err != nil {
			t.Fatal(err)
		}
		return process
	}
	here, there := compile("1.js", "here", time.Minute), compile("1.js", "there", time.Hour)
	configured, err := host.Configure(here, there.Settings())
	if err != nil || configured.Timeout() != time.Hour || configured.Identity() != there.Identity() {
		t.Fatal(configured, err)
	}
	for process, want := range map[*engine.Process]string{here: `"here"`, configured: `"there"`} {
		task, err := process.Run(t.Context(), engine.Input{TaskID: "given"})
		if err != nil || string(task.Result) != want || task.TaskID != "given" || task.Reached() != (process == configured) {
			t.Errorf("got %+v, %v; want %s", task, err, want)
		}
	}
	if _, err := host.Configure(compile("2.js", "other", time.Minute), there.Settings()); err == nil {
		t.Error("the settings of other logics were taken")
	}
}

package mock_test

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/loc-host/loc-host/agents/mock"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
)

// The mocks of the built-in agents are tested through loc-host/test, in testdata/test-module.

func signer(signature string) agent.Agent {
	return agent.Stateless("TokenAgent", agent.Methods[agent.Task]{"sign": {
		Params: []agent.Param{{Name: "text"}},
		Func:   func(agent.Task, context.Context, *agent.Call) (any, error) { return signature, nil },
	}})
}

func TestAProgramsOwnAgent(t *testing.T) {
	files := fstest.MapFS{"1.js": {Data: []byte(`import { ResultAgent, TokenAgent } from "@fstnetwork/loc-logic-sdk";
		export async function run() { ResultAgent.finalize([await TokenAgent.sign("a"), await TokenAgent.sign("b").catch((e) => e.message)]); }`)}}
	process, err := engine.New(engine.Options{Agents: []agent.Agent{signer("real")}}).Compile(t.Context(), engine.Source{Dir: ".", FS: files, Reuse: true})
	if err != nil {
		t.Fatal(err)
	}
	run := func(options mock.Options) (*engine.Task, *mock.Mocks) {
		mocks, err := mock.New(t.Context(), options)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { mocks.Close() })
		task, err := process.Run(t.Context(), engine.Input{Agents: mocks.Agents()})
		if err != nil {
			t.Fatal(err)
		}
		return task, mocks
	}

	task, mocks := run(mock.Options{
		Agents:   []agent.Agent{signer("fake")},
		Failures: []mock.Failure{{Agent: "TokenAgent", Match: regexp.MustCompile("b"), Err: errors.New("no key")}},
	})
	if calls := mocks.Calls("TokenAgent"); string(task.Result) != `["fake","no key"]` || len(calls) != 2 || calls[1].Arg("text") != "b" {
		t.Errorf("the result is %s, and the calls are %v", task.Result, calls)
	}
	if task, _ := run(mock.Options{}); task.Error == nil || !strings.Contains(task.Error.Message, "no TokenAgent") {
		t.Errorf("an agent that is not mocked gave %s, %v", task.Result, task.Error)
	}
}

func TestAFailureOfNoAgentIsRefused(t *testing.T) {
	_, err := mock.New(t.Context(), mock.Options{Failures: []mock.Failure{{Agent: "HTTPAgnet"}}})
	if err == nil || !strings.Contains(err.Error(), `did you mean "HttpAgent"?`) {
		t.Errorf("the error is %v", err)
	}
}

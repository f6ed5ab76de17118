package engine_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing/fstest"

	"github.com/loc-host/loc-host/agents"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
)

func Example() {
	ctx := context.Background()
	host := engine.New(engine.Options{Agents: agents.Core()})

	process, err := host.Compile(ctx, engine.Source{Dir: "../examples/hello"})
	if err != nil {
		log.Fatal(err)
	}
	task, err := process.Run(ctx, engine.Input{Body: []byte(`{"name": "Ada"}`)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(task.Status, string(task.Result))
	// Output: Complete {"greeting":"Hello, Ada!"}
}

// A logic's failure is in the record, and is no Go error.
func ExampleProcess_Run() {
	ctx := context.Background()
	logic := fstest.MapFS{"check.js": {Data: []byte(`export function run() {
  throw Object.assign(new RangeError("no stock"), { code: "E_STOCK" });
}`)}}

	process, err := engine.New(engine.Options{}).Compile(ctx, engine.Source{FS: logic})
	if err != nil {
		log.Fatal(err)
	}
	task, err := process.Run(ctx, engine.Input{})
	fmt.Println(task.Status, task.Error.LogicName, task.Error.Field("code"), err)
	fmt.Println(task.Error.Stack)
	// Output:
	// Complete with Error check E_STOCK <nil>
	// RangeError: no stock
	//     at run (check.js:2:23)
}

func ExampleBuildError() {
	logic := fstest.MapFS{"1.ts": {Data: []byte(`export function Run(): void {}`)}}
	_, err := engine.New(engine.Options{}).Compile(context.Background(), engine.Source{FS: logic})
	fmt.Println(err)
	// Output: 1.ts:1:17: exports no run function, only "Run". Rename Run to run.
}

// An agent of your own is imported from the SDK, like any other.
func Example_agent() {
	shouter := agent.Stateless("ShoutAgent", agent.Methods[agent.Task]{
		"shout": {
			Params: []agent.Param{{Name: "text", Kind: agent.String}},
			Func: func(_ agent.Task, _ context.Context, call *agent.Call) (any, error) {
				return strings.ToUpper(call.String(0)), nil
			},
		},
	})
	logic := fstest.MapFS{"1.js": {Data: []byte(`
		import { ResultAgent, ShoutAgent } from "@fstnetwork/loc-logic-sdk";
		export async function run() { ResultAgent.finalize(await ShoutAgent.shout("hello")); }`)}}

	ctx := context.Background()
	process, err := engine.New(engine.Options{Agents: append(agents.Core(), shouter)}).Compile(ctx, engine.Source{FS: logic})
	if err != nil {
		log.Fatal(err)
	}
	task, _ := process.Run(ctx, engine.Input{})
	fmt.Println(string(task.Result))
	// Output: "HELLO"
}

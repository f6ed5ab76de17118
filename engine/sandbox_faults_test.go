package engine_test

import (
	"context"
	"math"
	"sync/atomic"
	"testing"
	"time"

	"github.com/loc-host/loc-host/agents"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/testkit/must"
)

// A busyClient notes whether it is released in the middle of a call.
type busyClient struct {
	begun                chan struct{}
	busy                 atomic.Bool
	released, whileInUse atomic.Bool
}

func (c *busyClient) work(ctx context.Context, _ *agent.Call) (any, error) {
	c.busy.Store(true)
	defer c.busy.Store(false)
	close(c.begun)
	<-ctx.Done()
	return nil, ctx.Err()
}

func (c *busyClient) Release(context.Context) error {
	c.released.Store(true)
	c.whileInUse.Store(c.busy.Load())
	return nil
}

func TestAHaltedTasksClientIsReleasedAfterItsCalls(t *testing.T) {
	client := &busyClient{begun: make(chan struct{})}
	methods := agent.Methods[*busyClient]{"work": {Func: (*busyClient).work}}
	pool := agent.Stateless("Pool", agent.Methods[agent.Task]{
		"acquire": {Func: func(agent.Task, context.Context, *agent.Call) (any, error) { return methods.Bind(client), nil }},
		"panic": {Func: func(agent.Task, context.Context, *agent.Call) (any, error) {
			<-client.begun
			panic("a mistake")
		}},
	})
	task := importing("Pool", `(await Pool.acquire()).work(); await Pool.panic()`).run(t, pool)
	wantEqual(t, "the status", task.Status, engine.SystemError)
	wantEqual(t, "released", client.released.Load(), true)
	wantEqual(t, "released in the middle of a call", client.whileInUse.Load(), false)
}

func TestTheLargestMemoryLimitStopsNoTask(t *testing.T) {
	own := must.Get(engine.NewSandboxes(engine.SandboxOptions{MaxMemory: math.MaxInt64}))
	defer own.Close()
	source := logic(`const held = new Uint8Array(8e6); await new Promise((done) => setTimeout(done, 100)); return held.length`).source()
	source.Timeout = time.Minute
	process := must.Get(engine.New(engine.Options{Agents: agents.Core(), Sandboxes: own}).Compile(t.Context(), source))
	wantResult(t, runTask(t, process, engine.Input{}), "8000000")

	if _, err := engine.NewSandboxes(engine.SandboxOptions{MaxMemory: -1}); err == nil {
		t.Error("a negative limit was taken")
	}
}

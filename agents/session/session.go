// Package session is SessionStorageAgent, which carries values from one logic to the next.
package session

import (
	"context"
	"fmt"
	"sync"

	"github.com/loc-host/loc-host/engine/agent"
)

// New gives the agent. Each task has its own values.
func New() agent.Agent { return instance() }

// instance is the one value of the agent, by which the engine knows that a sandbox has it too.
var instance = sync.OnceValue(define)

func define() agent.Agent {
	key := agent.Param{Name: "key", Kind: agent.String}
	put := func(kind agent.Kind) agent.Method[store] {
		return agent.Method[store]{Params: []agent.Param{key, {Name: "value", Kind: kind}}, Mode: agent.Instant, Func: store.put}
	}
	remove := agent.Method[store]{Params: []agent.Param{key}, Mode: agent.Instant, Func: store.remove}

	return agent.New("SessionStorageAgent", func(task agent.Task) store { return store{task} }, agent.Methods[store]{
		"get":          {Params: []agent.Param{key}, Mode: agent.Instant, Func: store.get},
		"putJson":      put(agent.JSON),
		"putString":    put(agent.String),
		"putByteArray": put(agent.Bytes),
		"delete":       remove,
		"remove":       remove,
	})
}

// A store hands arguments to the task as they came, for its checkpoints. The engine has copied them, and copies them again for each get.
type store struct{ task agent.Task }

// get does not pass a lost value off as one that was never stored, or an undo would find nothing to take back.
func (s store) get(_ context.Context, call *agent.Call) (any, error) {
	key := call.String(0)
	value := s.task.Session(key)
	if value == nil && s.task.SessionLost() {
		return nil, fmt.Errorf("cannot get %q: the task was halted, and its session was lost or too large for a checkpoint", key)
	}
	return value, nil
}

func (s store) put(_ context.Context, call *agent.Call) (any, error) {
	s.task.SetSession(call.String(0), call.Args[1])
	return true, nil
}

func (s store) remove(_ context.Context, call *agent.Call) (any, error) {
	s.task.SetSession(call.String(0), nil)
	return agent.Undefined, nil
}

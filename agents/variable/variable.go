// Package variable is LogicVariable, which reads the settings that a logic was given.
package variable

import (
	"context"
	"sync"

	"github.com/loc-host/loc-host/engine/agent"
)

// New gives the agent.
func New() agent.Agent { return instance() }

// instance is the one value of the agent, by which the engine knows that a sandbox has it too.
var instance = sync.OnceValue(define)

func define() agent.Agent {
	return agent.Stateless("LogicVariable", agent.Methods[agent.Task]{
		"get": {Params: []agent.Param{{Name: "name"}}, Mode: agent.Sync, Func: get},
	})
}

func get(task agent.Task, _ context.Context, call *agent.Call) (any, error) {
	if value, ok := task.Variable(call.String(0)); ok {
		return value, nil
	}
	return nil, nil
}

// Package events is EventAgent: a durable log of who did what to whom.
package events

import (
	"github.com/loc-host/loc-host/agents/events/internal/eventlog"
	"github.com/loc-host/loc-host/agents/statedb"
	"github.com/loc-host/loc-host/engine/agent"
)

// An Agent is EventAgent. A program can also read its events, with [Agent.List].
type Agent struct {
	agent.Agent
	log *eventlog.Log
}

// New makes the agent, which opens the database when it is first needed.
func New(open statedb.Opener) *Agent {
	log := eventlog.New(open)
	return &Agent{log: log, Agent: agent.New("EventAgent", func(task agent.Task) client { return client{log, task} }, agent.Methods[client]{
		"emit":              {Params: []agent.Param{{Name: "events", Kind: agent.JSON}}, Func: client.emit},
		"search":            {Params: []agent.Param{{Name: "request", Kind: agent.Options, Optional: true}}, Effect: agent.ReadOnly, Func: client.search},
		"searchWithPattern": {Params: []agent.Param{{Name: "request", Kind: agent.Options}}, Effect: agent.ReadOnly, Func: client.searchWithPattern},
	})}
}

// A client is the agent within one task.
type client struct {
	log  *eventlog.Log
	task agent.Task
}

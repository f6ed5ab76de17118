// Package agents gathers the agents that need no connection. The others are in its sub-packages.
package agents

import (
	"github.com/loc-host/loc-host/agents/logging"
	"github.com/loc-host/loc-host/agents/result"
	"github.com/loc-host/loc-host/agents/session"
	"github.com/loc-host/loc-host/agents/variable"
	"github.com/loc-host/loc-host/engine/agent"
)

// Core gives SessionStorageAgent, ResultAgent, LoggingAgent and LogicVariable.
func Core() []agent.Agent {
	return []agent.Agent{session.New(), result.New(), logging.New(), variable.New()}
}

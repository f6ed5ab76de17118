package loader

import (
	"cmp"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/loc-host/loc-host/agents"
	"github.com/loc-host/loc-host/agents/events"
	"github.com/loc-host/loc-host/agents/localstorage"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/connect"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
)

var tuned sync.Once

// newHost joins the engine, the agents and their connections.
func (l *Loader) newHost(pools *connect.Pools, variables map[string]string, timeout time.Duration) *engine.Host {
	tuned.Do(func() { tuneProcess(l.Memory, timeout) })
	storing := []agent.Agent{events.New(l.state.ForAgents), localstorage.New(l.state.ForAgents)}
	return engine.New(engine.Options{
		Agents:     slices.Concat(agents.Core(), storing, pools.Agents()),
		Variables:  variables,
		MaxPayload: l.MaxPayload,
		MaxMemory:  l.Memory,
	})
}

// Unconnected gives a host with every agent and no connection, on which nothing is to run.
func (l *Loader) Unconnected() *engine.Host { return l.newHost(connect.New(nil), nil, 0) }

// tuneProcess makes the process-wide settings, which the library leaves to its program.
func tuneProcess(memory int64, timeout time.Duration) {
	const longestMatch = 5 * time.Second
	engine.LimitRegexps(min(cmp.Or(timeout, longestMatch), longestMatch))

	// A task's memory is garbage as soon as it ends, so Go's default pace collects far too often.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memory + memory/2)
	}
}

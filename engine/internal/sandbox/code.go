package sandbox

import (
	"reflect"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/engine/internal/railway"
	"github.com/loc-host/loc-host/engine/internal/sandbox/wire"
)

// ids numbers programs, tasks, clients and questions.
var ids atomic.Uint64

// A Program is a compiled process, as a sandbox gets it.
type Program = wire.Program

// Code is a program with its agents. A sandbox gets it with the first task of it.
type Code struct {
	pool    *Pool
	id      uint64
	program Program
	agents  map[string]agent.Agent
	apart   bool
}

// NewCode makes the code of a process. With apart, its tasks share their sandbox with no others.
func (p *Pool) NewCode(program Program, agents map[string]agent.Agent, apart bool) *Code {
	code := &Code{pool: p, id: ids.Add(1), program: program, agents: agents, apart: apart}
	runtime.AddCleanup(code, p.unload, code.id)
	return code
}

// WithPlan gives the same code with other identities.
func (c *Code) WithPlan(plan *railway.Plan) *Code {
	program := c.program
	program.Plan = plan
	return c.pool.NewCode(program, c.agents, c.apart)
}

func (c *Code) process() string { return c.program.Plan.Process.PermanentIdentity }

// unload follows when nothing in the host refers to a program any more, as after a reload.
func (p *Pool) unload(id uint64) {
	p.mu.Lock()
	sandboxes := slices.Clone(p.sandboxes)
	p.mu.Unlock()
	for _, s := range sandboxes {
		s.unload(id)
	}
}

// describe tells a sandbox of agents. One runs there only if it is the very value that the sandbox has: one that
// wraps it, as a mock does, must see the calls.
func (p *Pool) describe(agents map[string]agent.Agent) wire.Agents {
	if agents == nil {
		return nil
	}
	described := make(wire.Agents, len(agents))
	for name, a := range agents {
		described[name] = reflect.ValueOf(a).Comparable() && a == p.local[name]
	}
	return described
}

package mock

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/suggest"
)

// A switchboard is an agent with connections. It passes each acquire to the mock, or to the real agent.
type switchboard struct {
	agent.Agent
	mocked []string
	real   Real
	// otherwise, if it is set, gives the agent for a connection that is neither mocked nor real.
	otherwise func(name string) agent.Agent
	// dress, if it is set, changes the client of a mocked connection.
	dress func(name string, client agent.Object) agent.Object
}

func newSwitchboard[T any](m *Mocks, mock agent.Agent, mocked map[string]T) *switchboard {
	return &switchboard{Agent: mock, mocked: slices.Sorted(maps.Keys(mocked)), real: m.real}
}

func (s *switchboard) Open(task agent.Task) agent.Object {
	mock, real := s.Agent.Open(task), s.real.open(s.Name(), task)
	return intercepted{mock, func(ctx context.Context, call *agent.Call) (any, error) {
		switch name := call.String(0); {
		case slices.Contains(s.mocked, name):
			client, err := mock.Invoke(ctx, call)
			if err != nil || s.dress == nil {
				return client, err
			}
			return s.dress(name, client.(agent.Object)), nil
		case real != nil && slices.Contains(s.real.Connections, name):
			return real.Invoke(ctx, call)
		case s.otherwise != nil:
			return s.otherwise(name).Open(task).Invoke(ctx, call)
		default:
			return nil, s.notMocked(name)
		}
	}}
}

func (r Real) open(name string, task agent.Task) agent.Object {
	if i := slices.IndexFunc(r.Agents, func(a agent.Agent) bool { return a.Name() == name }); i >= 0 {
		return r.Agents[i].Open(task)
	}
	return nil
}

func (s *switchboard) notMocked(name string) error {
	return &agent.Error{Connection: name, Code: "NOT_MOCKED", Err: fmt.Errorf(
		"connection %q is not mocked: add it to the test's %s option, which has %s", name, kindOf(s.Name()).Key, suggest.List(s.mocked))}
}

package mock

import (
	"context"

	"github.com/loc-host/loc-host/engine/agent"
)

type state struct{}

func (m *Mocks) addState(context.Context, Options) error { return nil }
func (m *Mocks) stateAgents() []agent.Agent              { return nil }
func (m *Mocks) closeState() error                       { return nil }

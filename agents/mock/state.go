package mock

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/loc-host/loc-host/agents/events"
	"github.com/loc-host/loc-host/agents/localstorage"
	"github.com/loc-host/loc-host/agents/statedb"
	"github.com/loc-host/loc-host/engine/agent"
)

func (m *Mocks) addLocalStorage(initial map[string]any) (err error) {
	if m.local == nil || initial != nil {
		m.local, err = newValues(localstorage.New(m.newState()), initial, map[string]bool{})
	}
	return err
}

// LocalStorage gives what the local storage of the last process that used it holds, as [Mocks.Session] does.
func (m *Mocks) LocalStorage() map[string]any { return m.local.snapshot() }

func (m *Mocks) addEvents(ctx context.Context, initial []any) error {
	if m.events == nil || initial != nil {
		m.events = events.New(m.newState())
	}
	if len(initial) == 0 {
		return nil
	}
	text, err := json.Marshal(initial)
	if err == nil {
		_, err = invoke(ctx, m.events.Open(setUpTask{}), "emit", json.RawMessage(text))
	}
	if err != nil {
		return fmt.Errorf("the events cannot be stored: %w", err)
	}
	return nil
}

// setUpTask is the task that emits the initial events. To emit, an agent asks it only who it is.
type setUpTask struct{ agent.Task }

func (setUpTask) Info() agent.TaskInfo {
	mock := agent.Identity{Name: "mock", Revision: 1}
	return agent.TaskInfo{Process: mock, Logic: mock}
}

// Events gives the events that logic has stored, each as it wrote it.
func (m *Mocks) Events() (all []json.RawMessage) {
	for _, call := range m.Calls(eventsAgent) {
		var emitted []json.RawMessage
		if text, ok := call.Arg("events").(json.RawMessage); ok && call.Err == nil && json.Unmarshal(text, &emitted) == nil {
			all = append(all, emitted...)
		}
	}
	return all
}

// newState gives a state database that is made only if logic needs it.
func (m *Mocks) newState() statedb.Opener {
	state := &lazyState{}
	m.opened = append(m.opened, state)
	return state.open
}

type lazyState struct {
	mu sync.Mutex
	db *sql.DB
}

func (s *lazyState) open(context.Context) (_ statedb.DB, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db == nil {
		s.db, err = openMemory()
	}
	return statedb.DB{Pool: s.db}, err
}

func (s *lazyState) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db == nil {
		return nil
	}
	return s.db.Close()
}

package mock

import (
	"encoding/json"
	"sync"

	"github.com/loc-host/loc-host/engine/agent"
)

// A Call is one use of an agent or of one of its clients.
type Call struct {
	// Agent is the name that logic imports.
	Agent      string
	Connection string
	// Operation is the method.
	Operation string
	// Args are the arguments that were given, by name, with the types that [agent.Kind] lists.
	Args agent.Fields
	// Err is what the call failed with.
	Err error
}

// Arg gives the argument of that name, or nil.
func (c Call) Arg(name string) any {
	for _, arg := range c.Args {
		if arg.Key == name {
			return arg.Value
		}
	}
	return nil
}

// Calls gives the calls to an agent, such as "DatabaseAgent", in the order in which they began.
// Acquiring and releasing are left out.
func (m *Mocks) Calls(agent string) (calls []Call) {
	m.journal.mu.Lock()
	defer m.journal.mu.Unlock()
	for _, call := range m.journal.calls {
		if call.Agent == agent {
			calls = append(calls, *call)
		}
	}
	return calls
}

type journal struct {
	mu    sync.Mutex
	calls []*Call
}

func (j *journal) begin(call *Call) {
	switch call.Agent {
	case httpAgent:
		call.Args = requestArgs(*call)
	case databaseAgent:
		call.Args = statementArgs(*call)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.calls = append(j.calls, call)
}

func (j *journal) end(call *Call, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	call.Err = err
}

func named(params []agent.Param, args []any) (fields agent.Fields) {
	for i, arg := range args {
		if arg != nil {
			fields = append(fields, agent.Field{Key: params[i].Name, Value: arg})
		}
	}
	return fields
}

// subject gives a call's first argument as text: its SQL, path, key or the like.
func subject(call *agent.Call) string {
	if len(call.Args) == 0 {
		return ""
	}
	if raw, ok := call.Args[0].(json.RawMessage); ok {
		return string(raw)
	}
	text, _ := call.Args[0].(string)
	return text
}

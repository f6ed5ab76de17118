package mock

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/loc-host/loc-host/engine/agent"
)

// values is the session or the local storage. It fills the real agent and reads it back as logic would.
type values struct {
	agent.Agent
	initial map[string]any // as arguments of a put

	mu       sync.Mutex
	keys     map[string]bool // all that may have a value
	filled   map[string]bool // the processes that have the initial values, or nil if each task needs them
	last     agent.Object
	lastTask agent.Task
}

// filledKey marks a session that has had the initial values. As a value of the session it is in each checkpoint,
// so a later try gets them again exactly if they were thrown away with the try that failed.
const filledKey = "\x00filled by the mocks"

func newValues(real agent.Agent, initial map[string]any, filled map[string]bool) (*values, error) {
	v := &values{Agent: real, initial: map[string]any{}, keys: map[string]bool{}, filled: filled}
	for key, value := range initial {
		switch value.(type) {
		case string, []byte:
			v.initial[key] = value
		default:
			text, err := json.Marshal(value)
			if err != nil {
				return nil, fmt.Errorf("the value of %q for %s: %w", key, real.Name(), err)
			}
			v.initial[key] = json.RawMessage(text)
		}
		v.keys[key] = true
	}
	return v, nil
}

func (v *values) Open(task agent.Task) agent.Object {
	real := v.Agent.Open(task)
	fill := sync.OnceValue(func() error { return v.fill(real, task) }) // later, as Open must not block
	return intercepted{real, func(ctx context.Context, call *agent.Call) (any, error) {
		v.mu.Lock()
		defer v.mu.Unlock()
		if err := fill(); err != nil {
			return nil, err
		}
		v.keys[call.String(0)] = true
		v.last = real
		v.lastTask = task
		return real.Invoke(ctx, call)
	}}
}

func (v *values) fill(real agent.Object, task agent.Task) error {
	if v.isFilled(task) {
		return nil
	}
	if v.filled == nil {
		task.SetSession(filledKey, "")
	} else {
		v.filled[task.Info().Process.PermanentIdentity] = true
	}
	for key, value := range v.initial {
		if _, err := invoke(context.Background(), real, putFor(value), key, value); err != nil {
			return err
		}
	}
	return nil
}

func (v *values) isFilled(task agent.Task) bool {
	if v.filled == nil {
		return len(v.initial) == 0 || task.Session(filledKey) != nil
	}
	return v.filled[task.Info().Process.PermanentIdentity]
}

func putFor(value any) string {
	switch value.(type) {
	case string:
		return "putString"
	case []byte:
		return "putByteArray"
	default:
		return "putJson"
	}
}

// snapshot gives the values as the last task that used them sees them.
func (v *values) snapshot() map[string]any {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.last == nil || !v.isFilled(v.lastTask) {
		return cloned(v.initial)
	}
	all := map[string]any{}
	for key := range v.keys {
		if value, err := invoke(context.Background(), v.last, "get", key); value != nil && err == nil {
			all[key] = value
		}
	}
	return all
}

// invoke calls a method as the engine would, with nil for the arguments that are left out.
func invoke(ctx context.Context, object agent.Object, method string, args ...any) (any, error) {
	signature, _ := object.Signature(method)
	call := &agent.Call{Method: method, Args: make([]any, len(signature.Params))}
	copy(call.Args, args)
	return object.Invoke(ctx, call)
}

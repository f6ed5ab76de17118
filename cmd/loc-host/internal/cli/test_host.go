package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/loc-host/loc-host/agents"
	"github.com/loc-host/loc-host/agents/mock"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/connect"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/logictest"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/workspace"
	"github.com/loc-host/loc-host/engine"
)

// realConnections are those that `test --connect` names. One without a URL is the workspace's.
type realConnections struct {
	names []string
	urls  map[string]string
}

func (f *commonFlags) realConnections() (real realConnections, err error) {
	withURL := commonFlags{}
	for _, text := range f.connect {
		if text == "" || strings.ContainsAny(text, "=:/") {
			withURL.connect = append(withURL.connect, text)
		} else {
			real.names = append(real.names, text)
		}
	}
	real.urls, err = withURL.connections()
	real.names = slices.AppendSeq(real.names, maps.Keys(real.urls))
	return real, err
}

// A testHost is the [logictest.Host] of one pass. Its engine has no agent that could reach a connection
// or the state database.
type testHost struct {
	flags  *commonFlags
	engine *engine.Host
	real   realConnections

	mu    sync.Mutex
	pools map[string]*connect.Pools // by workspace
}

func newTestHost(flags *commonFlags, real realConnections) *testHost {
	tuned.Do(func() { tuneProcess(flags.memory, flags.timeout) })
	host := engine.New(engine.Options{Agents: append(agents.Core(), logictest.Agents()...), MaxPayload: flags.maxPayload, MaxMemory: flags.memory})
	return &testHost{flags: flags, engine: host, real: real, pools: map[string]*connect.Pools{}}
}

func (h *testHost) Compile(ctx context.Context, source engine.Source) (*engine.Process, error) {
	onRead := source.OnRead
	if source.OnRead = nil; h.flags.watcher != nil {
		source.OnRead = func(name string) {
			h.flags.watcher.Add(name)
			onRead(name)
		}
		for _, name := range workspace.SettingsFiles(source.Dir) {
			source.OnRead(name)
		}
	}
	process, err := h.engine.Compile(ctx, source)
	return process, inFolder(source.Dir, err)
}

func (h *testHost) Source(target *workspace.Target, overridden map[string]string) (engine.Source, error) {
	flags := *h.flags
	if overridden != nil {
		flags.variables = overridden
	}
	source, variables, err := flags.source(target)
	maps.Copy(variables, source.Variables)
	source.Variables = variables
	return source, err
}

func (h *testHost) Real(w *workspace.Workspace) (mock.Real, error) {
	if len(h.real.names) == 0 {
		return mock.Real{}, nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.pools[w.Dir] == nil {
		connections := w.Connections(h.real.urls)
		maps.DeleteFunc(connections, func(name string, _ func() (connect.Settings, error)) bool {
			return !slices.Contains(h.real.names, name)
		})
		h.pools[w.Dir] = connect.New(connections)
	}
	return mock.Real{Connections: h.real.names, Agents: h.pools[w.Dir].Agents()}, nil
}

func (h *testHost) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, pools := range h.pools {
		_ = pools.Close() // every transaction has ended, so nothing can be lost
	}
}

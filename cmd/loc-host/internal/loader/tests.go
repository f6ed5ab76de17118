package loader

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

// RealConnections are those that `test --connect` names. One without a URL is the workspace's.
type RealConnections struct {
	Names []string
	urls  map[string]string
}

// RealConnections reads --connect as the test command takes it.
func (l *Loader) RealConnections() (real RealConnections, err error) {
	withURL := Loader{}
	for _, text := range l.Connect {
		if text == "" || strings.ContainsAny(text, "=:/") {
			withURL.Connect = append(withURL.Connect, text)
		} else {
			real.Names = append(real.Names, text)
		}
	}
	real.urls, err = withURL.Connections()
	real.Names = slices.AppendSeq(real.Names, maps.Keys(real.urls))
	return real, err
}

// A TestHost is the [logictest.Host] of one pass. Its engine has no agent that could reach a connection
// or the state database.
type TestHost struct {
	loader *Loader
	engine *engine.Host
	real   RealConnections

	mu    sync.Mutex
	pools map[string]*connect.Pools // by workspace
}

// TestHost makes one, which must be closed.
func (l *Loader) TestHost(real RealConnections) *TestHost {
	tuned.Do(func() { tuneProcess(l.Memory, l.Timeout) })
	host := engine.New(engine.Options{Agents: append(agents.Core(), logictest.Agents()...), MaxPayload: l.MaxPayload, MaxMemory: l.Memory})
	return &TestHost{loader: l, engine: host, real: real, pools: map[string]*connect.Pools{}}
}

// Compile implements [logictest.Host].
func (h *TestHost) Compile(ctx context.Context, source engine.Source) (*engine.Process, error) {
	onRead := source.OnRead
	if source.OnRead = nil; h.loader.Watcher != nil {
		source.OnRead = func(name string) {
			h.loader.Watcher.Add(name)
			onRead(name)
		}
		for _, name := range workspace.SettingsFiles(source.Dir) {
			source.OnRead(name)
		}
	}
	process, err := h.engine.Compile(ctx, source)
	return process, InFolder(source.Dir, err)
}

// Source implements [logictest.Host].
func (h *TestHost) Source(target *workspace.Target, overridden map[string]string) (engine.Source, error) {
	l := *h.loader
	if overridden != nil {
		l.Variables = overridden
	}
	source, variables, err := l.Source(target)
	maps.Copy(variables, source.Variables)
	source.Variables = variables
	return source, err
}

// Real implements [logictest.Host].
func (h *TestHost) Real(w *workspace.Workspace) (mock.Real, error) {
	if len(h.real.Names) == 0 {
		return mock.Real{}, nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.pools[w.Dir] == nil {
		connections := w.Connections(h.real.urls)
		maps.DeleteFunc(connections, func(name string, _ func() (connect.Settings, error)) bool {
			return !slices.Contains(h.real.Names, name)
		})
		h.pools[w.Dir] = connect.New(connections)
	}
	return mock.Real{Connections: h.real.Names, Agents: h.pools[w.Dir].Agents()}, nil
}

// Close closes the real connections.
func (h *TestHost) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, pools := range h.pools {
		_ = pools.Close() // every transaction has ended, so nothing can be lost
	}
}

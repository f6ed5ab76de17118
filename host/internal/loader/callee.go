package loader

import (
	"context"
	"fmt"
	"maps"
	"sync"

	"github.com/loc-host/loc-host/host/internal/runner"
	"github.com/loc-host/loc-host/host/internal/workspace"
	"github.com/loc-host/loc-host/internal/layout"
)

// callees are the processes that a version's tasks have called. Each is compiled once, when it is first called.
type callees struct {
	mu       sync.Mutex
	targets  map[string]*workspace.Target
	compiled map[string]*Process
}

// Callee gives the process that ProcessAgent knows by a name, which is the name that a server would give it.
func (l *Loader) Callee(ctx context.Context, name string) (_ *Process, err error) {
	v := l.version()
	c := &v.callees
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.compiled[name] != nil {
		return c.compiled[name], nil
	}
	if c.targets == nil {
		if c.targets, err = l.callable(v); err != nil {
			return nil, err
		}
		c.compiled = map[string]*Process{}
	}
	if c.targets[name] == nil {
		return nil, noSuchCallee(v, name, c.targets)
	}
	process, err := l.compileIn(ctx, v, c.targets[name])
	if err != nil {
		return nil, fmt.Errorf("the process %q does not build: %w", name, err)
	}
	c.compiled[name] = process
	return process, nil
}

// callable gives the processes of the whole workspace, and those of the folder that was opened.
func (l *Loader) callable(v *version) (map[string]*workspace.Target, error) {
	targets, err := v.Served(v.Dir)
	if err != nil {
		return nil, err
	}
	nearer, err := v.Served(l.Dir)
	if err != nil {
		return nil, err
	}
	maps.Copy(targets, nearer)
	return targets, nil
}

func noSuchCallee(v *version, name string, known map[string]*workspace.Target) error {
	err := runner.NoSuchProcess(name, known)
	if v.HasSettings() {
		return err
	}
	return fmt.Errorf("%w; to call a process in a folder beside this one, put a %s above both", err, layout.SettingsFile)
}

package loader

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/connect"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/server"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/workspace"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/problem"
)

// Sites are the versions of a workspace that a server or a worker loads, one after another.
type Sites struct {
	// NoTriggers leaves out the routes and schedules, so that a worker needs none of their tokens.
	NoTriggers bool

	loader         *Loader
	dir, savedFile string

	mu        sync.Mutex
	workspace *workspace.Workspace
	// targets are the processes of the last load that succeeded.
	targets map[string]*workspace.Target
	// pools are kept from load to load while the connections' settings stay the same. Earlier ones
	// stay open, for the tasks that may still use them.
	pools    []*connect.Pools
	settings string
}

// Sites loads the workspace of a folder, and saves what is in service to a file.
func (l *Loader) Sites(dir, savedFile string) *Sites {
	return &Sites{loader: l, dir: dir, savedFile: savedFile}
}

// Load compiles every process as it is now.
func (s *Sites) Load(ctx context.Context) (site server.Site, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.loader.WatchSettings(s.dir)
	if s.workspace, err = workspace.Find(s.dir); err != nil {
		return site, err
	}
	s.loader.Watcher.AddTree(s.dir)
	targets, err := s.workspace.Served(s.dir)
	if err != nil {
		return site, err
	}
	if err := s.refuseBroken(ctx, targets); err != nil {
		return site, err
	}
	if len(targets) == 0 {
		return site, problem.List{{Message: "there is no process in " + s.dir, Fix: "Put logic files in it, or in folders below it."}}
	}
	site, pools, err := s.settle()
	if err != nil {
		return site, err
	}
	site.Processes, err = s.loader.compileAll(ctx, pools, targets)
	if err == nil {
		s.targets = targets
	}
	return site, err
}

// refuseBroken keeps a process from vanishing because a mistake has made its code look like no logic.
// One whose files are gone has been removed on purpose.
func (s *Sites) refuseBroken(ctx context.Context, targets map[string]*workspace.Target) error {
	for _, name := range slices.Sorted(maps.Keys(s.targets)) {
		earlier := s.targets[name]
		if targets[name] != nil || earlier.ListsLogics() {
			continue
		}
		_, err := s.loader.Unconnected().Compile(ctx, engine.Source{Dir: earlier.Folder()})
		problems, _ := errors.AsType[problem.List](InFolder(earlier.Folder(), err))
		if slices.ContainsFunc(problems, func(p problem.Problem) bool { return p.File != "" }) {
			return problems
		}
	}
	return nil
}

// settle gives what the workspace's settings say: a site with no processes yet, and the connections.
func (s *Sites) settle() (site server.Site, pools *connect.Pools, err error) {
	if !s.NoTriggers {
		if site.Routes, err = s.workspace.Routes(); err != nil {
			return site, nil, err
		}
		site.Schedules = s.workspace.Schedules()
	}
	s.loader.UseState(s.workspace)
	pools, err = s.currentPools()
	return site, pools, err
}

// compileAll reports the problems of every process at once.
func (l *Loader) compileAll(ctx context.Context, pools *connect.Pools, targets map[string]*workspace.Target) (map[string]server.Process, error) {
	var host *engine.Host
	var problems problem.List
	processes := map[string]server.Process{}
	for _, name := range slices.Sorted(maps.Keys(targets)) {
		source, variables, err := l.Source(targets[name])
		if host == nil {
			host = l.newHost(pools, variables, l.Timeout)
		}
		var process *Process
		if err == nil {
			process, err = compile(ctx, host, pools, source)
		}
		if found, ok := errors.AsType[problem.List](err); ok {
			problems = append(problems, slices.DeleteFunc(found, func(p problem.Problem) bool { return slices.Contains(problems, p) })...)
		} else if err != nil {
			return nil, err
		} else {
			processes[name] = server.Process{Process: process.Process, Retries: targets[name].Retries()}
		}
	}
	return processes, problems.Err()
}

func (s *Sites) currentPools() (*connect.Pools, error) {
	urls, err := s.loader.Connections()
	if err != nil {
		return nil, err
	}
	connections := s.workspace.Connections(urls)
	settings := ""
	for _, name := range slices.Sorted(maps.Keys(connections)) {
		one, err := connections[name]()
		settings += fmt.Sprintf("%q %#v %v\n", name, one, err != nil)
	}
	if s.pools == nil || settings != s.settings {
		s.pools, s.settings = append(s.pools, connect.New(connections)), settings
	}
	return s.pools[len(s.pools)-1], nil
}

// HostFor gives a host with the connections that were loaded last, and another limit for a payload.
func (s *Sites) HostFor(maxPayload int64) *engine.Host {
	s.mu.Lock()
	defer s.mu.Unlock()
	other := *s.loader
	other.MaxPayload = maxPayload
	return other.newHost(s.pools[len(s.pools)-1], nil, other.Timeout)
}

// Close follows the end of every task, so nothing can be lost.
func (s *Sites) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, pools := range s.pools {
		_ = pools.Close()
	}
}

package cli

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

// A siteLoader compiles every process of a workspace, each time that it is asked to.
type siteLoader struct {
	flags          *commonFlags
	dir, savedFile string
	// noTriggers leaves out the routes and schedules, so that a worker needs none of their tokens.
	noTriggers bool

	mu        sync.Mutex
	workspace *workspace.Workspace
	// pools are kept from load to load while the connections' settings stay the same. Earlier ones
	// stay open, for the tasks that may still use them.
	pools    []*connect.Pools
	settings string
}

func (l *siteLoader) load(ctx context.Context) (site server.Site, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.flags.watchSettings(l.dir)
	if l.workspace, err = workspace.Find(l.dir); err != nil {
		return site, err
	}
	l.flags.watcher.AddTree(l.dir)
	targets, err := l.workspace.Served(l.dir)
	if err != nil {
		return site, err
	}
	if len(targets) == 0 {
		return site, problem.List{{Message: "there is no process in " + l.dir, Fix: "Put logic files in it, or in folders below it."}}
	}
	site, pools, err := l.settle()
	if err != nil {
		return site, err
	}
	site.Processes, err = compileAll(ctx, l.flags, pools, targets)
	return site, err
}

// settle gives what the workspace's settings say: a site with no processes yet, and the connections.
func (l *siteLoader) settle() (site server.Site, pools *connect.Pools, err error) {
	if !l.noTriggers {
		if site.Routes, err = l.workspace.Routes(); err != nil {
			return site, nil, err
		}
		site.Schedules = l.workspace.Schedules()
	}
	l.flags.useState(l.workspace)
	pools, err = l.currentPools()
	return site, pools, err
}

// compileAll reports the problems of every process at once.
func compileAll(ctx context.Context, flags *commonFlags, pools *connect.Pools, targets map[string]*workspace.Target) (map[string]server.Process, error) {
	var host *engine.Host
	var problems problem.List
	processes := map[string]server.Process{}
	for _, name := range slices.Sorted(maps.Keys(targets)) {
		source, variables, err := flags.source(targets[name])
		if host == nil {
			host = newHost(flags, pools, variables, flags.timeout)
		}
		var process *loadedProcess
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

func (l *siteLoader) currentPools() (*connect.Pools, error) {
	urls, err := l.flags.connections()
	if err != nil {
		return nil, err
	}
	connections := l.workspace.Connections(urls)
	settings := ""
	for _, name := range slices.Sorted(maps.Keys(connections)) {
		one, err := connections[name]()
		settings += fmt.Sprintf("%q %#v %v\n", name, one, err != nil)
	}
	if l.pools == nil || settings != l.settings {
		l.pools, l.settings = append(l.pools, connect.New(connections)), settings
	}
	return l.pools[len(l.pools)-1], nil
}

// hostFor gives a host with the connections that were loaded last, and another limit for a payload.
func (l *siteLoader) hostFor(maxPayload int64) *engine.Host {
	l.mu.Lock()
	defer l.mu.Unlock()
	flags := *l.flags
	flags.maxPayload = maxPayload
	return newHost(&flags, l.pools[len(l.pools)-1], nil, flags.timeout)
}

// close follows the end of every task, so nothing can be lost.
func (l *siteLoader) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, pools := range l.pools {
		_ = pools.Close()
	}
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/loc-host/loc-host/agents"
	"github.com/loc-host/loc-host/agents/events"
	"github.com/loc-host/loc-host/agents/localstorage"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/connect"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/report"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/state"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/workspace"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/problem"
)

// A loadedProcess is a compiled process, with the connections that its agents may open.
type loadedProcess struct {
	*engine.Process
	source engine.Source
	host   *engine.Host
	pools  *connect.Pools
}

// load compiles the process that the arguments name.
func load(ctx context.Context, flags *commonFlags, args []string) (*loadedProcess, error) {
	target, err := workspace.Resolve(args)
	if err != nil {
		return nil, err
	}
	return loadTarget(ctx, flags, target)
}

func loadTarget(ctx context.Context, flags *commonFlags, target *workspace.Target) (*loadedProcess, error) {
	urls, err := flags.connections()
	if err != nil {
		return nil, err
	}
	source, variables, err := flags.source(target)
	if err != nil {
		return nil, err
	}
	flags.useState(target.Workspace)
	pools := connect.New(target.Connections(urls))
	return compile(ctx, newHost(flags, pools, variables, source.Timeout), pools, source)
}

// source gives a process as its settings and the flags have it, and its workspace's variables.
func (f *commonFlags) source(target *workspace.Target) (source engine.Source, variables map[string]string, err error) {
	source, variables, err = target.Source(f.variables)
	source.Timeout = cmp.Or(f.timeout, source.Timeout)
	if f.watcher != nil {
		source.OnRead = f.watcher.Add
		for _, logic := range source.Logics { // one may be missing, so that nothing is compiled
			f.watcher.Add(filepath.Join(source.Dir, logic.File))
		}
	}
	return source, variables, err
}

// useState chooses the state database, which then stays the same until the command ends.
func (f *commonFlags) useState(w *workspace.Workspace) {
	if f.stateDB == nil {
		f.stateDB = state.NewLazy(w.State(f.state))
	}
}

// closeState follows the end of every task, so nothing can be lost.
func (f *commonFlags) closeState() {
	if f.stateDB != nil {
		_ = f.stateDB.Close()
	}
}

var tuned sync.Once

// newHost joins the engine, the agents and their connections.
func newHost(flags *commonFlags, pools *connect.Pools, variables map[string]string, timeout time.Duration) *engine.Host {
	tuned.Do(func() { tuneProcess(flags.memory, timeout) })
	storing := []agent.Agent{events.New(flags.stateDB.ForAgents), localstorage.New(flags.stateDB.ForAgents)}
	return engine.New(engine.Options{
		Agents:     slices.Concat(agents.Core(), storing, pools.Agents()),
		Variables:  variables,
		MaxPayload: flags.maxPayload,
		MaxMemory:  flags.memory,
	})
}

// sibling compiles one more logic, with the process's connections, variables and time limit.
func (p *loadedProcess) sibling(ctx context.Context, file string) (*loadedProcess, error) {
	return compile(ctx, p.host, p.pools, engine.Source{
		Dir: filepath.Dir(file), Logics: []engine.Logic{{File: filepath.Base(file)}},
		Name: p.Identity().Name, Timeout: p.source.Timeout, Variables: p.source.Variables,
	})
}

func compile(ctx context.Context, host *engine.Host, pools *connect.Pools, source engine.Source) (*loadedProcess, error) {
	process, err := host.Compile(ctx, source)
	if err != nil {
		return nil, inFolder(source.Dir, err)
	}
	return &loadedProcess{process, source, host, pools}, nil
}

// tuneProcess makes the process-wide settings, which the library leaves to its program.
func tuneProcess(memory int64, timeout time.Duration) {
	const longestMatch = 5 * time.Second
	engine.LimitRegexps(min(cmp.Or(timeout, longestMatch), longestMatch))

	// A task's memory is garbage as soon as it ends, so Go's default pace collects far too often.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memory + memory/2)
	}
}

// inFolder gives the files of a build error the paths by which an editor can open them.
func inFolder(dir string, err error) error {
	build, ok := errors.AsType[*engine.BuildError](err)
	if !ok {
		return err
	}
	var problems problem.List
	for _, found := range build.Problems {
		if found.File != "" {
			found.File = filepath.Join(dir, found.File)
		}
		problems = append(problems, problem.Problem(found))
	}
	return problems
}

func (p *loadedProcess) sources() report.Sources {
	return report.Sources{Dir: p.source.Dir, Line: p.SourceLine}
}

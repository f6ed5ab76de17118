package loader

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/connect"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/report"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/workspace"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/problem"
)

// A Process is a compiled process, with the connections that its agents may open.
type Process struct {
	*engine.Process
	source engine.Source
	host   *engine.Host
	// Pools must be closed when its last task has ended.
	Pools *connect.Pools
}

// Load compiles the process that the arguments name.
func (l *Loader) Load(ctx context.Context, args []string) (*Process, error) {
	target, err := workspace.Resolve(args)
	if err != nil {
		return nil, err
	}
	return l.LoadTarget(ctx, target)
}

// LoadTarget compiles a process that has been found.
func (l *Loader) LoadTarget(ctx context.Context, target *workspace.Target) (*Process, error) {
	urls, err := l.Connections()
	if err != nil {
		return nil, err
	}
	source, variables, err := l.Source(target)
	if err != nil {
		return nil, err
	}
	l.UseState(target.Workspace)
	pools := connect.New(target.Connections(urls))
	return compile(ctx, l.newHost(pools, variables, source.Timeout), pools, source)
}

// Sibling compiles one more logic, with the process's connections, variables and time limit.
func (p *Process) Sibling(ctx context.Context, file string) (*Process, error) {
	return compile(ctx, p.host, p.Pools, engine.Source{
		Dir: filepath.Dir(file), Logics: []engine.Logic{{File: filepath.Base(file)}},
		Name: p.Identity().Name, Timeout: p.source.Timeout, Variables: p.source.Variables,
	})
}

func compile(ctx context.Context, host *engine.Host, pools *connect.Pools, source engine.Source) (*Process, error) {
	process, err := host.Compile(ctx, source)
	if err != nil {
		return nil, InFolder(source.Dir, err)
	}
	return &Process{process, source, host, pools}, nil
}

// InFolder gives the files of a build error the paths by which an editor can open them.
func InFolder(dir string, err error) error {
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

// Excerpts gives the source lines that the report of a failure shows.
func (p *Process) Excerpts() report.Sources {
	return report.Sources{Dir: p.source.Dir, Line: p.SourceLine}
}

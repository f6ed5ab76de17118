package host

import (
	"context"
	"errors"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/loader"
	"github.com/loc-host/loc-host/host/internal/workspace"
)

// A Process is a compiled process of a workspace. It is safe for any number of goroutines.
type Process struct {
	*engine.Process
	loaded    *loader.Process
	workspace *Workspace
}

// Process compiles the process with a name: that of its folder in the workspace, or of its entry in loc.yaml.
func (w *Workspace) Process(ctx context.Context, name string) (*Process, error) {
	target, err := w.loader.Workspace().Named(name, w.loader.Dir)
	if err != nil {
		return nil, err
	}
	return w.compile(ctx, target)
}

// ProcessAt compiles the process in a folder, or one of some logic files in order. The paths are relative to
// the working directory, or are in [Options.FS].
func (w *Workspace) ProcessAt(ctx context.Context, paths ...string) (*Process, error) {
	if len(paths) == 0 {
		return nil, errors.New("a process needs a folder or some files")
	}
	target, err := w.loader.Workspace().At(paths)
	if err != nil {
		return nil, err
	}
	return w.compile(ctx, target)
}

func (w *Workspace) compile(ctx context.Context, target *workspace.Target) (*Process, error) {
	loaded, err := w.loader.Compile(ctx, target)
	if err != nil {
		return nil, err
	}
	return &Process{loaded.Process, loaded, w}, nil
}

// Dir gives the folder that the files in its stacks are relative to.
func (p *Process) Dir() string { return p.loaded.Source.Dir }

// Run is [engine.Process.Run] with the workspace's [Options.Variables] and [Options.OnLog]. The task is not
// kept in the history; for that, use [Server.Run].
func (p *Process) Run(ctx context.Context, input engine.Input) (*engine.Task, error) {
	return p.workspace.runner.Run(ctx, p.Process, input)
}

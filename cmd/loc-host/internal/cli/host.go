package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/loc-host/loc-host/agents"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/connect"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/report"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/workspace"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/problem"
)

// A loadedProcess is a compiled process, with the connections that its agents may open.
type loadedProcess struct {
	*engine.Process
	dir   string
	pools *connect.Pools
}

// load joins a workspace's settings, the flags and the agents, and compiles what the arguments name.
func load(ctx context.Context, flags *commonFlags, args []string) (*loadedProcess, error) {
	urls, err := flags.connections()
	if err != nil {
		return nil, err
	}
	target, err := workspace.Resolve(args)
	if err != nil {
		return nil, err
	}
	source, variables, err := target.Source(flags.variables)
	if err != nil {
		return nil, err
	}
	source.Timeout = cmp.Or(flags.timeout, source.Timeout)

	tuneProcess(flags.memory, source.Timeout)

	pools := connect.New(target.Connections(urls))
	host := engine.New(engine.Options{
		Agents:     append(agents.Core(), pools.Agents()...),
		Variables:  variables,
		MaxPayload: flags.maxPayload,
		MaxMemory:  flags.memory,
	})
	process, err := host.Compile(ctx, source)
	if err != nil {
		return nil, inFolder(source.Dir, err)
	}
	return &loadedProcess{process, source.Dir, pools}, nil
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
	return report.Sources{Dir: p.dir, Line: p.SourceLine}
}

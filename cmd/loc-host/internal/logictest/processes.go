package logictest

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/loc-host/loc-host/agents/mock"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/workspace"
	"github.com/loc-host/loc-host/engine"
)

// processes finds and compiles each process once, however many tests and files run it.
type processes struct {
	ctx      context.Context // the run's, as no one test's end may spoil what the others share
	host     Host
	targets  memo[*workspace.Target]
	compiled memo[*process]
}

type process struct {
	Code
	real  mock.Real
	reads []string
}

func newProcesses(ctx context.Context, host Host) *processes { return &processes{ctx: ctx, host: host} }

// get gives the process that a test file in dir names, for a task with those variables. One that does
// not build comes with the error, for its reads.
func (p *processes) get(dir string, isLogic bool, names []string, variables map[string]string) (*process, error) {
	paths := make([]string, len(names))
	for i, name := range names {
		if paths[i] = name; !filepath.IsAbs(name) {
			paths[i] = filepath.Join(dir, name)
		}
	}
	key := fmt.Sprintf("%t %q", isLogic, paths)
	target, err := p.targets.get(key, func() (*workspace.Target, error) { return resolve(dir, isLogic, names[0], paths) })
	if err != nil {
		return nil, err
	}
	source, err := p.host.Source(target, nil)
	if err != nil { // perhaps for an unset ${NAME} in a variable that this test overrides
		key += fmt.Sprintf(" %q", slices.Sorted(maps.Keys(variables)))
		source, err = p.host.Source(target, variables)
	}
	if err != nil {
		return nil, err
	}
	return p.compiled.get(key, func() (*process, error) { return p.compile(target, source) })
}

func resolve(dir string, isLogic bool, name string, paths []string) (*workspace.Target, error) {
	info, err := os.Stat(paths[0])
	switch {
	case isLogic && err != nil:
		return nil, fmt.Errorf("there is no file %s: the path is relative to the test file, and has its extension", paths[0])
	case isLogic && info.IsDir():
		return nil, fmt.Errorf("%s is a folder: run it with runProcess", paths[0])
	case err != nil && len(paths) == 1:
		return workspace.ResolveName(dir, name)
	}
	return workspace.Resolve(paths)
}

func (p *processes) compile(target *workspace.Target, source engine.Source) (*process, error) {
	real, err := p.host.Real(target.Workspace)
	if err != nil {
		return nil, err
	}
	var read reads
	source.OnRead = read.add
	compiled, err := p.host.Compile(p.ctx, source)
	return &process{Code{compiled, source.Dir}, real, read.list()}, err
}

// A memo makes each value once. Those who want it meanwhile wait.
type memo[T any] struct{ makers sync.Map }

func (m *memo[T]) get(key string, build func() (T, error)) (T, error) {
	maker, _ := m.makers.LoadOrStore(key, sync.OnceValues(build))
	return maker.(func() (T, error))()
}

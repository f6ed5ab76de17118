// Package logictest runs the tests that people write for their logic.
//
// A test file is compiled as a process, and each of its tests is one task of it. Its runProcess calls
// an agent of this package, which runs another task with the agents of package mock.
package logictest

import (
	"context"
	"iter"
	"regexp"
	"runtime"
	"sync"
	"time"

	"github.com/loc-host/loc-host/agents/mock"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/workspace"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
)

// DefaultTimeout limits a test that sets no limit of its own.
const DefaultTimeout = 5 * time.Second

// A Host is what the command line decides. Its methods are called from any goroutine.
type Host interface {
	// Compile builds a process on a host with the agents that [Agents] gave. If files are watched,
	// it tells the source's OnRead of all that the process depends on, with its settings.
	Compile(context.Context, engine.Source) (*engine.Process, error)
	// Source gives a process with all its variables, but for those that are overridden.
	Source(target *workspace.Target, overridden map[string]string) (engine.Source, error)
	// Real gives the connections that a test may reach.
	Real(*workspace.Workspace) (mock.Real, error)
}

// Options say which tests run, and how.
type Options struct {
	// Pattern picks tests by their names, after those of their suites. Nil picks all.
	Pattern *regexp.Regexp
	// Timeout replaces [DefaultTimeout].
	Timeout time.Duration
	// Variables are those of every task, unless its test has one of the same name.
	Variables map[string]string
	// Serial runs one file at a time, for tests that share something real.
	Serial bool
	// OnLog gets what the tests themselves log.
	OnLog func(engine.LogEntry)
	// Journal, if there is one, lets a test that crashes the host fail alone.
	Journal *Journal
}

// Agents gives what a host needs beside the core agents to run test files.
func Agents() []agent.Agent { return []agent.Agent{newTestAgent()} }

// A run is one pass over some test files.
type run struct {
	Options
	host      Host
	processes *processes
}

// Run runs the tests of several files at once, and gives each file in order. It stops when ctx ends.
func Run(ctx context.Context, host Host, paths []string, options Options) iter.Seq[*File] {
	return func(yield func(*File) bool) {
		var workers sync.WaitGroup
		defer workers.Wait() // so that what a stopped test began on a real connection is rolled back
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		r := &run{options, host, newProcesses(ctx, host)}
		waiting, files := make(chan func(), len(paths)), make([]chan *File, len(paths))
		for i, path := range paths {
			files[i] = make(chan *File, 1)
			waiting <- func() { files[i] <- r.runFile(ctx, path) }
		}
		close(waiting)
		for range r.width() {
			workers.Go(func() {
				for work := range waiting {
					work()
				}
			})
		}
		for _, next := range files {
			if file := <-next; ctx.Err() != nil || !yield(file) {
				return
			}
		}
	}
}

func (r *run) width() int {
	if r.Serial || r.Journal.needsSerial() {
		return 1
	}
	return runtime.GOMAXPROCS(0)
}

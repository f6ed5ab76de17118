package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/engine/internal/vm"
)

// A Process is a compiled list of logics. It is immutable, and safe for any number of goroutines.
type Process struct {
	host     *Host
	build    build
	program  *vm.Program
	identity agent.Identity
	digest   string
	logics   []compiledLogic
	reused   *idleRuntimes // nil if each task has a new runtime
}

type compiledLogic struct {
	identity  agent.Identity
	file      int // among the program's files
	variables map[string]string
}

// Identity names the process.
func (p *Process) Identity() agent.Identity { return p.identity }

// SourceLine gives a line, counted from 1, of a file that a stack names, as it was when compiled.
func (p *Process) SourceLine(file string, line int) (text string, ok bool) {
	return p.program.Line(file, line)
}

// Sources gives the text of the process's own files, by the names that stacks use. Packages are left out.
func (p *Process) Sources() map[string]string { return p.program.Sources() }

// Digest identifies the process's code, with its packages and the order of its logics.
func (p *Process) Digest() string { return p.digest }

// Timeout is the time limit of its tasks.
func (p *Process) Timeout() time.Duration { return p.build.Source.Timeout }

// Logics names the logics, in order.
func (p *Process) Logics() []agent.Identity {
	logics := make([]agent.Identity, len(p.logics))
	for i, logic := range p.logics {
		logics[i] = logic.identity
	}
	return logics
}

// WithRevision gives the same process with a revision, for itself and each logic whose [Source] set none.
func (p *Process) WithRevision(revision int) *Process {
	revised := *p
	revised.logics = slices.Clone(p.logics)
	if p.build.Source.Revision == 0 {
		revised.identity.Revision = revision
	}
	for i, logic := range p.build.Source.Logics {
		if logic.Revision == 0 {
			revised.logics[i].identity.Revision = revision
		}
	}
	return &revised
}

// ErrPayloadTooLarge is why Run refuses a body past [Options.MaxPayload].
var ErrPayloadTooLarge = errors.New("the payload is too large")

// grace is how long a halted task has to stop and roll back before Run returns without it.
const grace = 750 * time.Millisecond

// Run runs one task and gives its record. It gives an error only if no logic ran.
//
// If ctx ends first, the task is stopped and rolled back: as a [Timeout] if its deadline passed,
// else as a [SystemError].
func (p *Process) Run(ctx context.Context, input Input) (*Task, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if limit := p.host.options.MaxPayload; int64(len(input.Body)) > limit {
		return nil, fmt.Errorf("%w: the limit is %d bytes", ErrPayloadTooLarge, limit)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, p.Timeout(), timeLimit(p.Timeout()))
	defer cancel()

	record := newRecorder(p, input)
	runtime, era := p.runtime(input.Agents)
	task := runtime.Begin(ctx, record)

	// The railway has its own goroutine because a built-in that is running cannot be interrupted.
	done := make(chan struct{})
	go func() {
		defer close(done)
		growStack(0)
		defer task.Close()
		if watchdog := p.host.watchdog; watchdog != nil {
			watchdog.watch(task, stop)
			defer watchdog.forget(task)
		}
		railway{p, task, record}.run()
	}()
	select {
	case <-done:
		if leftover := task.Leftover(); p.reused != nil && leftover != nil && input.Agents == nil {
			p.reused.keep(leftover, era)
		}
	case <-ctx.Done():
		halt(ctx, task, record, done)
	}
	return record.task, nil
}

// growStack gives a new goroutine the stack that a task needs, at once and while there is nothing on it
// to move. Doubling it again and again from deep in goja is a thirtieth of a small task's time.
//
//go:noinline
func growStack(i int) byte {
	var room [24 << 10]byte
	return room[i]
}

func (p *Process) runtime(agents []agent.Agent) (runtime *vm.Runtime, era int) {
	if agents != nil {
		return vm.NewRuntime(p.program, byName(agents)), 0
	}
	if p.reused != nil {
		runtime, era = p.reused.take()
	}
	if runtime == nil {
		runtime = vm.NewRuntime(p.program, p.host.agents)
	}
	return runtime, era
}

// halt stops a task whose context has ended.
func halt(ctx context.Context, task *vm.Task, record *recorder, done <-chan struct{}) {
	task.Interrupt()
	select {
	case <-done:
	case <-time.After(grace):
		record.halted(&vm.Halt{Cause: context.Cause(ctx), Stuck: true})
		go task.Close()
	}
}

// A timeLimit is the cause of a task's end when its time has run out.
type timeLimit time.Duration

func (t timeLimit) Error() string {
	return "the task passed its time limit of " + time.Duration(t).String()
}

func (timeLimit) Unwrap() error { return context.DeadlineExceeded }

package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/engine/internal/guard"
	"github.com/loc-host/loc-host/engine/internal/railway"
	"github.com/loc-host/loc-host/engine/internal/sandbox"
	"github.com/loc-host/loc-host/engine/internal/vm"
	"github.com/loc-host/loc-host/engine/internal/vm/trace"
)

// mostRestarts is how often a task starts again after losing its sandbox. The last time it runs alone.
const mostRestarts = 2

// runInSandbox runs a task, and starts it again if its sandbox is lost before it has sent a write.
//
// A task that seems to have crashed its sandbox starts again too, alone: Go names the goroutine that was
// running, which is not always the one at fault.
func (p *Process) runInSandbox(ctx context.Context, job *railway.Job, agents map[string]agent.Agent, onLog func(LogEntry)) (*Task, error) {
	pool := p.host.options.Sandboxes.pool
	// Agents of the task's own are a test's, and would see its calls twice.
	alone := agents != nil
	lease, err := pool.Acquire(ctx, p.code, alone)
	if err != nil {
		return nil, err
	}
	for restarts := 1; ; restarts++ {
		record := newRecorder(p.plan, job, onLog)
		loss, stopped := p.attempt(ctx, lease, job, record, agents)
		if loss == nil {
			return record.finish(), nil
		}
		// The system names no task when it kills a sandbox, as for its memory.
		if loss.Suspect || alone && stopped == nil {
			pool.Quarantine(p.code)
		}
		if stopped != nil {
			return p.abandon(record, stopped, false), nil
		}
		final := alone || record.HasWritten()
		if final && loss.Halt != nil {
			// Other tasks that grow meanwhile hide what its end freed, so it may well be at fault.
			record.Halted(loss.Halt)
			return record.finish(), nil
		}
		if final {
			return p.abandon(record, describeLoss(loss, alone), !loss.Suspect && !alone), nil
		}

		alone = loss.Suspect || restarts == mostRestarts
		if lease, err = pool.Acquire(ctx, p.code, alone); err != nil {
			return p.abandon(record, fmt.Errorf("its sandbox was lost (%w), and the task could not start again: %w", loss.Cause, err), true), nil
		}
	}
}

// attempt runs a task once. Each attempt has the whole time limit, as a restart is not the task's doing.
// stopped is the cause of the context's end, if it has ended.
func (p *Process) attempt(ctx context.Context, lease *sandbox.Lease, job *railway.Job, record *recorder, agents map[string]agent.Agent) (loss *sandbox.Loss, stopped error) {
	ctx, cancel := p.withTimeLimit(ctx)
	defer cancel()
	loss = lease.Run(ctx, job, record, agents)
	return loss, context.Cause(ctx)
}

func describeLoss(loss *sandbox.Loss, alone bool) error {
	_, overrun := errors.AsType[*guard.Overrun](loss.Cause)
	switch {
	case loss.Suspect && overrun:
		return fmt.Errorf("%w in a call that cannot be interrupted", loss.Cause)
	case loss.Suspect:
		return fmt.Errorf("the task crashed its sandbox (%w): look for a value that is huge, or nested very deeply", loss.Cause)
	case alone:
		return fmt.Errorf("the task lost a sandbox in which it ran alone (%w)", loss.Cause)
	case overrun:
		loss.Cause = errors.New("another task took too much memory")
	}
	return fmt.Errorf("the task lost its sandbox through no fault of its own (%w), and cannot start again because it has sent a write", loss.Cause)
}

// abandon ends the record of a task whose sandbox can say no more of it.
func (p *Process) abandon(record *recorder, cause error, bystander bool) *Task {
	file := p.build.Source.Logics[record.Place()].File
	record.Halted(&vm.Halt{Cause: cause, Frames: trace.Frame{File: file}.String()})
	task := record.finish()
	task.Bystander = bystander
	return task
}

package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/engine/internal/railway"
)

// ErrPayloadTooLarge is why Run refuses a body past [Options.MaxPayload].
var ErrPayloadTooLarge = errors.New("the payload is too large")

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
	var agents map[string]agent.Agent
	if input.Agents != nil {
		agents = byName(input.Agents)
	}
	if p.code != nil {
		return p.runInSandbox(ctx, p.job(&input), agents, input.OnLog)
	}
	return p.runHere(ctx, p.job(&input), agents, input.OnLog), nil
}

// runHere runs a task in this program's own process.
func (p *Process) runHere(ctx context.Context, job *railway.Job, agents map[string]agent.Agent, onLog func(LogEntry)) *Task {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := p.withTimeLimit(ctx)
	defer cancel()

	record := newRecorder(p.plan, job, onLog)
	task := &railway.Task{Plan: p.plan, Job: job, Record: record, Account: p.host.guard.Open(0, stop)}
	done := make(chan struct{})
	p.executor.Start(ctx, task, agents, func() { close(done) })
	<-done
	return record.finish()
}

func (p *Process) withTimeLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, p.Timeout(), timeLimit(p.Timeout()))
}

// A timeLimit is the cause of a task's end when its time has run out.
type timeLimit time.Duration

func (t timeLimit) Error() string {
	return "the task passed its time limit of " + time.Duration(t).String()
}

func (timeLimit) Unwrap() error { return context.DeadlineExceeded }

package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/engine/internal/railway"
	"github.com/loc-host/loc-host/engine/internal/vm"
)

// ErrPayloadTooLarge is why Run refuses a body past [Options.MaxPayload].
var ErrPayloadTooLarge = errors.New("the payload is too large")

// Run runs one task and gives its record. It gives an error only if no logic ran.
//
// If ctx ends first, the task is stopped and rolled back: as a [Timeout] if its deadline passed,
// else as a [SystemError]. Run then still calls each undo that is due, with a time limit of its own.
func (p *Process) Run(ctx context.Context, input Input) (*Task, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if limit := p.host.options.MaxPayload; int64(len(input.Body)) > limit && input.Checkpoint == nil {
		return nil, fmt.Errorf("%w: the limit is %d bytes", ErrPayloadTooLarge, limit)
	}
	job, err := p.job(&input)
	if err != nil {
		return nil, err
	}
	r := &run{Process: p, input: &input, job: job}
	if input.Agents != nil {
		r.agents = byName(input.Agents)
	}

	var task *Task
	if input.Checkpoint != nil {
		task, err = r.restore(input.Checkpoint)
	} else {
		task, err = r.leg(ctx, job, nil)
	}
	if err != nil {
		return nil, err
	}
	task = r.seeThrough(ctx, task)
	if r.logicGone {
		task.checkpoint.SessionLost = true // its undos have read it, but no logic of today's can go on from it
	}
	return task, nil
}

// A run takes a task to its end, in one leg or several. Each leg has a runtime and a recorder of its own, and
// goes on from the record and the checkpoint that the one before has left.
type run struct {
	*Process
	input  *Input
	job    *railway.Job
	agents map[string]agent.Agent // nil for the host's
	// deadline is the end of the time limit. It is zero until that has begun.
	deadline time.Time
	// lostUndos counts the legs after a halt that lost their sandbox.
	lostUndos int
	// logicGone tells that the task has failed for a logic that the process has lost.
	logicGone bool
}

// seeThrough follows a leg with others until the task has ended, or is left to wait.
func (r *run) seeThrough(ctx context.Context, task *Task) *Task {
	for {
		switch {
		case task.Status == Waiting && r.leavesWaiting(task):
			return task
		case task.Status == Waiting:
			task = r.goOn(ctx, task)
		case task.cutShort || task.Status != Complete && len(task.checkpoint.Undo) > 0:
			task = r.recover(ctx, task)
		default:
			return task
		}
	}
}

func (r *run) leavesWaiting(task *Task) bool {
	long := r.input.LongPause
	return task.postponed || long > 0 && time.Until(task.checkpoint.NotBefore) >= long
}

// goOn waits out a task's pause, and runs it from its checkpoint.
func (r *run) goOn(ctx context.Context, task *Task) *Task {
	job := r.jobAfter(task)
	if err := r.pause(ctx, task); err != nil {
		return r.halt(job, task, &vm.Halt{Cause: err, Awaited: "the next try"})
	}
	return r.laterLeg(ctx, job, task)
}

func (r *run) pause(ctx context.Context, task *Task) error {
	left := time.Until(task.checkpoint.NotBefore)
	ctx, cancel := r.withTimeLimit(ctx)
	defer cancel()
	if tries := task.Logics[task.checkpoint.Place].Tries; r.input.Sleep != nil && len(tries) > 0 {
		return r.input.Sleep(ctx, time.Duration(tries[len(tries)-1].PauseMs*float64(time.Millisecond)))
	}
	if left <= 0 {
		return nil
	}
	select {
	case <-time.After(left):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// recover asks the retry of a logic that was cut short, or calls the undos of a task that was halted.
func (r *run) recover(ctx context.Context, task *Task) *Task {
	job := r.jobAfter(task)
	job.Error = task.Error.exception()
	job.From.Halted = true
	job.From.CutShort = task.cutShort && ctx.Err() == nil
	r.deadline = time.Time{}
	return r.laterLeg(context.WithoutCancel(ctx), job, task)
}

// jobAfter gives the job of a leg that starts at a task's checkpoint.
func (r *run) jobAfter(task *Task) *railway.Job {
	job := *r.job
	from := task.checkpoint
	job.From = railway.Start{Place: from.Place, Tries: len(task.Logics[from.Place].Tries), Session: from.Session, Undo: from.Undo}
	job.From.SessionLost = from.SessionLost
	return &job
}

// laterLeg runs a leg after the first. If that cannot start, the task has a record all the same.
func (r *run) laterLeg(ctx context.Context, job *railway.Job, earlier *Task) *Task {
	task, err := r.leg(ctx, job, earlier)
	if err != nil {
		return r.halt(job, earlier, &vm.Halt{Cause: err})
	}
	return task
}

// halt ends a leg that has not begun.
func (r *run) halt(job *railway.Job, earlier *Task, halt *vm.Halt) *Task {
	record := r.newRecorder(job, earlier)
	halt.Frames = r.fileFrame(record.Place())
	record.Halted(halt)
	return record.finish()
}

// leg runs a task in one runtime. earlier is nil for the first.
func (r *run) leg(ctx context.Context, job *railway.Job, earlier *Task) (*Task, error) {
	if r.code != nil {
		return r.legInSandbox(ctx, job, earlier)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := r.withTimeLimit(ctx)
	defer cancel()

	record := r.newRecorder(job, earlier)
	task := &railway.Task{Plan: r.plan, Job: job, Record: record, Account: r.host.guard.Open(0, stop)}
	done := make(chan struct{})
	r.executor.Start(ctx, task, r.agents, func() { close(done) })
	<-done
	return record.finish(), nil
}

func (r *run) withTimeLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.deadline.IsZero() {
		r.deadline = time.Now().Add(r.Timeout())
	}
	return context.WithDeadlineCause(ctx, r.deadline, timeLimit(r.Timeout()))
}

// A timeLimit is the cause of a task's end when its time has run out.
type timeLimit time.Duration

func (t timeLimit) Error() string {
	return "the task passed its time limit of " + time.Duration(t).String()
}

func (timeLimit) Unwrap() error { return context.DeadlineExceeded }

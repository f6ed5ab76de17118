package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/checkpoint"
	"github.com/loc-host/loc-host/host/internal/execution"
	"github.com/loc-host/loc-host/host/internal/history"
	"github.com/loc-host/loc-host/host/internal/lease"
)

// A Refusal says why a task cannot be resumed.
type Refusal struct {
	TaskID string
	Reason error
}

func (r *Refusal) Error() string {
	return "task " + r.TaskID + " cannot be resumed: " + r.Reason.Error()
}
func (r *Refusal) Unwrap() error { return r.Reason }

// PlanResume gives the checkpoint from which a failed task would be resumed, or a [*Refusal]. process is nil if
// there is none any more.
func PlanResume(ctx context.Context, store *history.Store, failed execution.Record, process *engine.Process, force bool) (*engine.Checkpoint, error) {
	id := failed.Task.TaskID
	// The checkpoint is read first, so that one which is gone is explained by a successor.
	stored, err := store.Checkpoint(ctx, id)
	if err != nil {
		return nil, err
	}
	successor, err := store.Successor(ctx, id)
	if err != nil {
		return nil, err
	}
	queued, err := store.IsQueued(ctx, failed)
	if err != nil {
		return nil, err
	}

	var from *engine.Checkpoint
	switch {
	case failed.Execution.Trigger.Type == execution.Process:
		err = fmt.Errorf("it was called by task %s: resume that", failed.Execution.Trigger.ID)
	case successor != "":
		err = fmt.Errorf("%w: task %s has taken its place", history.ErrResolved, successor)
	case queued && failed.Task.Status != engine.Complete:
		err = errors.New("it is being tried again")
	case process == nil:
		err = fmt.Errorf("there is no process %q any more", failed.Process)
	default:
		from, err = process.Resume(failed.Task, stored.Checkpoint, force)
	}
	if err != nil {
		return nil, &Refusal{TaskID: id, Reason: err}
	}
	return from, nil
}

// Resume resolves a failed task, and gives the job of the new one that takes its place. That is durable, so if
// this node dies before it has run the job, another one does.
func (r *Runner) Resume(ctx context.Context, failed execution.Record, process *engine.Process, force bool) (Job, error) {
	store := r.History.Store()
	from, err := PlanResume(ctx, store, failed, process, force)
	if err != nil {
		return Job{}, err
	}
	job := Job{
		Execution: failed.Resume(), Name: failed.Process, Process: process,
		TaskID: from.Task.TaskID, Lease: r.Node.Lease(), Continue: true,
	}
	from.Task.ExecutionID = job.Execution.ID
	first, err := (&journal{job: job}).next(from)
	if err != nil {
		return Job{}, err
	}
	err = store.Succeed(ctx, failed.Task.TaskID, first)
	if errors.Is(err, history.ErrResolved) {
		err = &Refusal{TaskID: failed.Task.TaskID, Reason: err}
	}
	return job, err
}

// Adopt takes a task from a dead node, and gives its job, without the process. It gives nil if another node was
// quicker. After an error it can be called again.
func (r *Runner) Adopt(ctx context.Context, orphan history.Orphan, held *lease.Lease) (*Job, error) {
	store := r.History.Store()
	if adopted, err := store.Adopt(ctx, orphan, held.ID()); !adopted {
		return nil, err
	}
	stored, err := store.Checkpoint(ctx, orphan.TaskID)
	if err != nil && !errors.Is(err, checkpoint.ErrDamaged) {
		return nil, err
	}
	return unfinishedJob(orphan.TaskID, stored, held)
}

// unfinishedJob gives the job that goes on with a task whose checkpoint holds its request, without the process.
func unfinishedJob(taskID string, stored history.Stored, held *lease.Lease) (*Job, error) {
	request, err := checkpoint.DecodeRequest(stored.Request)
	if err != nil {
		return nil, err
	}
	return &Job{Execution: request.Execution, Name: request.Process, TaskID: taskID, Lease: held, Continue: true}, nil
}

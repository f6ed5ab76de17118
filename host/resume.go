package host

import (
	"context"
	"errors"
	"math"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/history"
	"github.com/loc-host/loc-host/host/internal/lease"
	"github.com/loc-host/loc-host/host/internal/runner"
	"github.com/loc-host/loc-host/host/internal/state"
)

// A ResumeRefusal is the error that says why a task cannot be resumed. If it wraps [engine.ErrNeedsForce],
// [ResumeOptions.Force] overrules it.
type ResumeRefusal = runner.Refusal

// ResumeOptions configure [Workspace.Resume].
type ResumeOptions struct {
	// Force resumes a task although that could do a write twice.
	Force bool
}

// Resume runs a failed task's logic and those after it, on today's code, from its checkpoint. It adds the new task
// to the history, and also gives the process as it compiled it. With an error and no task, nothing ran.
func (w *Workspace) Resume(ctx context.Context, failed Record, options ResumeOptions) (*engine.Task, *Process, error) {
	db, store, err := w.openHistory(ctx)
	if err != nil {
		return nil, nil, err
	}
	process, err := w.compileServed(ctx, store, failed.Process)
	if errors.Is(err, errNoProcess) {
		err = &ResumeRefusal{TaskID: failed.Task.TaskID, Reason: err}
	}
	if err != nil {
		return nil, nil, err
	}
	var record Record
	err = w.besideServer(ctx, db, func(r *runner.Runner) error {
		job, err := r.Resume(ctx, failed, process.Process, options.Force)
		if err == nil {
			record, err = r.ExecuteDurably(ctx, job)
		}
		return err
	})
	return record.Task, process, err
}

// Unresolved gives the ids of the failed tasks that have a checkpoint, oldest first: those of one process, or
// all if that is "".
func (w *Workspace) Unresolved(ctx context.Context, process string) ([]string, error) {
	_, store, err := w.openHistory(ctx)
	if err != nil {
		return nil, err
	}
	return store.Unresolved(ctx, process)
}

// besideServer runs tasks that the history keeps, whether or not a server is using the state. If this program
// is killed meanwhile, a server sees them through.
func (w *Workspace) besideServer(ctx context.Context, db *state.DB, use func(*runner.Runner) error) error {
	node, err := lease.Join(ctx, db, lease.Options{Warn: w.warnOf})
	if err != nil {
		return err
	}
	defer node.Close() // if that fails, the lease expires
	r := w.runner
	r.Node = node
	r.Children.Find = w.findKeptChild(history.NewStore(db))
	// Pruning is left to the server, which knows how much is to be kept.
	r.History = history.NewWriter(db, history.Options{MaxAge: math.MaxInt64, MaxSize: math.MaxInt64})
	err = use(&r)
	if err := r.History.Close(); err != nil {
		w.warn("the task is not in the history: " + err.Error())
	}
	return err
}

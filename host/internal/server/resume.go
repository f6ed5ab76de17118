package server

import (
	"context"

	"github.com/loc-host/loc-host/host/internal/execution"
	"github.com/loc-host/loc-host/host/internal/runner"
)

// checkResume gives a [*runner.Refusal] if a task cannot be resumed without force.
func (s *Server) checkResume(ctx context.Context, failed execution.Record) error {
	_, err := runner.PlanResume(ctx, s.store, failed, s.site.Load().job(failed.Execution, failed.Process).Process, false)
	return err
}

// resume runs a failed task from its checkpoint, and gives the id of the new task once that is in the history.
func (s *Server) resume(ctx context.Context, failed execution.Record, force bool) (string, error) {
	if !s.serving.TryRLock() {
		return "", ErrStopping
	}
	defer s.serving.RUnlock()
	site := s.site.Load()
	release, err := site.awaitSlot(ctx, failed.Process)
	if err != nil {
		return "", err
	}
	defer release()

	ctx = context.WithoutCancel(ctx) // a client that hangs up does not stop its task
	job, err := s.runner.Resume(ctx, failed, site.job(failed.Execution, failed.Process).Process, force)
	if err != nil {
		return "", err
	}
	_, err = s.runner.ExecuteDurably(ctx, job)
	return job.TaskID, err
}

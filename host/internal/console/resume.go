package console

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/execution"
	"github.com/loc-host/loc-host/host/internal/mount"
	"github.com/loc-host/loc-host/host/internal/runner"
)

// A resumeOffer is what a failed task's page says of resuming it.
type resumeOffer struct {
	// Successor is the id of the task that has taken its place.
	Successor string
	// Objection is why it cannot be resumed, or why a person must confirm that.
	Objection  string
	NeedsForce bool
}

// offerResume gives nil for a task that has not failed.
func (c *console) offerResume(ctx context.Context, record execution.Record) (*resumeOffer, error) {
	if record.Task.Status == engine.Complete || c.Resume == nil {
		return nil, nil
	}
	successor, err := c.History.Successor(ctx, record.Task.TaskID)
	if err != nil || successor != "" {
		return &resumeOffer{Successor: successor}, err
	}
	err = c.CheckResume(ctx, record)
	if refused, ok := errors.AsType[*runner.Refusal](err); ok {
		return &resumeOffer{Objection: refused.Reason.Error(), NeedsForce: errors.Is(err, engine.ErrNeedsForce)}, nil
	}
	return &resumeOffer{}, err
}

func (c *console) resume(w http.ResponseWriter, r *http.Request) error {
	record, err := c.record(r)
	if err != nil {
		return err
	}
	id, err := c.Resume(r.Context(), record, r.PostFormValue("force") != "")
	if _, refused := errors.AsType[*runner.Refusal](err); refused {
		return &refusal{http.StatusConflict, "The task was not resumed", err.Error()}
	}
	if err != nil {
		return &refusal{http.StatusInternalServerError, "Resuming failed", err.Error()}
	}
	http.Redirect(w, r, mount.Prefix(r)+"/tasks/"+url.PathEscape(id), http.StatusSeeOther)
	return nil
}

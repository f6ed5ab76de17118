package host

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/host/internal/execution"
	"github.com/loc-host/loc-host/host/internal/history"
	"github.com/loc-host/loc-host/host/internal/queue"
	"github.com/loc-host/loc-host/internal/netfault"
)

// Callee gives the process that logic gets when it gives a name to ProcessAgent. It is compiled only once.
func (w *Workspace) Callee(ctx context.Context, name string) (*Process, error) {
	loaded, err := w.loader.Callee(ctx, name)
	if err != nil {
		return nil, err
	}
	return &Process{loaded.Process, loaded, w}, nil
}

// Children gives the tasks in the history that a task has called or enqueued, oldest first. The other way round,
// a child's trigger has the id of its parent.
func (w *Workspace) Children(ctx context.Context, taskID string) ([]TaskSummary, error) {
	_, store, err := w.openHistory(ctx)
	if err != nil {
		return nil, err
	}
	return store.Children(ctx, taskID, math.MaxInt)
}

// findChild is how the tasks of a workspace find their children, outside a server.
func (w *Workspace) findChild(ctx context.Context, name string) (*engine.Process, error) {
	loaded, err := w.loader.Callee(ctx, name)
	if err != nil {
		return nil, err
	}
	return loaded.Process, nil
}

// findKeptChild is like findChild for children that go into the history, whose code needs a revision there.
func (w *Workspace) findKeptChild(store *history.Store) func(context.Context, string) (*engine.Process, error) {
	var mu sync.Mutex
	found := map[string]*engine.Process{}
	return func(ctx context.Context, name string) (*engine.Process, error) {
		mu.Lock()
		defer mu.Unlock()
		if found[name] != nil {
			return found[name], nil
		}
		process, err := w.findChild(ctx, name)
		if err != nil {
			return nil, err
		}
		revision, err := store.TrialRevision(ctx, name, process.Digest(), process.Sources())
		if err != nil {
			return nil, err
		}
		found[name] = process.WithRevision(revision)
		return found[name], nil
	}
}

// storeChild puts what logic has enqueued into the state, which it makes if there is none.
func (w *Workspace) storeChild(ctx context.Context, e *execution.Execution, at time.Time, key string) (string, error) {
	if limit := w.loader.MaxPayload; int64(len(e.Request.Body)) > limit {
		return "", fmt.Errorf("%w: the limit is %d bytes", engine.ErrPayloadTooLarge, limit)
	}
	db, err := w.loader.State.Open(ctx)
	if err != nil {
		return "", err
	}
	id, err := queue.Store(ctx, db, e, queue.When{At: at, Key: key})
	if err == nil {
		return id, nil
	}
	failure := &agent.Error{Err: fmt.Errorf("storing the execution: %w", err)}
	if errors.Is(err, queue.ErrInDoubt) {
		failure.Fields = netfault.InDoubt()
	}
	return "", failure
}

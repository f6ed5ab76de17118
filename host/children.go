package host

import (
	"context"
	"math"
	"sync"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/history"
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

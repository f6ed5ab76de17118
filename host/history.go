package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"strings"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/execution"
	"github.com/loc-host/loc-host/host/internal/history"
	"github.com/loc-host/loc-host/host/internal/runner"
	"github.com/loc-host/loc-host/host/internal/state"
)

type (
	// A TaskSummary is what a list shows of a task in the history.
	TaskSummary = history.Summary
	// A Record is a task in the history, with the execution that it belongs to.
	Record = execution.Record
)

// ErrNotFound is the error for an id that the history does not have.
var ErrNotFound = history.ErrNotFound

// A TaskFilter chooses tasks. A field that is zero lets all pass.
type TaskFilter struct {
	Process string
	Status  engine.Status
}

// openHistory opens the state that a server has made.
func (w *Workspace) openHistory(ctx context.Context) (*state.DB, *history.Store, error) {
	db, err := w.loader.State.OpenExisting(ctx)
	if errors.Is(err, state.ErrNone) {
		err = fmt.Errorf("%w: only serve keeps a history, and if it was given --state, this command needs the same", err)
	}
	if err != nil {
		return nil, nil, err
	}
	return db, history.NewStore(db), nil
}

// Tasks lists the tasks in the history, newest first. It works while this or another program serves the workspace.
func (w *Workspace) Tasks(ctx context.Context, filter TaskFilter) iter.Seq2[TaskSummary, error] {
	return func(yield func(TaskSummary, error) bool) {
		_, store, err := w.openHistory(ctx)
		page := history.Filter{Process: filter.Process, Status: filter.Status, Limit: 200}
		for err == nil {
			var tasks []TaskSummary
			tasks, page.Cursor, err = store.Tasks(ctx, page)
			for _, task := range tasks {
				if !yield(task, nil) {
					return
				}
			}
			if err == nil && page.Cursor == "" {
				return
			}
		}
		yield(TaskSummary{}, err)
	}
}

// Records gives the task with an id, or the tasks of the execution with that id.
func (w *Workspace) Records(ctx context.Context, id string) ([]Record, error) {
	_, store, err := w.openHistory(ctx)
	if err != nil {
		return nil, err
	}
	record, err := store.Task(ctx, id)
	if !errors.Is(err, ErrNotFound) {
		return []Record{record}, err
	}
	return store.Execution(ctx, id)
}

// Sources gives the files of the code that a task ran, by the names in its stacks. It gives none if the history
// no longer has them.
func (w *Workspace) Sources(ctx context.Context, record Record) (map[string]string, error) {
	_, store, err := w.openHistory(ctx)
	if err != nil {
		return nil, err
	}
	files, err := store.Sources(ctx, record.Process, record.Code)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return files, err
}

// ReplayOptions supply what the history does not keep of a request: its credentials.
type ReplayOptions struct {
	// Header adds headers or replaces them, and Query is added to the query string.
	Header http.Header
	Query  string
}

// Replay runs a task's payload again on today's code, and adds the new task to the history. It also gives the
// process as it compiled it. An error means that nothing ran.
func (w *Workspace) Replay(ctx context.Context, earlier Record, options ReplayOptions) (*engine.Task, *Process, error) {
	again, err := earlier.Replay()
	if err != nil {
		return nil, nil, err
	}
	if request := again.Request; request != nil {
		maps.Copy(request.Header, options.Header)
		if options.Query != "" {
			request.Query = strings.TrimPrefix(request.Query+"&"+options.Query, "&")
		}
	}
	db, store, err := w.openHistory(ctx)
	if err != nil {
		return nil, nil, err
	}
	process, err := w.compileServed(ctx, store, earlier.Process)
	if err != nil {
		return nil, nil, err
	}

	var record Record
	err = w.besideServer(ctx, db, func(r *runner.Runner) error {
		record = r.Execute(ctx, runner.Job{Execution: again, Name: earlier.Process, Process: process.Process})
		return nil
	})
	return record.Task, process, err
}

var errNoProcess = errors.New("no process")

// compileServed compiles a process by the name that a server gives it, with the revision that its code has in the history.
func (w *Workspace) compileServed(ctx context.Context, store *history.Store, name string) (*Process, error) {
	targets, err := w.loader.Workspace().Served(w.loader.Dir)
	if err != nil || targets[name] == nil {
		return nil, cmp.Or(err, fmt.Errorf("%s has %w %q any more", w.loader.Dir, errNoProcess, name))
	}
	process, err := w.compile(ctx, targets[name])
	if err != nil {
		return nil, err
	}
	revision, err := store.TrialRevision(ctx, name, process.Digest(), process.Sources())
	process.Process = process.WithRevision(revision)
	return process, err
}

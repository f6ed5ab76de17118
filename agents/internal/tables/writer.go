package tables

import (
	"context"
	"slices"
	"sync"
)

// A Writer makes changes durable. Those that arrive during one commit share the next, so the wait for
// the disk is paid once for all of them. It has a goroutine only while there is something to write.
type Writer[Change any] struct {
	tables *Tables
	apply  func(context.Context, Tx, []Change) error

	mu      sync.Mutex
	next    *group[Change]
	writing bool
}

// A group is the changes of one transaction.
type group[Change any] struct {
	// changes has one entry for each caller that is waiting.
	changes []*Change
	ctx     context.Context
	cancel  context.CancelFunc
	done    chan struct{}
	err     error
}

// NewWriter makes a writer whose transactions are filled by apply, with changes in the order of their arrival.
func NewWriter[Change any](tables *Tables, apply func(context.Context, Tx, []Change) error) *Writer[Change] {
	return &Writer[Change]{tables: tables, apply: apply}
}

// Write returns when the change is committed. If ctx ends first, the change is made whole or not at all.
func (w *Writer[Change]) Write(ctx context.Context, change Change) error {
	g := w.join(&change)
	select {
	case <-g.done:
		return g.err
	case <-ctx.Done():
		w.leave(g, &change)
		return ctx.Err()
	}
}

func (w *Writer[Change]) join(change *Change) *group[Change] {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.next == nil {
		// The context is the group's own, so that one task's deadline does not fail the others.
		ctx, cancel := context.WithCancel(context.Background())
		w.next = &group[Change]{ctx: ctx, cancel: cancel, done: make(chan struct{})}
	}
	w.next.changes = append(w.next.changes, change)
	if !w.writing {
		w.writing = true
		go w.drain()
	}
	return w.next
}

// leave withdraws a change that has not been started on, and ends a group that nobody waits for.
func (w *Writer[Change]) leave(g *group[Change], change *Change) {
	w.mu.Lock()
	defer w.mu.Unlock()
	g.changes = slices.DeleteFunc(g.changes, func(other *Change) bool { return other == change })
	if len(g.changes) == 0 {
		g.cancel()
		if w.next == g {
			w.next = nil
		}
	}
}

func (w *Writer[Change]) drain() {
	for g, changes := w.take(); g != nil; g, changes = w.take() {
		g.err = w.commit(g.ctx, changes)
		g.cancel()
		close(g.done)
	}
}

func (w *Writer[Change]) take() (g *group[Change], changes []Change) {
	w.mu.Lock()
	defer w.mu.Unlock()
	g, w.next = w.next, nil
	if w.writing = g != nil; w.writing {
		for _, change := range g.changes {
			changes = append(changes, *change)
		}
	}
	return g, changes
}

func (w *Writer[Change]) commit(ctx context.Context, changes []Change) error {
	db, err := w.tables.DB(ctx)
	if err != nil {
		return err
	}
	return transact(ctx, db, func(tx Tx) error { return w.apply(ctx, tx, changes) })
}

package history

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/loc-host/loc-host/host/internal/execution"
	"github.com/loc-host/loc-host/host/internal/state"
)

// The limits that apply where [Options] leaves them zero.
const (
	DefaultMaxAge  = 7 * 24 * time.Hour
	DefaultMaxSize = 1 << 30
)

// Options configure a [Writer].
type Options struct {
	// Past MaxAge, or while all tasks together have more than MaxSize bytes, the oldest are dropped.
	MaxAge  time.Duration
	MaxSize int64
	// Served, if there is one, gives the code that this node serves for each process. Its source is
	// kept even if another node has brought later code.
	Served func() map[string]string
	// Warn is told once when writing or pruning begins to fail, and of a record that cannot be kept.
	Warn func(error)
}

// A Writer adds records to the history in batches, and prunes it. It is safe for concurrent use.
type Writer struct {
	db      *state.DB
	options Options
	buffer  buffer

	// wake tells the loop that the buffer has grown, and stop that it is to end.
	wake, stop chan struct{}
	loop       sync.WaitGroup
	close      func() error
}

// NewWriter starts a writer, which the caller closes before the database.
func NewWriter(db *state.DB, options Options) *Writer {
	options.MaxAge = cmp.Or(options.MaxAge, DefaultMaxAge)
	options.MaxSize = cmp.Or(options.MaxSize, DefaultMaxSize)
	if options.Warn == nil {
		options.Warn = func(error) {}
	}
	w := &Writer{db: db, options: options, wake: make(chan struct{}, 1), stop: make(chan struct{})}
	w.buffer.changed = make(chan struct{})
	w.close = sync.OnceValue(w.drain)
	w.loop.Go((&loop{Writer: w}).run)
	return w
}

// Add has a record written within a second. It waits while too much is held, as long as writing makes
// progress. If writing fails, it holds the record and returns: see [Writer.Err].
//
// The record is not changed, nor used after Add has returned. A task that the history has is not written again.
func (w *Writer) Add(record execution.Record) {
	// Waiting comes first, so that those who wait hold no second copy of their payload.
	w.buffer.waitForRoomOrFailure()
	if err := w.put(context.Background(), record, false); err != nil {
		w.options.Warn(err)
	}
}

// Save is like [Writer.Add], but returns once the record is durable. While writing fails it waits.
// If ctx ends first, the record may yet be written, and saving it again does no harm.
func (w *Writer) Save(ctx context.Context, record execution.Record) error {
	if err := w.buffer.waitForRoom(ctx); err != nil {
		return err
	}
	return w.put(ctx, record, true)
}

func (w *Writer) put(ctx context.Context, record execution.Record, wait bool) error {
	r, err := newRow(record)
	if err != nil {
		return fmt.Errorf("the history cannot keep a task of %s: %w", record.Process, err)
	}
	place, ok := w.buffer.put(r, wait)
	if !ok {
		// A task that outlasts Close has no batch to join.
		_, err := w.write([]*row{r})
		return err
	}
	select {
	case w.wake <- struct{}{}:
	default:
	}
	if !wait {
		return nil
	}
	return w.buffer.waitUntilWritten(ctx, place)
}

// Err is not nil while writing fails and the buffer is full. The caller then starts no more tasks.
func (w *Writer) Err() error {
	return w.buffer.blocked()
}

// Close writes what is held. Its error says how many records could not be written.
func (w *Writer) Close() error {
	return w.close()
}

func (w *Writer) drain() error {
	close(w.stop)
	w.loop.Wait()
	for w.buffer.close(false) > 0 {
		if _, err := w.flush(); err != nil {
			return fmt.Errorf("%w; records lost: %d", err, w.buffer.close(true))
		}
	}
	return nil
}

// flush writes one batch, and gives the size of the history.
func (w *Writer) flush() (size int64, err error) {
	batch := w.buffer.batch()
	size, err = w.write(batch)
	w.buffer.settle(batch, err)
	return size, err
}

func (w *Writer) write(rows []*row) (size int64, err error) {
	insert := insertSingly
	if w.db.Postgres {
		insert = insertTogether
	}
	err = w.transact(func(ctx context.Context, tx *transaction) error {
		err := tx.add(ctx, rows, insert)
		size = tx.size
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("the history cannot be written: %w", err)
	}
	return size, nil
}

// patience is how long a server may take over a transaction before it counts as failing.
const patience = 30 * time.Second

func (w *Writer) transact(change func(context.Context, *transaction) error) error {
	ctx := context.Background()
	// SQLite has its own timeout, and its driver spends a goroutine on each statement that can be cancelled.
	if w.db.Postgres {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	return transact(ctx, w.db.Write, func(tx *transaction) error { return change(ctx, tx) })
}

package history

import (
	"context"
	"slices"
	"sync"
)

const (
	// A batch is one transaction. It holds SQLite's lock, for which the queue waits, so it is short.
	batchRows  = 512
	batchBytes = 2 << 20
	// maxHeld is how many bytes may wait to be written.
	maxHeld = 16 << 20
)

// A buffer holds rows, in order, until they are durable.
type buffer struct {
	mu   sync.Mutex
	rows []*row
	size int64
	// written counts the rows that have left, and awaited is the count that a Save waits for.
	written, awaited int64
	// failure is why the latest batch was not written.
	failure error
	// closed means that no more batches will be taken.
	closed bool
	// changed is closed and replaced after each batch.
	changed chan struct{}
}

// put holds a row, and gives what written will be once it is durable. It gives false if the buffer is closed.
func (b *buffer) put(r *row, awaited bool) (place int64, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return 0, false
	}
	b.rows = append(b.rows, r)
	b.size += r.size
	place = b.written + int64(len(b.rows))
	if awaited {
		b.awaited = place
	}
	return place, true
}

// wait returns once done, which is called under the lock, is true, or the buffer is closed.
func (b *buffer) wait(ctx context.Context, done func() bool) error {
	for {
		b.mu.Lock()
		over, changed := b.closed || done(), b.changed
		b.mu.Unlock()
		if over {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (b *buffer) waitForRoom(ctx context.Context) error {
	return b.wait(ctx, func() bool { return b.size < maxHeld })
}

func (b *buffer) waitForRoomOrFailure() {
	_ = b.wait(context.Background(), func() bool { return b.size < maxHeld || b.failure != nil })
}

// waitUntilWritten returns nil once the row at a place is durable.
func (b *buffer) waitUntilWritten(ctx context.Context, place int64) error {
	if err := b.wait(ctx, func() bool { return b.written >= place }); err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.written < place {
		return b.failure
	}
	return nil
}

// state tells whether any row is held, and whether a batch should be written without waiting for more.
func (b *buffer) state() (held, urgent bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.rows) > 0, len(b.rows) >= batchRows || b.size >= batchBytes || b.awaited > b.written
}

// batch gives the oldest rows, which stay held until they are settled.
func (b *buffer) batch() []*row {
	b.mu.Lock()
	defer b.mu.Unlock()
	count := 0
	for size := int64(0); count < min(len(b.rows), batchRows) && size < batchBytes; count++ {
		size += b.rows[count].size
	}
	return slices.Clone(b.rows[:count])
}

// settle lets go of a batch, unless writing it failed.
func (b *buffer) settle(batch []*row, failure error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.failure = failure; failure == nil {
		b.rows = slices.Delete(b.rows, 0, len(batch))
		b.size -= sizeOf(batch)
		b.written += int64(len(batch))
	}
	close(b.changed)
	b.changed = make(chan struct{})
}

// blocked gives the failure if the buffer is full.
func (b *buffer) blocked() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.size < maxHeld {
		return nil
	}
	return b.failure
}

// close closes the buffer if it is empty or force is set, and gives the number of rows that it holds.
func (b *buffer) close(force bool) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	if force || len(b.rows) == 0 {
		b.closed = true
		close(b.changed)
	}
	return len(b.rows)
}

package history

import (
	"context"
	"sync"
)

// maxHeld is how many bytes may wait to be written.
const maxHeld = 16 << 20

// A backlog counts the bytes of the rows that are not yet durable.
type backlog struct {
	mu   sync.Mutex
	size int64
	// failure is why the latest batch was not written.
	failure error
	// changed is closed and replaced after each try at a batch, and when a release makes room.
	changed chan struct{}
}

func (b *backlog) grow(bytes int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.size += bytes
}

// settle notes how a try at a batch has ended, and how many bytes are no longer held.
func (b *backlog) settle(freed int64, failure error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.size -= freed
	b.failure = failure
	b.notify()
}

// notify wakes those who wait. The caller holds the lock.
func (b *backlog) notify() {
	close(b.changed)
	b.changed = make(chan struct{})
}

func (b *backlog) state() (full bool, failure error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.size >= maxHeld, b.failure
}

// reserve waits until there is room, or, with orFailure, until writing fails. It then counts the bytes of a row that
// has yet to be made, so that those who have waited together do not all take the same room.
func (b *backlog) reserve(ctx context.Context, bytes int64, orFailure bool) error {
	for {
		b.mu.Lock()
		admitted := b.size < maxHeld || orFailure && b.failure != nil
		if admitted {
			b.size += bytes
		}
		changed := b.changed
		b.mu.Unlock()
		if admitted {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// release gives back what reserve has counted.
func (b *backlog) release(bytes int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	wasFull := b.size >= maxHeld
	b.size -= bytes
	if wasFull && b.size < maxHeld {
		b.notify()
	}
}

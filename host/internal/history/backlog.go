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
	// changed is closed and replaced after each try at a batch.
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
	close(b.changed)
	b.changed = make(chan struct{})
}

func (b *backlog) state() (full bool, changed <-chan struct{}, failure error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.size >= maxHeld, b.changed, b.failure
}

// waitForRoom returns once there is room, or, with orFailure, once writing fails.
func (b *backlog) waitForRoom(ctx context.Context, orFailure bool) error {
	for {
		full, changed, failure := b.state()
		if !full || (orFailure && failure != nil) {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

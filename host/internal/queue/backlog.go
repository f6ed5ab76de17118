package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"
)

// ErrFull is why Enqueue refuses an execution while far too much is waiting.
var ErrFull = errors.New("too many executions are waiting")

const (
	maxWaiting      = 100_000
	maxWaitingBytes = 1 << 30
	recountAfter    = 250 * time.Millisecond
)

// A backlog is what the queue held when it was last counted, plus what has been admitted since.
// Counting reads a whole index, so it is done only when that sum is too much.
type backlog struct {
	shared bool // other nodes add to the queue, so it is also counted every second

	mu          sync.Mutex
	count, size int64
	counted     time.Time
}

func (b *backlog) admit(ctx context.Context, db *sql.DB, size int64) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if age := time.Since(b.counted); b.counted.IsZero() || b.full() && age > recountAfter || b.shared && age > time.Second {
		err := db.QueryRowContext(ctx, `SELECT count(*), CAST(coalesce(sum(size), 0) AS BIGINT) FROM queue_executions`).Scan(&b.count, &b.size)
		if err != nil {
			return fmt.Errorf("counting the queue: %w", err)
		}
		b.counted = time.Now()
	}
	if b.full() {
		return ErrFull
	}
	b.count++
	b.size += size
	return nil
}

func (b *backlog) full() bool { return b.count >= maxWaiting || b.size >= maxWaitingBytes }

package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/loc-host/loc-host/host/internal/state"
)

// ErrFull is why an execution is refused while far too much is waiting.
var ErrFull = errors.New("too many executions are waiting")

const (
	// One process may have half of each.
	maxWaiting      = 100_000
	maxWaitingBytes = 1 << 30
)

// A tally counts executions and their bytes.
type tally struct{ count, size int64 }

func (t tally) plus(size int64) tally { return tally{t.count + 1, t.size + size} }
func (t tally) fillsQueue() bool      { return t.count >= maxWaiting || t.size >= maxWaitingBytes }
func (t tally) fillsShare() bool      { return t.count >= maxWaiting/2 || t.size >= maxWaitingBytes/2 }

// A backlog is what the queue held when it was last counted, plus what has been admitted since. Executions
// whose time has not come are left out.
type backlog struct {
	mu        sync.Mutex
	total     tally
	byProcess map[string]tally
	counted   time.Time
}

// admit adds an execution, or gives the process for which there is no room.
func (b *backlog) admit(ctx context.Context, db *state.DB, processes []string, size int64) (refused string, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	// Counting reads every task's row, so it is done only as often as the sums may be wrong.
	maxAge := 10 * time.Second
	if b.withoutRoom(processes) != "" {
		maxAge = 250 * time.Millisecond
	} else if db.Postgres {
		maxAge = time.Second // other nodes add to the queue
	}
	if time.Since(b.counted) > maxAge {
		err := pastDeadConnections(db.Read, func() error { return b.count(ctx, db.Read) })
		if err != nil {
			return "", fmt.Errorf("counting the queue: %w", err)
		}
	}
	if refused := b.withoutRoom(processes); refused != "" {
		return refused, nil
	}
	b.total = b.total.plus(size)
	for _, process := range processes {
		b.byProcess[process] = b.byProcess[process].plus(size)
	}
	return "", nil
}

func (b *backlog) withoutRoom(processes []string) string {
	for _, process := range processes {
		if b.total.fillsQueue() || b.byProcess[process].fillsShare() {
			return process
		}
	}
	return ""
}

func (b *backlog) count(ctx context.Context, db *sql.DB) error {
	const sums = `count(*), CAST(coalesce(sum(size), 0) AS BIGINT)`
	const undelayed = `queue_tasks WHERE started > 0 OR due <= $1`
	now := time.Now().UnixMilli()
	var total tally
	err := db.QueryRowContext(ctx, `SELECT `+sums+` FROM (SELECT max(size) AS size FROM `+undelayed+` GROUP BY execution_id) AS executions`, now).
		Scan(&total.count, &total.size)
	if err != nil {
		return err
	}
	byProcess := map[string]tally{}
	err = each(ctx, db, func(rows *sql.Rows) error {
		var process string
		var own tally
		err := rows.Scan(&process, &own.count, &own.size)
		byProcess[process] = own
		return err
	}, `SELECT process, `+sums+` FROM `+undelayed+` GROUP BY process`, now)
	if err != nil {
		return err
	}
	b.total = total
	b.byProcess = byProcess
	b.counted = time.Now()
	return nil
}

func errFull(process string) error {
	return fmt.Errorf("%w, so those of the process %q are refused", ErrFull, process)
}

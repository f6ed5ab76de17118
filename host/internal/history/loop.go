package history

import (
	"context"
	"fmt"
	"time"
)

const (
	// linger is how long a record waits for others to share its batch. A crash loses those that are waiting.
	linger = 50 * time.Millisecond
	// retryPause follows a batch that failed.
	retryPause = 500 * time.Millisecond
	// stepPause lets other writers have the database between two steps of pruning.
	stepPause = 25 * time.Millisecond
	// pruneEvery is how often the age of tasks is looked at.
	pruneEvery = time.Minute
	// calm is how long something must not have failed for its next failure to be news.
	calm = time.Minute
)

// A loop is the goroutine of a Writer. It takes turns at writing a batch and at a step of pruning, so
// that neither waits long for the other.
type loop struct {
	*Writer
	// writeAt is zero while nothing is held.
	writeAt, pruneAt         time.Time
	failing                  bool
	writeFailed, pruneFailed time.Time
	// prunedSize is the size of the history after the latest step.
	prunedSize int64
	// kept is when the served code was last noted.
	kept time.Time
}

func (l *loop) run() {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-l.stop:
			return
		case <-l.wake:
		case <-timer.C:
		}
		if l.planWrite(); !l.writeAt.IsZero() && !time.Now().Before(l.writeAt) {
			l.writeBatch()
		}
		if !time.Now().Before(l.pruneAt) {
			l.pruneStep()
		}
		next := l.pruneAt
		if l.planWrite(); !l.writeAt.IsZero() && l.writeAt.Before(next) {
			next = l.writeAt
		}
		timer.Reset(time.Until(next))
	}
}

func (l *loop) planWrite() {
	switch held, urgent := l.buffer.state(); {
	case urgent && !l.failing:
		l.writeAt = time.Now()
	case held && l.writeAt.IsZero():
		l.writeAt = time.Now().Add(linger)
	}
}

func (l *loop) writeBatch() {
	size, err := l.flush()
	l.writeAt, l.failing = time.Time{}, err != nil
	if err != nil {
		l.writeAt = time.Now().Add(retryPause)
		l.warn(&l.writeFailed, fmt.Errorf("%w; records are held in memory until it can", err))
	} else {
		l.planPrune(size)
	}
}

// planPrune brings the next step forward if the history is too large. It is at once only if the history
// has grown much since the last, or else every Save in a full history would wait for a step.
func (l *loop) planPrune(size int64) {
	switch soon := time.Now().Add(linger); {
	case size <= l.options.MaxSize:
	case size-l.prunedSize > batchBytes/4:
		l.pruneAt = time.Now()
	case soon.Before(l.pruneAt):
		l.pruneAt = soon
	}
}

func (l *loop) pruneStep() {
	var more bool
	begun := time.Now()
	err := l.transact(func(ctx context.Context, tx *transaction) (err error) {
		if err := l.keepServed(ctx, tx); err != nil {
			return err
		}
		more, err = tx.prune(ctx, l.options.MaxAge, l.options.MaxSize)
		l.prunedSize = tx.size
		return err
	})
	switch {
	case err != nil:
		l.pruneAt = time.Now().Add(calm / 4) // Soon enough to count as the same run of failures.
		if !l.failing {
			l.warn(&l.pruneFailed, fmt.Errorf("the history cannot be pruned: %w", err))
		}
	case more:
		l.pruneAt = time.Now().Add(max(stepPause, time.Since(begun))) // A backlog gets at most half of the time.
	default:
		l.pruneAt = time.Now().Add(pruneEvery)
	}
}

// keepServed counts this node's code as used until after its next step of pruning.
func (l *loop) keepServed(ctx context.Context, tx *transaction) error {
	if !l.db.Postgres || l.options.Served == nil || time.Since(l.kept) < pruneEvery/2 {
		return nil
	}
	l.kept = time.Now()
	var uses []*row
	for process, code := range l.options.Served() {
		uses = append(uses, &row{process: text(process), code: text(code), started: l.kept.Add(2 * pruneEvery).UnixMicro()})
	}
	return tx.useRevisions(ctx, uses)
}

// warn reports the first of a run of failures. On a disk that is nearly full, some batches between them succeed.
func (l *loop) warn(last *time.Time, err error) {
	if time.Since(*last) > calm {
		l.options.Warn(err)
	}
	*last = time.Now()
}

package history

import (
	"context"
	"fmt"
	"time"
)

const (
	// linger is how long a record waits for others to share its batch.
	linger = 250 * time.Millisecond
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
		l.planPrune(size - l.options.MaxSize)
	}
}

// planPrune lets a small excess grow for a moment, or else every Save in a full history would wait for a step.
func (l *loop) planPrune(excess int64) {
	switch soon := time.Now().Add(linger); {
	case excess > batchBytes/2:
		l.pruneAt = time.Now()
	case excess > 0 && soon.Before(l.pruneAt):
		l.pruneAt = soon
	}
}

func (l *loop) pruneStep() {
	var more bool
	err := l.transact(func(ctx context.Context, tx *transaction) (err error) {
		more, err = tx.prune(ctx, l.options.MaxAge, l.options.MaxSize)
		return err
	})
	switch {
	case err != nil:
		l.pruneAt = time.Now().Add(calm / 4) // Soon enough to count as the same run of failures.
		if !l.failing {
			l.warn(&l.pruneFailed, fmt.Errorf("the history cannot be pruned: %w", err))
		}
	case more:
		l.pruneAt = time.Now().Add(stepPause)
	default:
		l.pruneAt = time.Now().Add(pruneEvery)
	}
}

// warn reports the first of a run of failures. On a disk that is nearly full, some batches between them succeed.
func (l *loop) warn(last *time.Time, err error) {
	if time.Since(*last) > calm {
		l.options.Warn(err)
	}
	*last = time.Now()
}

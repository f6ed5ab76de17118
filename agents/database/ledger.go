package database

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

// patience is how long a client must have been idle before a wait for it counts as endless. Logic
// that uses several clients at once leaves each of them idle for a moment.
const patience = 2 * time.Second

// A ledger knows which task holds which of a pool's connections, and which waits for one.
// database/sql would let a task wait for itself until its deadline.
type ledger struct {
	// slots has an element for each session, and is nil if their number has no limit.
	slots chan struct{}

	mu       sync.Mutex
	sessions map[*task][]*session
	waiting  map[*session]bool
}

func newLedger(limit int) *ledger {
	l := &ledger{sessions: map[*task][]*session{}, waiting: map[*session]bool{}}
	if limit > 0 {
		l.slots = make(chan struct{}, limit)
	}
	return l
}

// admit enters a session, in its turn, once there is room for it.
func (l *ledger) admit(ctx context.Context, s *session) error {
	if l.slots != nil {
		select {
		case l.slots <- struct{}{}:
		default:
			if err := l.wait(ctx, s); err != nil {
				return err
			}
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sessions[s.owner] = append(l.sessions[s.owner], s)
	return nil
}

func (l *ledger) remove(s *session) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sessions[s.owner] = slices.DeleteFunc(l.sessions[s.owner], func(other *session) bool { return other == s })
	if len(l.sessions[s.owner]) == 0 {
		delete(l.sessions, s.owner)
	}
	if l.slots != nil {
		<-l.slots
	}
}

// siblings gives the other sessions that the same task has in this pool.
func (l *ledger) siblings(s *session) []*session {
	l.mu.Lock()
	defer l.mu.Unlock()
	var others []*session
	for _, other := range l.sessions[s.owner] {
		if other != s {
			others = append(others, other)
		}
	}
	return others
}

func (l *ledger) wait(ctx context.Context, s *session) error {
	l.setWaiting(s, true)
	defer l.setWaiting(s, false)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stop := watch(func() bool {
		err := l.deadlock(s)
		if err != nil {
			cancel(err)
		}
		return err != nil
	})
	defer stop()
	select {
	case l.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (l *ledger) setWaiting(s *session, waiting bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if waiting {
		l.waiting[s] = true
	} else {
		delete(l.waiting, s)
	}
}

// deadlock gives an error if every connection lies idle with a task that waits for another, and
// this session's task is one of those.
func (l *ledger) deadlock(s *session) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	held, limit := len(l.sessions[s.owner]), cap(l.slots)
	if held == 0 || l.stuck() < limit {
		return nil
	}
	// One task giving up frees the rest, so they must not see this wait any more.
	delete(l.waiting, s)
	if held == limit {
		return fmt.Errorf("this task would wait on itself: it holds every connection (the pool has %d); "+
			"use the client that it has, release one first, or raise the pool's size", limit)
	}
	return fmt.Errorf("this task and others would wait on each other: each holds a connection and asks for another "+
		"(the pool has %d); use one client at a time, or raise the pool's size", limit)
}

// stuck counts the idle sessions of the tasks that are waiting.
func (l *ledger) stuck() int {
	count, seen := 0, map[*task]bool{}
	for waiter := range l.waiting {
		for _, s := range l.sessions[waiter.owner] {
			if !seen[waiter.owner] && s.idle() {
				count++
			}
		}
		seen[waiter.owner] = true
	}
	return count
}

// watch calls check now and then, until it returns true or stop is called. Stop waits for a call
// that is under way.
func watch(check func() bool) (stop func()) {
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		ticker := time.NewTicker(patience / 8)
		defer ticker.Stop()
		for finished := false; !finished; {
			select {
			case <-ticker.C:
				finished = check()
			case <-quit:
				return
			}
		}
	}()
	return func() {
		close(quit)
		<-done
	}
}

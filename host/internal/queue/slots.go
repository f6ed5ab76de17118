package queue

import (
	"context"
	"slices"
	"sync"
)

// A slotPool bounds the tasks that run on this node. A process may take half of the slots that the others leave,
// so some stay free also when the tasks of several processes hang.
type slotPool struct {
	// mu guards the fields below it, and those of each slotShare.
	mu   sync.Mutex
	free int64
	// waiting has the tasks that wait for a slot, oldest first.
	waiting []*slotWaiter
}

// A slotShare is one process's access to the pool. Its methods are those of a semaphore.
type slotShare struct {
	pool *slotPool
	// unbounded lets it take any free slot, because the process has a concurrency of its own.
	unbounded bool
	taken     int64
}

type slotWaiter struct {
	share   *slotShare
	amount  int64
	granted chan struct{}
}

// take needs the pool's lock.
func (s *slotShare) take(amount int64) bool {
	withinHalf := s.taken == 0 || s.taken+amount <= (s.pool.free+s.taken)/2
	if amount > s.pool.free || !s.unbounded && !withinHalf {
		return false
	}
	s.taken += amount
	s.pool.free -= amount
	return true
}

// TryAcquire overtakes no task of its process, as one that waits would have been given the slot.
func (s *slotShare) TryAcquire(amount int64) bool {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	return s.take(amount)
}

func (s *slotShare) Acquire(ctx context.Context, amount int64) error {
	p := s.pool
	p.mu.Lock()
	if s.take(amount) {
		p.mu.Unlock()
		return nil
	}
	waiter := &slotWaiter{share: s, amount: amount, granted: make(chan struct{})}
	p.waiting = append(p.waiting, waiter)
	p.mu.Unlock()

	select {
	case <-waiter.granted:
		return nil
	case <-ctx.Done():
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.Index(p.waiting, waiter)
	if i < 0 {
		return nil // It got its slot meanwhile.
	}
	p.waiting = slices.Delete(p.waiting, i, i+1)
	return ctx.Err()
}

func (s *slotShare) Release(amount int64) {
	p := s.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	s.taken -= amount
	p.free += amount
	left := p.waiting[:0]
	for _, waiter := range p.waiting {
		if waiter.share.take(waiter.amount) {
			close(waiter.granted)
		} else {
			left = append(left, waiter)
		}
	}
	p.waiting = left
}

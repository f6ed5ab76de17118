package bounded

import (
	"context"
	"slices"
	"sync"
)

// uncounted is how much a reservation takes without asking, so that small results never wait for large ones.
const uncounted = 1 << 20

// A Budget bounds the memory of the results that are being read at one time. A reader that would pass it waits
// for others to finish. The one that began first never waits, so they cannot all wait for each other.
type Budget struct {
	size int64

	mu      sync.Mutex
	taken   int64
	holders []*Reservation // oldest first
	freed   chan struct{}  // is closed and replaced when one ends
}

// NewBudget makes a budget of some bytes.
func NewBudget(size int64) *Budget { return &Budget{size: size, freed: make(chan struct{})} }

// A Reservation is one call's share of a budget.
type Reservation struct {
	budget *Budget
	// The budget's lock covers these.
	wanted, taken int64
	closed        bool
}

type reservationKey struct{}

// Open gives a context for [Reserve], and its reservation, which must be closed.
func (b *Budget) Open(ctx context.Context) (context.Context, *Reservation) {
	r := &Reservation{budget: b}
	return context.WithValue(ctx, reservationKey{}, r), r
}

// Reserve waits until the budget of a context, if it has one, allows for some more bytes.
func Reserve(ctx context.Context, bytes int64) error {
	r, ok := ctx.Value(reservationKey{}).(*Reservation)
	if !ok {
		return nil
	}
	for freed := r.grow(bytes); freed != nil; freed = r.grow(0) {
		select {
		case <-freed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// grow gives nil if the reservation has all that it wants, and else a channel to wait for.
func (r *Reservation) grow(bytes int64) <-chan struct{} {
	b := r.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	r.wanted += bytes
	if r.wanted <= uncounted || r.closed {
		return nil
	}
	if !slices.Contains(b.holders, r) {
		b.holders = append(b.holders, r)
	}
	more := r.wanted - r.taken
	if b.taken+more > b.size && b.holders[0] != r {
		return b.freed
	}
	b.taken += more
	r.taken = r.wanted
	return nil
}

// Close gives back what the reservation took.
func (r *Reservation) Close() {
	b := r.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	r.closed = true
	if r.wanted <= uncounted {
		return
	}
	b.taken -= r.taken
	b.holders = slices.DeleteFunc(b.holders, func(holder *Reservation) bool { return holder == r })
	close(b.freed)
	b.freed = make(chan struct{})
}

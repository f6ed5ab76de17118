package runner

import (
	"math/rand/v2"
	"time"

	"github.com/loc-host/loc-host/engine"
)

// Retries say how a task that has failed is run again, from its first logic.
type Retries struct {
	// Times is how many more tries it gets after the first.
	Times int
	// The pause starts at FirstPause, and doubles up to MaxPause.
	FirstPause, MaxPause time.Duration
}

// Allow tells whether a task gets another try, after a number of them. One whose write may have taken effect
// does not, since that could then happen twice.
func (r Retries) Allow(last *engine.Task, tries int) bool {
	return last.Status != engine.Complete && !last.InDoubt && tries <= r.Times
}

// Pause gives the time to wait after a number of tries. It adds up to a quarter at random, so that tasks which
// failed together do not all come back together.
func (r Retries) Pause(tries int) time.Duration {
	const mostDoublings = 20 // more could overflow
	pause := r.FirstPause << min(max(tries-1, 0), mostDoublings)
	return min(pause+rand.N(pause/4+1), r.MaxPause)
}

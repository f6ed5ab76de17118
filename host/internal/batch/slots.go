package batch

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"
)

// slots let a worker run so many inputs at once, whichever batches they are of.
type slots struct {
	count int64
	free  *semaphore.Weighted
}

func newSlots(count int) *slots {
	return &slots{count: int64(count), free: semaphore.NewWeighted(int64(count))}
}

// take waits for a slot, or if alone for all of them, and calls meanwhile every second.
func (s *slots) take(ctx context.Context, alone bool, meanwhile func()) (release func(), ok bool) {
	weight := int64(1)
	if alone {
		weight = s.count
	}
	acquired := make(chan error, 1)
	go func() { acquired <- s.free.Acquire(ctx, weight) }()
	for {
		select {
		case <-time.After(time.Second):
			meanwhile()
		case err := <-acquired:
			return func() { s.free.Release(weight) }, err == nil
		}
	}
}

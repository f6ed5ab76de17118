package batch

import (
	"context"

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

// take waits for a slot, or if alone for all of them.
func (s *slots) take(ctx context.Context, alone bool) (release func(), ok bool) {
	weight := int64(1)
	if alone {
		weight = s.count
	}
	return func() { s.free.Release(weight) }, s.free.Acquire(ctx, weight) == nil
}

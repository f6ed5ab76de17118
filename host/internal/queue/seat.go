package queue

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/loc-host/loc-host/host/internal/pause"
)

// A Seat is this node's place among a batch's workers. Its calls must not overlap.
type Seat struct {
	offer Offer
	id    string
}

// Seat gives a new one, which the caller vacates.
func (o Offer) Seat() Seat { return Seat{o, rand.Text()} }

// Ask waits for the batch's settings. They may hold secrets, so they are in the database only from the
// batch's answer until the seat's next call.
func (s Seat) Ask(ctx context.Context) (settings []byte, err error) {
	for {
		if settings, err = s.sign(ctx, "asking", 0); settings != nil || err != nil {
			return settings, err
		}
		if !pause.For(ctx, 50*time.Millisecond) {
			return nil, context.Cause(ctx)
		}
	}
}

// Work tells the batch how many of its inputs this node can run at once, until ctx ends.
func (s Seat) Work(ctx context.Context, slots int) { s.stay(ctx, "working", slots) }

// Refuse tells the batch that this node can run none, until ctx ends.
func (s Seat) Refuse(ctx context.Context) { s.stay(ctx, "unfit", 0) }

// Finish tells the batch that this node takes no more inputs, but is worth waiting for, until ctx ends.
func (s Seat) Finish(ctx context.Context) { s.stay(ctx, "leaving", 0) }

func (s Seat) stay(ctx context.Context, phase string, slots int) {
	for going := true; going; going = pause.For(ctx, time.Second) {
		_, _ = s.sign(ctx, phase, slots) // it fails when ctx ends
	}
}

func (s Seat) sign(ctx context.Context, phase string, slots int) (settings []byte, err error) {
	b := s.offer.batches
	return b.bytes(ctx, "joining a batch", `
		INSERT INTO batch_workers AS w (batch, seat, node, phase, slots) SELECT id, $2, $3, $4, $5 FROM batches WHERE id = $1 FOR KEY SHARE
		ON CONFLICT (batch, seat) DO UPDATE SET phase = $4, slots = $5, seen = now(), settings = CASE WHEN $4 = 'asking' THEN w.settings END
		RETURNING settings`, s.offer.id, s.id, b.node, phase, slots)
}

// Vacate does not wait for a database that is away, as a seat also expires.
func (s Seat) Vacate(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_, _ = s.offer.batches.pool.ExecContext(ctx, `DELETE FROM batch_workers WHERE batch = $1 AND seat = $2`, s.offer.id, s.id)
}

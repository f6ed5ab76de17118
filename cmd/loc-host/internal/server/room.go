package server

import (
	"sync/atomic"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/queue"
)

// A room bounds the memory of the requests that are being served, by an estimate of what their tasks
// will need. Past it the server refuses requests, rather than have the memory limit stop tasks.
type room struct {
	size  int64
	taken atomic.Int64
}

const (
	// taskCost is about what a small task's runtime holds while it waits.
	taskCost = 256 << 10
	// byteCost is about what each byte of a JSON body becomes as objects.
	byteCost = 16
)

// newRoom takes three quarters of the memory. The rest is for the queue's tasks.
func newRoom(memory int64) *room { return &room{size: memory / 4 * 3} }

func queueLimits(memory int64) queue.Limits {
	return queue.Limits{Tasks: int(max(memory/4/taskCost, 1)), Payloads: max(memory/4/byteCost, 1)}
}

var errNoRoom = busy("more work is waiting than the host can hold")

// A claim is one request's share of a room.
type claim struct {
	room         *room
	tasks, bytes int64
	taken        int64
}

func (r *room) claim(tasks int) claim { return claim{room: r, tasks: int64(tasks)} }

// grow adds bytes of the body, and tells whether there is room. One request takes at most two thirds, so
// that a huge one has room when it is alone, and shuts out only its like.
func (c *claim) grow(bytes int) bool {
	c.bytes += int64(bytes)
	more := min(c.tasks*(taskCost+c.bytes*byteCost), c.room.size/3*2) - c.taken
	c.taken += more
	return more == 0 || c.room.taken.Add(more) <= c.room.size
}

func (c *claim) release() { c.room.taken.Add(-c.taken) }

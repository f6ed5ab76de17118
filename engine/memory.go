package engine

import (
	"github.com/loc-host/loc-host/engine/internal/guard"
	"github.com/loc-host/loc-host/engine/internal/railway"
)

// newGuard watches the heap of this program, for tasks that run in it.
func newGuard(limit int64) *guard.Guard {
	var g *guard.Guard
	g = guard.New(func(usage guard.Usage) {
		if usage.Used <= limit {
			return
		}
		// Reused runtimes go first: logic may keep ever more in them, in tasks too short to be blamed.
		if dropped := g.DropCaches(); !dropped && usage.Held+usage.Unsorted < limit/8 {
			return
		}
		usage = g.Collect(limit / 4)
		if usage.Live > limit && usage.Explains(limit) {
			g.StopLargest(limit, railway.Grace)
		}
	})
	return g
}

package queue_test

import (
	"slices"
	"testing"
	"time"

	"github.com/loc-host/loc-host/host/internal/execution"
	"github.com/loc-host/loc-host/host/internal/history"
	"github.com/loc-host/loc-host/host/internal/queue"
	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testdb"
)

// turns is a timing that ends, so that its runs can be counted.
type turns []time.Time

func (t turns) Next(after time.Time) time.Time {
	if i := slices.IndexFunc(t, after.Before); i >= 0 {
		return t[i]
	}
	return time.Time{}
}

func in(offsets ...time.Duration) (t turns) {
	now := time.Now().Truncate(time.Millisecond)
	for _, offset := range offsets {
		t = append(t, now.Add(offset))
	}
	return t
}

func schedule(timing queue.Timing) []queue.Schedule {
	return []queue.Schedule{{Trigger: execution.Trigger{Type: execution.Schedule, ID: "s", Name: "s"}, Timing: timing, Processes: []string{"a"}}}
}

func (h *host) turn() (ms int64) {
	must.Do(h.State.Read.QueryRow("SELECT turn FROM queue_schedules").Scan(&ms))
	return ms
}

// runs waits until nothing is queued, and counts the records.
func (h *host) runs() int {
	h.tb.Helper()
	must.Eventually(h.tb, "an empty queue", func() bool { return h.count("queue_executions") == 0 })
	tasks, _, err := history.NewStore(h.State).Tasks(h.tb.Context(), history.Filter{Limit: 100})
	must.Do(err)
	return len(tasks)
}

func (h *host) goBack(d time.Duration) {
	must.Get(h.State.Write.Exec("UPDATE queue_schedules SET turn = turn - $1", d.Milliseconds()))
}

func TestTurnsAreSkippedWhileTheLastRunIsGoing(t *testing.T) {
	onBoth(t, func(t *testing.T, h *host) {
		g := newGate()
		h.Run = g.run
		h.start().SetSchedules(schedule(must.Get(queue.Every(100 * time.Millisecond))))
		g.await(t, 1)
		first := h.turn()
		must.Eventually(t, "three more turns", func() bool { return h.turn() >= first+300 })
		if n := h.count("queue_executions"); n != 1 {
			t.Errorf("%d executions at once", n)
		}
		g.open()
		g.await(t, 3)
	})
}

func TestTheLatestMissedTurnRunsOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, h *host) {
		schedules := schedule(in(-3*time.Hour, -2*time.Hour, -time.Hour, time.Hour))
		serve := func(when string, want int) {
			q := h.start()
			defer stop(q)
			q.SetSchedules(schedules)
			q.SetSchedules(schedules)
			if got := h.runs(); got != want {
				t.Errorf("%s: %d runs, want %d", when, got, want)
			}
		}
		serve("at the first start", 0)
		serve("after a quick restart", 0)
		h.goBack(24 * time.Hour)
		serve("after downtime", 1)
		serve("after another restart", 1)
	})
}

func TestAMissedTurnWaitsForTheLastRun(t *testing.T) {
	h, g := newHost(t, t.TempDir()), newGate()
	h.Run = g.run
	schedules := schedule(in(-time.Hour))
	q := h.start()
	must.Do(q.Enqueue(t.Context(), execution.New(schedules[0].Trigger, []string{"a"}, nil)))
	must.Get(h.State.Write.Exec("INSERT INTO queue_schedules (trigger_id, turn) VALUES ('s', 0)"))
	q.SetSchedules(schedules)
	if n := h.count("queue_executions"); n != 1 {
		t.Errorf("%d executions at once", n)
	}
	g.open()
	g.await(t, 2)
}

func TestARemovedScheduleMissesNothing(t *testing.T) {
	h := newHost(t, t.TempDir())
	q, schedules := h.start(), schedule(in(-time.Hour))
	q.SetSchedules(schedules)
	h.goBack(24 * time.Hour)
	q.SetSchedules(nil)
	q.SetSchedules(schedules)
	if got := h.runs(); got != 0 {
		t.Errorf("%d runs", got)
	}
}

func TestANodeWithoutAScheduleLetsOthersKeepItsTurn(t *testing.T) {
	t.Parallel()
	h := newHost(t, testdb.PostgreSQL(t).URL())
	h.start().SetSchedules(schedule(in(time.Hour)))
	before := h.turn()
	if h.start().SetSchedules(nil); h.turn() != before {
		t.Errorf("the turn went from %d to %d", before, h.turn())
	}
}

func TestNodesShareATurn(t *testing.T) {
	t.Parallel()
	h := newHost(t, testdb.PostgreSQL(t).URL())
	nodes, schedules := []*queue.Queue{h.start(), h.start(), h.start()}, schedule(in(-time.Hour))
	nodes[0].SetSchedules(schedules)
	h.goBack(24 * time.Hour)
	done := make(chan struct{})
	for _, q := range nodes {
		go func() { q.SetSchedules(schedules); done <- struct{}{} }()
	}
	for range nodes {
		<-done
	}
	if got := h.runs(); got != 1 {
		t.Errorf("%d runs, want 1", got)
	}
}

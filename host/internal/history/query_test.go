package history_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/execution"
	"github.com/loc-host/loc-host/host/internal/history"
	"github.com/loc-host/loc-host/internal/testkit/must"
)

// A model is records, newest first. It answers the Store's questions by going through all of them.
type model []execution.Record

// scatter gives records of the three hours after from, some of which start at the same time.
func scatter(from time.Time, count int) (records []execution.Record) {
	random := rand.New(rand.NewPCG(1, 2))
	for range count {
		seconds := random.IntN(3*60*3) * 20
		r := newRecord(fmt.Sprint("p", random.IntN(3)), statuses[max(0, random.IntN(6)-2)], from.Add(time.Duration(seconds)*time.Second))
		// The oldest are the slowest, so that pruning takes each slot's maximum.
		r.Task.DurationMs = float64(20000 - seconds + random.IntN(10))
		if r.Task.Error != nil {
			r.Task.Error = newError(1+random.IntN(2)+seconds/3600, fmt.Sprint("at ", seconds))
		}
		records = append(records, r)
	}
	return records
}

func newModel(records []execution.Record) model {
	return slices.SortedFunc(slices.Values(records), func(a, b execution.Record) int {
		return cmp.Or(b.Task.StartedAt.Compare(a.Task.StartedAt), cmp.Compare(b.Task.TaskID, a.Task.TaskID))
	})
}

func place(r execution.Record) string {
	if r.Task.Error == nil {
		return ""
	}
	origin, _ := r.Task.Error.Origin()
	return fmt.Sprintf("%s:%d:%d", origin.File, origin.Line, origin.Column)
}

func (m model) filter(f history.Filter, group history.ErrorGroup) (passed model) {
	for _, r := range m {
		started := r.Task.StartedAt
		if (f.Process == "" || f.Process == r.Process) && (f.Status == "" || f.Status == r.Task.Status) &&
			(f.ID == "" || f.ID == r.Task.TaskID || f.ID == r.Execution.ID) &&
			(f.Group == "" || group.Process == r.Process && group.Place == place(r)) &&
			!started.Before(f.From) && (f.To.IsZero() || started.Before(f.To)) {
			passed = append(passed, r)
		}
	}
	return passed
}

func (m model) ids() (ids []string) {
	for _, r := range m {
		ids = append(ids, r.Task.TaskID)
	}
	return ids
}

func (m model) checkErrors(f fixture) []history.ErrorGroup {
	groups, err := f.Errors(f.Context(), "", 100)
	must.Succeed(f, err)
	must.Equal(f, "most recent first", slices.IsSortedFunc(groups, func(a, b history.ErrorGroup) int { return b.Last.Compare(a.Last) }), true)
	failures := len(m) - len(m.filter(history.Filter{Status: engine.Complete}, history.ErrorGroup{}))
	for _, g := range groups {
		tasks := m.filter(history.Filter{Group: g.ID}, g)
		must.Equal(f, "count", g.Count, int64(len(tasks)))
		must.Equal(f, "the last task is of that time", m.filter(history.Filter{ID: g.LastTaskID, Group: g.ID, From: g.Last}, g).ids(), []string{g.LastTaskID})
		must.Equal(f, "group", g, history.ErrorGroup{
			ID: g.ID, Process: g.Process, Logic: "check", Name: "RangeError", Message: tasks[0].Task.Error.Message, Place: g.Place,
			Count: g.Count, First: tasks[len(tasks)-1].Task.StartedAt, Last: tasks[0].Task.StartedAt, LastTaskID: g.LastTaskID,
		})
		failures -= len(tasks)
	}
	must.Equal(f, "failures in no group", failures, 0)

	some, err := f.Errors(f.Context(), "p1", 2)
	must.Succeed(f, err)
	must.Equal(f, "the groups of a process", some, slices.DeleteFunc(slices.Clone(groups), func(g history.ErrorGroup) bool { return g.Process != "p1" })[:2])
	return groups
}

func (m model) checkActivity(f fixture, from time.Time, step time.Duration, count int) {
	activity, err := f.Activity(f.Context(), from, step, count)
	must.Succeed(f, err)
	must.Equal(f, "processes", len(activity), 3)
	for process, buckets := range activity {
		must.Equal(f, "buckets", len(buckets), count)
		for i, got := range buckets {
			want := history.Bucket{Start: from.Add(time.Duration(i) * step)}
			tasks := m.filter(history.Filter{Process: process, From: want.Start, To: want.Start.Add(step)}, history.ErrorGroup{})
			for _, r := range tasks {
				want.Tasks++
				want.MeanMs += r.Task.DurationMs / float64(len(tasks))
				want.MaxMs = max(want.MaxMs, r.Task.DurationMs)
				if r.Task.Status != engine.Complete {
					want.Failures++
				}
			}
			if math.Abs(got.MeanMs-want.MeanMs) < 1e-6 {
				want.MeanMs = got.MeanMs
			}
			must.Equal(f, fmt.Sprint(process, " by ", step), got, want)
		}
	}
}

// check compares the rollups with the model, and gives the error groups.
func (m model) check(f fixture, from time.Time) []history.ErrorGroup {
	must.Equal(f, "all tasks", f.ids(history.Filter{Limit: 500}), m.ids())
	m.checkActivity(f, from, time.Minute, 200)
	m.checkActivity(f, from, 30*time.Minute, 5)
	m.checkActivity(f, from, time.Hour, 4)
	m.checkActivity(f, from.Add(7*time.Minute), time.Hour, 4)
	m.checkActivity(f, from.Add(-3*time.Minute), 137*time.Minute, 2)
	return m.checkErrors(f)
}

func hoursAgo(hours time.Duration) time.Time {
	return time.Now().UTC().Truncate(time.Hour).Add(-hours * time.Hour)
}

func TestEveryFilterAndRollup(t *testing.T) {
	onBoth(t, func(t *testing.T, f fixture) {
		from := hoursAgo(4)
		records := scatter(from, 600)
		f.write(records[:300]...)
		f.write(records[250:]...)
		m := newModel(records)
		group := m.check(f, from)[3]

		filters := []history.Filter{{Limit: 37}}
		for _, choices := range [][]func(*history.Filter){
			{func(f *history.Filter) { f.Process = "p0" }, func(f *history.Filter) { f.Process = "p1" }, func(f *history.Filter) { f.Process = "p2" }},
			{func(f *history.Filter) { f.Status = engine.Complete }, func(f *history.Filter) { f.Status = engine.Timeout }},
			{func(f *history.Filter) { f.Group = group.ID }},
			{func(f *history.Filter) { f.ID = group.LastTaskID }, func(f *history.Filter) { f.ID = m[200].Execution.ID }},
			{func(f *history.Filter) { f.From = m[400].Task.StartedAt }},
			{func(f *history.Filter) { f.To = m[50].Task.StartedAt }},
		} {
			for _, filter := range filters {
				for _, choose := range choices {
					choose(&filter)
					filters = append(filters, filter)
				}
			}
		}
		for _, filter := range filters {
			must.Equal(t, fmt.Sprintf("%+v", filter), f.ids(filter), m.filter(filter, group).ids())
		}
	})
}

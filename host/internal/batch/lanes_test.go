package batch

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

// Workers finish, hand back and lose chunks in any order, which real processes would take minutes to try.
func TestEachJobRunsOnceAndInItsKeysOrder(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		l := lanes{byKey: map[string]*lane{}}
		var all []*pending
		var out []*parcel
		finish := func(j *pending) {
			for _, other := range all[:j.index-1] {
				if j.Key != nil && other.key() == j.key() && !other.done {
					t.Fatalf("%d ran before %d", j.index, other.index)
				}
			}
			j.done = true
		}
		take := func(size int) {
			p := l.take(size)
			jobs := p.jobs()
			if len(jobs) == 0 || len(jobs) > size || slices.ContainsFunc(jobs, func(j *pending) bool { return j.alone }) && (len(jobs) > 1 || !p.alone) {
				t.Fatalf("a parcel of at most %d has %d jobs", size, len(jobs))
			}
			for _, other := range out {
				if slices.ContainsFunc(other.jobs(), func(j *pending) bool { return slices.Contains(jobs, j) }) {
					t.Fatal("a job is in two parcels")
				}
			}
			out = append(out, p)
		}
		onParcel := func(do func(at int, jobs []*pending)) func(*rapid.T) {
			return func(t *rapid.T) {
				if len(out) == 0 {
					t.Skip()
				}
				at := rapid.IntRange(0, len(out)-1).Draw(t, "parcel")
				do(at, out[at].jobs())
			}
		}
		end := func(at int, _ []*pending) {
			l.release(out[at], 0)
			out = slices.Delete(out, at, at+1)
		}
		t.Repeat(map[string]func(*rapid.T){
			"read": func(t *rapid.T) {
				j := &pending{job: job{index: int64(len(all) + 1), alone: rapid.IntRange(0, 9).Draw(t, "alone") == 9}}
				if key := rapid.IntRange(0, 3).Draw(t, "key"); key > 0 {
					j.Key = fmt.Append(nil, key)
				}
				all = append(all, j)
				l.add(j)
			},
			"take": func(t *rapid.T) {
				if l.available == 0 {
					t.Skip()
				}
				take(rapid.IntRange(1, 5).Draw(t, "size"))
			},
			"finish": onParcel(func(_ int, jobs []*pending) {
				if len(jobs) > 0 {
					finish(jobs[0])
				}
			}),
			"hand back": onParcel(func(at int, jobs []*pending) {
				if len(jobs) > 0 {
					l.release(out[at], jobs[0].index)
				}
			}),
			"end": onParcel(end),
		})

		for len(out) > 0 {
			end(0, nil)
		}
		for l.available > 0 {
			take(3)
			for _, j := range out[0].jobs() {
				finish(j)
			}
			end(0, nil)
		}
		if slices.ContainsFunc(all, func(j *pending) bool { return !j.done }) || len(l.byKey)+len(l.ready) > 0 {
			t.Fatal("something is left")
		}
	})
}

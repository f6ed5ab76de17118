package console_test

import (
	"flag"
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/loc-host/loc-host/internal/testkit/must"
)

var historySize = flag.Int("tasks", 100_000, "how many tasks the benchmark's history has")

func BenchmarkPages(b *testing.B) {
	s := newSite(b, "")
	pages := fillShop(s)
	const span = 6 * 24 * time.Hour
	spread := func(count int) func(int) time.Duration {
		return func(i int) time.Duration { return span - time.Duration(i)*(span/time.Duration(count)) }
	}
	failures := *historySize / 20
	s.repeat(s.run(post(goodOrder, "order")), *historySize-failures, spread(*historySize-failures))
	s.repeat(s.run(post(tooMany, "order")), failures, spread(failures))
	s.run(post(tooMany, "order"))

	pages = map[string]string{
		"overview": "/", "overview-week": "/?period=week", "errors": "/errors", "task": pages["failed"], "tasks": "/tasks",
		"tasks-rare-process": "/tasks?process=audit", "tasks-rare-status": "/tasks?status=Timeout",
		"tasks-no-match": "/tasks?process=order&status=Timeout",
		"tasks-group":    "/tasks?group=" + must.Get(s.store.Errors(b.Context(), "order", 1))[0].ID,
	}
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if response, page := s.fetch("GET " + pages[name]); response.StatusCode != http.StatusOK {
					b.Fatal(page)
				}
			}
		})
	}
}

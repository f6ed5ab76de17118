package events_test

import (
	"fmt"
	"testing"

	"github.com/loc-host/loc-host/agents/events"
	"github.com/loc-host/loc-host/agents/internal/storetest"
	"github.com/loc-host/loc-host/agents/statedb"
)

// BenchmarkSearch runs whole tasks, compiling included, on logs of two sizes.
func BenchmarkSearch(b *testing.B) {
	for _, kind := range storetest.Kinds {
		for _, count := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprint(kind, "/", count), func(b *testing.B) { benchmarkSearch(b, kind, count) })
		}
	}
}

func benchmarkSearch(b *testing.B, kind string, count int) {
	log := events.New(statedb.Opened(storetest.New(b, kind)))
	for first := 0; first < count; first += 10_000 {
		storetest.Run(b, log, "p", helpers+fmt.Sprintf(`await e.emit(Array.from({ length: 10000 }, (_, i) =>
			event(["order placed", "order paid"][i %% 100] ?? "page seen", "customer-" + ((%d + i) >> 2), "shop-" + i)));`, first))
	}
	storetest.Run(b, log, "p", helpers+`await e.emit(Array.from({ length: 100 }, (_, i) => event(["asked", "refunded"][i % 2])));`)
	for _, search := range [][2]string{
		{"term", `search({ size: 50, queries: [q("label_name", "term", "page seen")] })`},
		{"match", `search({ size: 50, queries: [q("source_digital_identity", "match", "Customer 77")] })`},
		{"time", `search({ size: 50, filters: [{ field: "timestamp", type: "range", gte: 1, lte: Date.now() }] })`},
		{"pattern of 2% of the log", `searchWithPattern({ size: 50, sequences: [step("order placed"), step("order paid")] })`},
		{"pattern of 100 events", `searchWithPattern({ size: 50, sequences: [step("asked"), step("refunded")] })`},
	} {
		b.Run(search[0], func(b *testing.B) {
			for b.Loop() {
				storetest.Run(b, log, "p", helpers+"same((await e."+search[1]+").count, 50)")
			}
		})
	}
}

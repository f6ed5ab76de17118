package events_test

import (
	"fmt"
	"sync"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/loc-host/loc-host/agents/events"
	"github.com/loc-host/loc-host/agents/internal/storetest"
	"github.com/loc-host/loc-host/agents/statedb"
	"github.com/loc-host/loc-host/internal/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

const helpers = `const e = EventAgent, event = (labelName, sourceDID = "s", targetDID = "t", meta) => ({ labelName, sourceDID, targetDID, meta });
	const q = (field, type, value) => ({ field, type, value }), metas = (found) => found.events.map((one) => one.meta);
	const step = (value) => ({ conditions: [{ field: "label_name", op: "eq", value }], sharedFields: ["source_digital_identity"], type: "any" });`

func TestEmitKeepsAnyTextAndAllOrNone(t *testing.T) {
	storetest.OnBoth(t, func(t *testing.T, db statedb.DB) {
		storetest.Run(t, events.New(statedb.Opened(db)), "p", helpers+`const odd = "a\0\ud83d\n😀";
			await fails(e.emit([event("a"), event("b", "s", "t", "x".repeat(32769))]), "events[1].meta has 32769 bytes");
			await fails(e.search({ querys: [] }), 'did you mean "queries"');
			await e.emit([event("x"), event(odd, odd, "", odd)]);
			const { events: [got], total } = await e.search({ queries: [q("label_name", "term", odd)] });
			same([total, got.label.name, got.targetDigitalIdentity, got.meta, got.sequence, got.dataProcessIdentityContext.name], [1, odd, "", odd, 1, "p"]);
			same((await e.search()).total, 2);`)
	})
}

func TestSearchesAgreeWithArraysAcrossBlocks(t *testing.T) {
	storetest.OnBoth(t, func(t *testing.T, db statedb.DB) {
		storetest.Run(t, events.New(statedb.Opened(db)), "p", helpers+`const labels = ["Große ÄPFEL", "äpfel große", "訂單成立"];
			const all = Array.from({ length: 2400 }, (_, i) => event(labels[i % 3], "c-" + i % 10, "t" + i, "" + i));
			await e.emit(all.slice(0, 1500)); await e.emit(all.slice(1500));
			async function finds(request, keep) {
				const want = all.map((_, i) => i).filter(keep).map(String), got = await e.search({ ...request, from: 2, size: 9 });
				same([got.total, metas(got)], [want.length, want.slice(2, 11)]);
				same(metas(await e.search({ ...request, size: 5, sorts: [{ field: "timestamp", order: "desc" }] })), want.reverse().slice(0, 5));
			}
			await finds({ queries: [q("label_name", "match", "GROSSE pears")] }, (i) => i % 3 < 2);
			await finds({ queries: [q("label_name", "match_phrase", "grosse äpfel")] }, (i) => i % 3 == 0);
			await finds({ queries: [q("label_name", "match", "訂單")], excludes: [q("source_digital_identity", "term", "c-1")] }, (i) => i % 3 == 2 && i % 10 != 1);
			await finds({ filters: [q("target_digital_identity", "wildcard", "t?*7")] }, (i) => i > 9 && i % 10 == 7);
			const { timestamp } = (await e.search({ from: 1500, size: 1 })).events[0];
			await finds({ filters: [{ field: "timestamp", type: "range", gte: Date.parse(timestamp), lte: Date.now() }] }, (i) => i >= 1500);
			same(metas(await e.search({ from: 1, size: 2, sorts: [{ field: "source_digital_identity", order: "desc" }] })), ["19", "29"]);
			same(metas(await e.search({ from: 899, size: 2, sorts: [{ field: "timestamp", order: "desc" }, { field: "sequence" }] })), ["2399", "0"]);
			const group = async (after) => (await e.search({ size: 0, aggregation: { queries: [{ field: "source_digital_identity" }], size: 2, after } })).aggregation;
			same((await group((await group()).after)).buckets, ["c-2", "c-3"].map((c) => ({ key: { source_digital_identity: c }, docCount: 240 })));
			const found = await e.searchWithPattern({ sequences: [step(labels[0]), step(labels[1])], maxSpan: "1h", size: 1 });
			same([found.total, metas(found.sequences[0]), found.sequences[0].joinKeys], [797, ["0", "10"], ["c-0"]]);`)
	})
}

func TestProgramsThatStartTogetherLoseNothing(t *testing.T) {
	storetest.OnBoth(t, func(t *testing.T, db statedb.DB) {
		var tasks sync.WaitGroup
		for range 4 {
			program := events.New(statedb.Opened(db))
			for range 4 {
				tasks.Go(func() {
					storetest.Run(t, program, "p", helpers+`for (let i = 0; i < 5; i++) await e.emit([event("a"), event("b")]);`)
				})
			}
		}
		tasks.Wait()
		storetest.Run(t, events.New(statedb.Opened(db)), "p", helpers+`same((await e.search()).events.map((one) => one.label.name).join(""), "ab".repeat(80));`)
	})
}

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
	for _, search := range [][2]string{
		{"term", `search({ size: 50, queries: [q("label_name", "term", "page seen")] })`},
		{"match", `search({ size: 50, queries: [q("source_digital_identity", "match", "Customer 77")] })`},
		{"time", `search({ size: 50, filters: [{ field: "timestamp", type: "range", gte: 1, lte: Date.now() }] })`},
		{"pattern", `searchWithPattern({ size: 50, sequences: [step("order placed"), step("order paid")] })`},
	} {
		b.Run(search[0], func(b *testing.B) {
			for b.Loop() {
				storetest.Run(b, log, "p", helpers+"same((await e."+search[1]+").count, 50)")
			}
		})
	}
}

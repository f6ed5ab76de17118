package database_test

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

// each runs a benchmark on every database.
func each(b *testing.B, benchmark func(*testing.B, *fixture)) {
	for _, s := range servers() {
		b.Run(s.name, func(b *testing.B) {
			f := newFixture(b, s)
			b.ReportAllocs()
			benchmark(b, f)
		})
	}
}

// repeat times a statement that one task runs again and again.
func repeat(b *testing.B, f *fixture, statement string) {
	process := f.compile(logic(fmt.Sprintf("for (let i = 0; i < %d; i++) %s", b.N, statement)))
	b.ResetTimer()
	f.completed(f.runProcess(process))
}

// tasks times whole tasks.
func tasks(b *testing.B, f *fixture, body string) {
	process := f.compile(logic(body))
	for b.Loop() {
		f.completed(f.runProcess(process))
	}
}

const oneRow = `await db.query("SELECT id, balance FROM accounts WHERE id = ?", [1]);`

func BenchmarkOneRow(b *testing.B) {
	each(b, func(b *testing.B, f *fixture) { repeat(b, f, oneRow) })
}

func BenchmarkTaskWithOneRow(b *testing.B) {
	each(b, func(b *testing.B, f *fixture) { tasks(b, f, oneRow) })
}

func BenchmarkInsert(b *testing.B) {
	each(b, func(b *testing.B, f *fixture) {
		repeat(b, f, `await db.execute("INSERT INTO accounts VALUES (?, ?)", [i + 3, i]);`)
	})
}

func Benchmark100000Rows(b *testing.B) {
	each(b, func(b *testing.B, f *fixture) {
		f.exec("CREATE TABLE digits (d int)", "INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
			"CREATE TABLE big (id int, name text, price decimal(9, 2), day date)",
			"INSERT INTO big SELECT a.d * 10 + b.d, 'a customer', 19.99, '2027-03-28' "+
				"FROM digits a, digits b, digits c, digits d, digits e")
		tasks(b, f, `same((await db.query("SELECT * FROM big")).rows.length, 100000);`)
	})
}

func BenchmarkTaskWithInsert(b *testing.B) {
	each(b, func(b *testing.B, f *fixture) {
		f.exec("CREATE TABLE orders (id int, name text)")
		tasks(b, f, `await db.execute("INSERT INTO orders VALUES (?, ?)", [7, "a customer"]);`)
	})
}

func BenchmarkLookup(b *testing.B) {
	each(b, func(b *testing.B, f *fixture) { repeat(b, f, `await db.lookup("accounts", { id: 1 });`) })
}

func BenchmarkLoop(b *testing.B) {
	reading(b, func(f *fixture, rows int, key string) {
		f.passes(fmt.Sprintf(`let count = 0; for await (const row of db.loop("numbers", {}, %s)) count++; same(count, %d);`,
			map[string]string{"id": "{}", "n": `{ key: "n" }`}[key], rows))
	})
}

func BenchmarkRows(b *testing.B) {
	reading(b, func(f *fixture, _ int, key string) {
		for _, err := range f.agent.Rows(f.Context(), "shop", "SELECT * FROM numbers", key, "") {
			if err != nil {
				f.Fatal(err)
			}
		}
	})
}

// reading measures a way to read a large table, by its primary key id and by n, which has no index.
func reading(b *testing.B, read func(f *fixture, rows int, key string)) {
	for _, rows := range []int{100_000, 1_000_000} {
		for _, key := range []string{"id", "n"} {
			b.Run(fmt.Sprint(rows, "/", key), func(b *testing.B) {
				each(b, func(b *testing.B, f *fixture) {
					f.numbers(rows)
					peak := watchHeap()
					for b.Loop() {
						read(f, rows, key)
					}
					b.ReportMetric(float64(peak())/(1<<20), "peak-heap-MiB")
				})
			})
		}
	}
}

// watchHeap samples the heap's objects, live or not, until peak is called.
func watchHeap() (peak func() uint64) {
	runtime.GC()
	result := make(chan uint64)
	go func() {
		sample, most := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}, uint64(0)
		for {
			select {
			case <-time.After(5 * time.Millisecond):
				metrics.Read(sample)
				most = max(most, sample[0].Value.Uint64())
			case result <- most:
				return
			}
		}
	}()
	return func() uint64 { return <-result }
}

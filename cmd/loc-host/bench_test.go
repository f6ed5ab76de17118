package main

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/testdb"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

var benchProcesses = filepath.Join(repository, "engine/testdata/bench")

func command(b *testing.B, name string, args ...string) {
	if output, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%.2000s", err, output)
	}
}

// inputsFile writes a file with b.N lines, and starts the clock.
func inputsFile(b *testing.B, name string, line func(n int) string) string {
	var text strings.Builder
	for n := range b.N {
		text.WriteString(line(n) + "\n")
	}
	name = filepath.Join(b.TempDir(), name)
	if err := os.WriteFile(name, []byte(text.String()), 0o600); err != nil {
		b.Fatal(err)
	}
	b.ResetTimer()
	return name
}

func order(n int) string {
	items := strings.Repeat(`,{"code":"ITEM-0001","label":"An article of the shop","count":2,"price":250}`, 10)
	return fmt.Sprintf(`{"id":"C-%d","buyer":{"name":"Café Example","email":"orders@example.com","country":"AT"},"items":[%s]}`, n, items[1:])
}

// BenchmarkRun times the whole command, with bundling.
func BenchmarkRun(b *testing.B) {
	for b.Loop() {
		command(b, "loc-host", "run", filepath.Join(benchProcesses, "order"), "--data", order(1))
	}
}

// BenchmarkBatch times one input, with its journal and outputs.
func BenchmarkBatch(b *testing.B) {
	for _, cores := range []string{"0", "0,1"} {
		b.Run("cores="+cores, func(b *testing.B) {
			input := inputsFile(b, "orders.jsonl", order)
			command(b, "taskset", "-c", cores, "loc-host", "batch", filepath.Join(benchProcesses, "order"), "--input", input, "--out", b.TempDir())
		})
	}
}

// BenchmarkInsert times writing one PostgreSQL row for each input, beside Node.js with pg.
func BenchmarkInsert(b *testing.B) {
	for _, parallel := range []string{"1", "2", "10"} {
		b.Run("parallel="+parallel+"/loc-host", func(b *testing.B) {
			url, input := people(b)
			command(b, "loc-host", "batch", "testdata/insert.js", "--input", input, "--parallel", parallel, "--connect", "db="+url, "--out", b.TempDir())
		})
		b.Run("parallel="+parallel+"/node", func(b *testing.B) {
			needPg(b)
			url, input := people(b)
			command(b, "node", "testdata/insert-with-pg.mjs", url, input, parallel)
		})
	}
}

func needPg(b *testing.B) {
	if _, err := os.Stat(filepath.Join(repository, "node_modules/pg")); err != nil {
		testenv.Missing(b, "`npm ci`")
	}
}

// BenchmarkQuery times a whole command that reads rows from PostgreSQL at once, beside Node.js with pg.
func BenchmarkQuery(b *testing.B) {
	url := testdb.PostgreSQL(b).URL()
	for _, rows := range []int{100_000, 1_000_000} {
		query := fmt.Sprintf("SELECT id, 'customer ' || id AS name, 19.99 AS price FROM generate_series(1, %d) AS id", rows)
		b.Run(fmt.Sprint(rows, "/loc-host"), func(b *testing.B) {
			for b.Loop() {
				command(b, "loc-host", "run", "testdata/query.js", "--connect", "db="+url, "--var", "query="+query, "--memory", "2GiB")
			}
		})
		b.Run(fmt.Sprint(rows, "/node"), func(b *testing.B) {
			needPg(b)
			for b.Loop() {
				command(b, "node", "testdata/query-with-pg.mjs", url, query)
			}
		})
	}
}

// people gives an empty table, and a file of rows for it. The throwaway server never waits for its
// disk; BENCH_POSTGRES may give the URL of another, on which the table is replaced.
func people(b *testing.B) (url, input string) {
	if url = os.Getenv("BENCH_POSTGRES"); url == "" {
		url = testdb.PostgreSQL(b).URL()
	}
	db, err := sql.Open("pgx", url)
	if err == nil {
		defer db.Close()
		_, err = db.Exec("DROP TABLE IF EXISTS loc_host_bench; CREATE TABLE loc_host_bench (id integer PRIMARY KEY, email text)")
	}
	if err != nil {
		b.Fatal(err)
	}
	return url, inputsFile(b, "people.jsonl", func(n int) string { return fmt.Sprintf(`{"id":%d,"email":"person%[1]d@example.com"}`, n) })
}

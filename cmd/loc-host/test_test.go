package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func testPasses(tb testing.TB, path string) {
	tb.Helper()
	if output, err := exec.Command("loc-host", "test", "--timeout=2m", path).CombinedOutput(); err != nil {
		tb.Errorf("loc-host test %s: %v\n%s", path, err, output)
	}
}

// TestExamplesPassTheirTests also fails for an example that has none.
func TestExamplesPassTheirTests(t *testing.T) {
	t.Parallel()
	examples, _ := filepath.Glob(filepath.Join(repository, "examples/*/*.test.js"))
	tested := map[string]bool{"embed": true} // its logic needs the service's own agent, so its tests are in Go
	for _, file := range examples {
		tested[filepath.Base(filepath.Dir(file))] = true
	}
	entries, err := os.ReadDir(filepath.Join(repository, "examples"))
	check(t, err)
	for _, entry := range entries {
		if entry.IsDir() && !tested[entry.Name()] {
			t.Errorf("examples/%s has no *.test.js", entry.Name())
		}
	}
	testPasses(t, filepath.Join(repository, "examples"))
}

// TestTheTestModule runs the tests of expect and of the mocks, which are written with them.
func TestTheTestModule(t *testing.T) {
	t.Parallel()
	testPasses(t, filepath.Join(repository, "testdata/test-module"))
}

// orderWithTests copies the order example, with that many tests that each book an order on a database.
func orderWithTests(tb testing.TB, count int) (dir string) {
	dir = tb.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(repository, "examples/order"))); err != nil {
		tb.Fatal(err)
	}
	saveByRenaming(tb, filepath.Join(dir, "order.test.js"), fmt.Sprintf(`import { expect, runProcess, test } from "loc-host/test";
		for (let i = 0; i < %d; i++) test("order " + i, async () => {
			const task = await runProcess(".", { body: { id: "A-" + i, lines: [{ sku: "TEA", quantity: 1 }] }, database: { shop: {} } });
			expect(task.result).toEqual({ order: "A-" + i, net: 450, total: 536 });
		});`, count))
	return dir
}

func saveByRenaming(tb testing.TB, name, text string) {
	if err := os.WriteFile(name+".tmp", []byte(text), 0o600); err != nil {
		tb.Fatal(err)
	}
	if err := os.Rename(name+".tmp", name); err != nil {
		tb.Fatal(err)
	}
}

// watchTests starts `test --watch`, and gives a function that reads its output up to a line with a text.
func watchTests(tb testing.TB, dir string) (await func(text string)) {
	command := exec.Command("loc-host", "test", "--watch", "--timeout=2m", dir)
	reader, writer := io.Pipe()
	command.Stdout = writer
	if err := command.Start(); err != nil {
		tb.Fatal(err)
	}
	limit := time.AfterFunc(2*time.Minute, func() { writer.Close() })
	tb.Cleanup(func() {
		limit.Stop()
		reader.Close()
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	lines := bufio.NewScanner(reader)
	return func(text string) {
		var seen []string
		for lines.Scan() {
			if seen = append(seen, lines.Text()); strings.Contains(lines.Text(), text) {
				return
			}
		}
		tb.Fatalf("the output never had %q:\n%s", text, strings.Join(seen, "\n"))
	}
}

func TestTestWatches(t *testing.T) {
	t.Parallel()
	dir := orderWithTests(t, 1)
	await := watchTests(t, dir)
	await("1 passed in")
	saveByRenaming(t, filepath.Join(dir, "2-check.ts"), `export function run() { throw new Error("broken") }`)
	await("0 passed, 1 failed in")
	saveByRenaming(t, filepath.Join(dir, "2-check.ts"), `export function run( {`)
	await("2-check.ts has a mistake")
	saveByRenaming(t, filepath.Join(dir, "2-check.ts"), `export function run() {}`)
	await("1 passed in")
	check(t, os.Mkdir(filepath.Join(dir, "more"), 0o700))
	saveByRenaming(t, filepath.Join(dir, "more/new.test.ts"), `import { test } from "loc-host/test"; test("new", () => {});`)
	await("2 passed in")
}

// BenchmarkTest is the whole command. Each test runs four logics on a new database.
func BenchmarkTest(b *testing.B) {
	for _, count := range []int{200, 2000} {
		b.Run(fmt.Sprint(count, " tests"), func(b *testing.B) {
			dir := orderWithTests(b, count)
			for b.Loop() {
				testPasses(b, dir)
			}
		})
	}
}

// BenchmarkTestWatch is the time from saving a logic to the totals of its ten tests.
func BenchmarkTestWatch(b *testing.B) {
	dir := orderWithTests(b, 10)
	await := watchTests(b, dir)
	await("10 passed in")
	for b.Loop() {
		saveByRenaming(b, filepath.Join(dir, "2-check.ts"), "export function run() {}")
		await("10 passed in")
	}
}

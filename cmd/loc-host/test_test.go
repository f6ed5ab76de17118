package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

func testPasses(tb testing.TB, path string) {
	tb.Helper()
	if output, err := exec.Command("loc-host", "test", "--timeout=2m", path).CombinedOutput(); err != nil {
		tb.Errorf("loc-host test %s: %v\n%s", path, err, output)
	}
}

// TestExamplesPassTheirTests also fails for an example that has none.
func TestExamplesPassTheirTests(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	examples, _ := filepath.Glob(filepath.Join(repository, "examples/*/*.test.js"))
	tested := map[string]bool{"embed": true} // its logic needs the service's own agent, so its tests are in Go
	for _, file := range examples {
		tested[filepath.Base(filepath.Dir(file))] = true
	}
	entries, err := os.ReadDir(filepath.Join(repository, "examples"))
	must.Succeed(t, err)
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
	testenv.Slow(t)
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
	must.Succeed(t, os.Mkdir(filepath.Join(dir, "more"), 0o700))
	saveByRenaming(t, filepath.Join(dir, "more/new.test.ts"), `import { test } from "loc-host/test"; test("new", () => {});`)
	await("2 passed in")
}

// manyProcesses is a workspace in which each process has a test in one shared folder, and the even ones share a helper.
func manyProcesses(count int) map[string]string {
	files := map[string]string{"loc.yaml": "variables: { V: a }", "lib/word.js": `export default "a";`}
	for i := range count {
		files[fmt.Sprintf("p%d/1.js", i)] = finalizing([]string{`import word from "../lib/word.js";`, `const word = "a";`}[i%2], "word + LogicVariable.get('V')")
		files[fmt.Sprintf("tests/%d.test.js", i)] = fmt.Sprintf(`import { expect, runProcess, test } from "loc-host/test";
			test("p%d", async () => expect((await runProcess("../p%[1]d")).result).toBe("aa"));`, i)
	}
	return files
}

func TestTestWatchRunsWhatAChangeTouches(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	files := manyProcesses(3)
	w := watch(t, files, "", "test", "--timeout=2m")
	w.await("waiting for a change")
	for _, step := range []struct{ file, text, ran, totals string }{
		{"p1/1.js", files["p1/1.js"], "p1", "3 passed in"},
		{"tests/2.test.js", files["tests/2.test.js"], "p2", "3 passed in"},
		{"lib/word.js", `export default "b";`, "p0 p2", "1 passed, 2 failed in"},
		{"p1/2.js", finalizing("", "0"), "p0 p1 p2", "0 passed, 3 failed in"},
		{"lib/word.js", files["lib/word.js"], "p0 p1 p2", "2 passed, 1 failed in"},
		{"loc.yaml", "variables: { V: b }", "p0 p1 p2", "0 passed, 3 failed in"},
	} {
		w.saveByRenaming(step.file, step.text)
		seen := w.await("waiting for a change")
		var ran []string
		for _, match := range regexp.MustCompile(`(?m)^  (?:ok  |FAIL)  (p\d)$`).FindAllStringSubmatch(seen, -1) {
			ran = append(ran, match[1])
		}
		if strings.Join(ran, " ") != step.ran || !strings.Contains(seen, step.totals) {
			t.Fatalf("after saving %s, want %s to run and %q:\n%s", step.file, step.ran, step.totals, seen)
		}
	}
	must.Succeed(w, w.command.Process.Signal(os.Interrupt))
	if _ = w.command.Wait(); w.command.ProcessState.ExitCode() != 130 {
		t.Errorf("Ctrl-C gave %v", w.command.ProcessState)
	}
}

// BenchmarkTestWatchMany is the time from saving one of 100 processes to the totals of all.
func BenchmarkTestWatchMany(b *testing.B) {
	files := manyProcesses(100)
	w := watch(b, files, "", "test")
	w.await("100 passed in")
	for b.Loop() {
		w.saveByRenaming("p1/1.js", files["p1/1.js"])
		w.await("100 passed in")
	}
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

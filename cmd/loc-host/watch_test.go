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

	"github.com/loc-host/loc-host/internal/testkit/must"
)

// A watching is a command with --watch, in a folder of its own.
type watching struct {
	testing.TB
	dir     string
	command *exec.Cmd
	lines   chan string
}

func watch(tb testing.TB, files map[string]string, stdin string, args ...string) *watching {
	w := &watching{TB: tb, dir: tb.TempDir(), command: exec.Command("loc-host", append(args, "--watch")...), lines: make(chan string, 1000)}
	for name, text := range files {
		w.save(name, text)
	}
	output, err := w.command.StdoutPipe()
	must.Succeed(w, err)
	w.command.Dir, w.command.Stdin, w.command.Stderr = w.dir, strings.NewReader(stdin), w.command.Stdout
	must.Succeed(w, w.command.Start())
	tb.Cleanup(func() { _, _ = w.command.Process.Kill(), w.command.Wait() })
	go w.read(output)
	return w
}

func (w *watching) read(output io.Reader) {
	defer close(w.lines)
	for lines := bufio.NewScanner(output); lines.Scan(); {
		w.lines <- lines.Text()
	}
}

func (w *watching) save(name, text string) {
	name = filepath.Join(w.dir, name)
	must.Succeed(w, os.MkdirAll(filepath.Dir(name), 0o700))
	must.Succeed(w, os.WriteFile(name, []byte(text), 0o600))
}

func (w *watching) saveByRenaming(name, text string) {
	w.save(name+".tmp", text)
	must.Succeed(w, os.Rename(filepath.Join(w.dir, name+".tmp"), filepath.Join(w.dir, name)))
}

// await reads up to a line with the text, and gives all that it read.
func (w *watching) await(text string) (seen string) {
	w.Helper()
	for limit := time.After(time.Minute); ; {
		select {
		case line, open := <-w.lines:
			if seen += line + "\n"; strings.Contains(line, text) {
				return seen
			} else if !open {
				w.Fatalf("the command ended without %q, after:\n%s", text, seen)
			}
		case <-limit:
			w.Fatalf("no line has %q, after:\n%s", text, seen)
		}
	}
}

func finalizing(imports, value string) string {
	return imports + `import { LogicVariable, ResultAgent } from "@fstnetwork/loc-logic-sdk";
export async function run(ctx) {
  const body = new TextDecoder().decode((await ctx.payload()).http.request.data);
  ResultAgent.finalize(` + value + `);
}`
}

func TestRunWatchFollowsAllThatARunReads(t *testing.T) {
	t.Parallel()
	logic := finalizing(`import word from "../../common/word";`, "`${word} ${LogicVariable.get('V')} ${body}`")
	w := watch(t, map[string]string{
		"shop/loc.yaml": "variables: { V: a }", "shop/p/1.js": logic, "common/word.js": `export default "one";`, "in/body.dat": "x",
	}, "", "run", "shop/p", "--data", "@in/body.dat")
	w.await(`"one a x"`)
	for _, step := range [][3]string{
		{"common/word.js", `export default "two";`, `"two a x"`},
		{"in/body.dat", "y", `"two a y"`},
		{"shop/loc.yaml", "variable: {}", `unknown key "variable"`},
		{"shop/loc.yaml", "variables: { V: '${W}' }", "${W} is not set"},
		{"shop/.env", "W=b", `"two b y"`},
		{"common/word.js", `export { default } from "../new/deep/word.js";`, "Could not resolve"},
		{"new/deep/word.ts", `export default {;`, "word.ts:1:17"},
		{"new/deep/word.ts", `export default "three";`, `"three b y"`},
		{"shop/p/2.js", finalizing("", `"a new logic"`), `"a new logic"`},
	} {
		w.await("waiting for a change")
		w.saveByRenaming(step[0], step[1])
		w.await(step[2])
	}
	must.Succeed(w, os.RemoveAll(filepath.Join(w.dir, "shop/p")))
	w.await("there is no folder")
	w.save("shop/p/1.js", logic)
	w.await(`"three b y"`)
}

func TestRunWatchFollowsTheEnvFile(t *testing.T) {
	t.Parallel()
	w := watch(t, map[string]string{
		"shop/loc.yaml": "variables: { V: '${W}' }", "shop/1.js": finalizing("", "LogicVariable.get('V')"), "secrets/prod": "W=one",
	}, "", "run", "shop", "--env-file", "secrets/prod")
	w.await(`"one"`)
	must.Succeed(w, os.Remove(filepath.Join(w.dir, "secrets/prod")))
	w.await("there is no file secrets/prod")
	w.saveByRenaming("secrets/prod", "W=two")
	w.await(`"two"`)
}

func TestRunWatchStopsARunThatHangs(t *testing.T) {
	t.Parallel()
	w := watch(t, map[string]string{"p/1.js": `export function run() { console.log("spinning"); for (;;); }`}, "kept", "run", "p", "--data", "-")
	w.await("spinning")
	w.save("p/1.js", finalizing("", "body"))
	if seen := w.await(`"kept"`); strings.Contains(seen, "System Error") {
		t.Errorf("the run that was stopped is reported:\n%s", seen)
	}
	must.Succeed(w, w.command.Process.Signal(os.Interrupt))
	if _ = w.command.Wait(); w.command.ProcessState.ExitCode() != 130 {
		t.Errorf("Ctrl-C gave %v", w.command.ProcessState)
	}
}

func TestRunWatchIgnoresDataFiles(t *testing.T) {
	t.Parallel()
	w := watch(t, map[string]string{"p/1.js": finalizing("", "1")}, "", "run", "p")
	w.await("waiting for a change")
	for _, name := range []string{"p/out.json", "p/shop.db", "p/drop/a.txt", "p/.#1.js", "other.js"} {
		w.save(name, "")
	}
	time.Sleep(200 * time.Millisecond) // if it is too short, the test only sees less
	w.saveByRenaming("p/1.js", finalizing("", `"second"`))
	if seen := w.await(`"second"`); strings.Count(seen, "running again") != 1 {
		t.Errorf("it ran more than once:\n%s", seen)
	}
}

// BenchmarkWatch times from a save to the new result.
func BenchmarkWatch(b *testing.B) {
	for name, save := range map[string]func(*watching, string, string){"write": (*watching).save, "rename": (*watching).saveByRenaming} {
		b.Run(name, func(b *testing.B) {
			w := watch(b, map[string]string{"p/1.js": finalizing("", "1"), "p/aggregator.js": "export function run() {}"}, "", "run", "p")
			w.await("waiting for a change")
			for n := 0; b.Loop(); n++ {
				result := fmt.Sprintf(`"save %d"`, n)
				save(w, "p/1.js", finalizing("", result))
				w.await(result)
			}
		})
	}
}

package engine_test

import (
	"bytes"
	"encoding/gob"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/internal/bundle"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

// Each script in testdata/parity is a logic that prints one line for each of its cases. It must
// print the same here as in Node.js.
func TestPrintsTheSameAsNode(t *testing.T) {
	testParity(t, "testdata/parity")
}

// The same holds for scripts that call popular packages from npm.
func TestPackagesAnswerAsInNode(t *testing.T) {
	testenv.Slow(t)
	testenv.NoRaceToFind(t)
	needPackages(t)
	testParity(t, packages)
}

const packages = "testdata/packages"

func needPackages(tb testing.TB) {
	if _, err := os.Stat(packages + "/node_modules"); err != nil {
		testenv.Missing(tb, "`npm ci` in engine/"+packages)
	}
}

// everyRun has the quick scripts that use the event loop or the machine's settings. They also run under -short,
// under -race and in sandboxes.
var everyRun = map[string]bool{"timers.js": true, "streams.js": true, "events.js": true, "stacks.js": true, "local-times.js": true}

func testParity(t *testing.T, dir string) {
	scripts, err := filepath.Glob(dir + "/[^_]*.js")
	if err != nil || len(scripts) == 0 {
		t.Fatalf("no scripts in %s: %v", dir, err)
	}
	for _, script := range scripts {
		name := filepath.Base(script)
		t.Run(strings.TrimSuffix(name, ".js"), func(t *testing.T) {
			if !everyRun[name] {
				testenv.Slow(t)
				testenv.NoRaceToFind(t)
			}
			t.Parallel()
			want := printedByNode(t, dir, name)
			process := compile(t, engine.Source{Dir: dir, Logics: []engine.Logic{{File: name}}})
			t.Run("optimized", func(t *testing.T) { wantPrinted(t, process, want) })
			t.Run("unoptimized", func(t *testing.T) { wantPrinted(t, unoptimized(t, process), want) })
		})
	}
}

func wantPrinted(t *testing.T, process *engine.Process, want []string) {
	t.Helper()
	var printed strings.Builder
	task := runTask(t, process, engine.Input{OnLog: func(entry engine.LogEntry) { printed.WriteString(entry.Message + "\n") }})
	wantStatus(t, task, engine.Complete)

	got := strings.Split(printed.String(), "\n")
	wantEqual(t, "number of lines", len(got), len(want))
	for i := range min(len(got), len(want)) {
		wantEqual(t, "line", got[i], want[i])
	}
}

// unoptimized compiles a process again, without the edits to its syntax tree that are only for speed.
func unoptimized(t *testing.T, process *engine.Process) *engine.Process {
	t.Helper()
	saved, err := process.Save()
	if err != nil {
		t.Fatal(err)
	}
	var build struct {
		Source engine.Source
		Bundle bundle.Bundle
	}
	if err := gob.NewDecoder(bytes.NewReader(saved)).Decode(&build); err != nil {
		t.Fatal(err)
	}
	build.Bundle.Unoptimized = true
	var changed bytes.Buffer
	if err := gob.NewEncoder(&changed).Encode(build); err != nil {
		t.Fatal(err)
	}
	process, err = newHost().Restore(changed.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return process
}

func printedByNode(t *testing.T, dir, script string) []string {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil {
		testenv.Missing(t, "Node.js")
	}
	node := exec.CommandContext(t.Context(), "node", "--input-type=module", "-e", `await (await import("./`+script+`")).run()`)
	var stderr strings.Builder
	node.Dir, node.Stderr = dir, &stderr
	node.Env = append(node.Environ(), "LC_ALL=en_US.UTF-8")
	printed, err := node.Output()
	if err != nil || len(printed) == 0 {
		t.Fatalf("Node.js printed nothing, or failed: %v\n%s", err, &stderr)
	}
	return strings.Split(string(printed), "\n")
}

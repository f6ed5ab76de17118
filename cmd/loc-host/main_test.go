package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testdb"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

const repository = "../.."

// TestMain also puts loc-host on the PATH of every test.
func TestMain(m *testing.M) {
	testscript.Main(testdb.Tests{M: m}, map[string]func(){"loc-host": main})
}

func TestScripts(t *testing.T) {
	t.Parallel()
	pattern := "*.txtar"
	if testenv.DetectsRaces() {
		pattern = "batch*.txtar" // the others start hundreds of commands, which do one thing at a time
	}
	testscript.Run(t, testscript.Params{
		Files:               must.Get(filepath.Glob(filepath.Join(repository, "testdata", pattern))),
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "await": await, "write": write},
	})
}

// exits CODE ARG… runs loc-host, and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec("loc-host", args[1:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, want %s", code, args[0])
	}
}

// await FILE TEXT waits until a background command has written the text to the file.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for range 6000 {
		if data, _ := os.ReadFile(ts.MkAbs(args[0])); strings.Contains(string(data), args[1]) {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	ts.Fatalf("%s never had %q", args[0], args[1])
}

// write FILE TEXT writes text with Go's escapes, for bytes that a script cannot hold.
func write(ts *testscript.TestScript, _ bool, args []string) {
	text, err := strconv.Unquote(`"` + args[1] + `"`)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
}

package engine_test

import (
	"flag"
	"log"
	"os"
	"os/exec"
	"testing"

	"github.com/loc-host/loc-host/agents"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

var useSandboxes = flag.Bool("sandboxes", false, "run the tasks of all tests and benchmarks in sandboxes")

// sandboxes is nil without that flag.
var sandboxes *engine.Sandboxes

func TestMain(m *testing.M) {
	engine.SandboxMain(agents.Core()...)
	flag.Parse()
	if *useSandboxes {
		var err error
		if sandboxes, err = engine.NewSandboxes(engine.SandboxOptions{}); err != nil {
			log.Fatal(err)
		}
		defer sandboxes.Close()
	}
	m.Run()
}

// Run is the same call with sandboxes and without, so the tests of the railway and of agents run both ways.
// With -short, this leaves out what has nothing to do with sandboxes, such as most comparisons with Node.js.
func TestTheSameInSandboxes(t *testing.T) {
	if *useSandboxes {
		t.Skip("this is that run")
	}
	testenv.Slow(t)
	t.Parallel()
	output, err := exec.CommandContext(t.Context(), os.Args[0], "-sandboxes", "-test.short").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%.10000s", err, output)
	}
}

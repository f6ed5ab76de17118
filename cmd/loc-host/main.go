// Command loc-host runs JavaScript and TypeScript business logic on a railway.
package main

import (
	"os"
	"runtime/debug"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/cli"
)

func main() {
	// A task's memory is garbage as soon as it ends, so Go's default pace collects far too often.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	os.Exit(cli.Main(os.Args[1:]))
}

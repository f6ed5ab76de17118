// Command loc-host runs JavaScript and TypeScript business logic on a railway.
package main

import (
	"os"
	_ "time/tzdata" // for Intl, on machines that have no zone files

	"github.com/loc-host/loc-host/cmd/loc-host/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}

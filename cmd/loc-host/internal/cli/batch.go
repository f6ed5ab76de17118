package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/supervisor"
)

// A batchCommand runs twice: as the supervisor, and with the same arguments as its child.
type batchCommand struct {
	flags *commonFlags
	batchFlags
}

// noBarVariable tells the child that results go to the terminal, where a progress bar would garble them.
const noBarVariable = "LOC_HOST_NO_BAR"

func newBatchCommand(flags *commonFlags) *cobra.Command {
	batch := &batchCommand{flags: flags}
	command := &cobra.Command{
		Use:   "batch DIR | PROCESS | FILE...",
		Short: "Run a process once for each of many inputs",
		Long: `Run a process once for each input, in parallel. An input is the JSON body of its task.

One line of JSON for each input goes to standard output, in input order. With
--out, it goes to a folder that also gets the failed inputs and a summary, and
from which a run that is cut off can resume.

Exit codes: 0 passed, 2 nothing ran, 3 cut off, 32 failed its assessment.`,
		Example: `  loc-host batch ./import --input orders.csv --errorpct 5 --out run1
  loc-host batch ./import --input orders.csv --errorpct 5 --out run1 --resume
  loc-host batch ./import --input run1/failed.csv --out run2
  loc-host batch ./sync --source orders --query 'SELECT * FROM pending' --key id
  loc-host batch ./import --input orders.csv --out run3 --distribute --state postgres://loc@db.internal/loc`,
		Args: needsProcess,
		RunE: func(command *cobra.Command, args []string) error {
			if err := batch.check(command); err != nil {
				return usageError(command, err)
			}
			if err := checkShared(flags, "--distribute"); err != nil && batch.distribute {
				return usageError(command, err)
			}
			if child, ok := supervisor.Current(); ok {
				return batch.work(command, args, child)
			}
			if batch.out == "" && isTerminal(command.OutOrStdout()) {
				_ = os.Setenv(noBarVariable, "1")
			}
			return batch.supervise(command)
		},
	}
	batch.addTo(command)
	return command
}

func needsProcess(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usageError(command, errors.New(command.Name()+" needs a folder of logic files"))
	}
	return nil
}

package cli

import (
	"context"
	"errors"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/loc-host/loc-host/host"
)

type workerCommand struct {
	flags    *commonFlags
	parallel int
}

func newWorkerCommand(flags *commonFlags) *cobra.Command {
	worker := &workerCommand{flags: flags}
	command := &cobra.Command{
		Use:   "worker [DIR]",
		Short: "Run the inputs of distributed batches",
		Long: `Run inputs for each "loc-host batch --distribute" that has the same --state, and
whose code is that of a process in the workspace.

Variables and limits are the batch's. Connections and --memory are the worker's.`,
		Example: `  loc-host worker ./shop --state postgres://loc@db.internal/loc --parallel 20`,
		Args:    cobra.MaximumNArgs(1),
		RunE:    worker.run,
	}
	command.Flags().IntVar(&worker.parallel, "parallel", runtime.GOMAXPROCS(0), "run up to `N` inputs at once")
	return command
}

func (w *workerCommand) run(command *cobra.Command, args []string) error {
	ctx := command.Context()
	printer := w.flags.printer(command.ErrOrStderr())
	options, err := w.flags.hostOptions(optionalFolder(args), printer)
	if err != nil {
		return err
	}
	workspace, err := open(options)
	if err != nil {
		return err
	}
	defer workspace.Close()

	defer context.AfterFunc(ctx, func() { printer.Info("stopping when the running inputs have finished") })()
	err = workspace.Work(ctx, w.parallel)
	if errors.Is(err, host.ErrCutOff) {
		printer.Error(err)
		return exitSystemError
	}
	if ctx.Err() != nil {
		return despiteSignal(0) // a signal is how a worker ends
	}
	return err
}

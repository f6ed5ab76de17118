package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/batch"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/queue"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/state"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/supervisor"
	"github.com/loc-host/loc-host/engine"
)

// A workerCommand runs twice: as the supervisor, and with the same arguments as its child.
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
		RunE: func(command *cobra.Command, args []string) error {
			if err := errors.Join(checkParallel(worker.parallel), checkShared(flags, "a worker")); err != nil {
				return usageError(command, err)
			}
			if child, ok := supervisor.Current(); ok {
				return worker.work(command, append(args, ".")[0], child)
			}
			return superviseService(command, flags, nil)
		},
	}
	command.Flags().IntVar(&worker.parallel, "parallel", runtime.GOMAXPROCS(0), "run up to `N` inputs at once")
	return command
}

func checkShared(flags *commonFlags, user string) error {
	if !state.IsShared(flags.loader.StateLocation) {
		return fmt.Errorf("%s needs --state postgres://…, the database that a batch and its workers share", user)
	}
	return nil
}

// openBatches joins the distributed batches of the state that the flags name.
func openBatches(ctx context.Context, flags *commonFlags, child supervisor.Child, note func(string)) (*queue.Batches, error) {
	db, err := flags.openState(ctx, child)
	if err != nil {
		return nil, err
	}
	return queue.OpenBatches(ctx, db, child.Node, func(err error) { note(err.Error()) })
}

// work runs chunks under a supervisor, until it is asked to stop or must be replaced.
func (w *workerCommand) work(command *cobra.Command, dir string, child supervisor.Child) error {
	ctx, scratch := supervised(child)
	printer := w.flags.printer(command.ErrOrStderr())
	sites := w.flags.loader.Sites(dir, filepath.Join(scratch, "site"))
	sites.NoTriggers = true
	defer sites.Close()
	site, err := sites.First(ctx, child.Restarted)
	if err == nil {
		err = sites.Save(site)
	}
	if err != nil {
		return err
	}
	batches, err := openBatches(ctx, w.flags, child, printer.Note)
	if errors.Is(err, supervisor.ErrStop) {
		return nil
	} else if err != nil {
		return err
	}
	defer batches.Close()

	worker := &batch.Worker{
		Queue: batches, Processes: map[string]*engine.Process{}, Host: sites.HostFor, Parallel: w.parallel,
		SlotsFile: filepath.Join(scratch, "slots"), Crash: child.Crash,
		OnLog: printer.Log, Info: printer.Info, Note: printer.Note,
		Ready: func() {
			if err := os.WriteFile(readyFile(scratch), nil, 0o600); err != nil {
				printer.Error(err)
			} else if !child.Restarted {
				printer.Info(fmt.Sprintf("waiting for batches, to run %d inputs at once", w.parallel))
			}
		},
	}
	for name, process := range site.Processes {
		worker.Processes[name] = process.Process
	}
	defer context.AfterFunc(ctx, func() { printer.Info("stopping when the running inputs have finished") })()
	switch err := worker.Run(ctx); {
	case errors.Is(err, supervisor.ErrStop):
		return nil
	case errors.Is(err, batch.ErrStuck):
		printer.Note(errReplace.Error())
		return exitCode(supervisor.ExitReplace)
	default:
		printer.Error(err)
		return exitSystemError
	}
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/state"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/supervisor"
)

// scratchVariable tells the child of a folder that lasts as long as the command.
const scratchVariable = "LOC_HOST_SCRATCH"

func scratchFolder() string { return os.Getenv(scratchVariable) }

// A supervision is what a command adds to supervising its child.
type supervision struct {
	supervisor.Options
	// beside, if there is one, runs while children do. It may stop them, and finish waits for it.
	beside func(stop context.CancelCauseFunc) (finish func() error)
}

// supervise runs the command again, as a child with the same arguments, and exits as the last child does.
func supervise(command *cobra.Command, flags *commonFlags, prepare func(scratch string) (supervision, error)) error {
	scratch, err := os.MkdirTemp("", "loc-host-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	// systemd-tmpfiles removes old files, except from a folder that is locked. Windows cannot lock one.
	lock := flock.New(scratch, flock.SetFlag(os.O_RDONLY))
	_, _ = lock.TryRLock()
	defer lock.Close()
	plan, err := prepare(scratch)
	if err != nil {
		return err
	}
	printer := flags.printer(command.ErrOrStderr())
	options := plan.Options
	options.Args, options.Env = os.Args[1:], []string{scratchVariable + "=" + scratch}
	options.Crashed = func(cause string) error {
		err := plan.Crashed(cause)
		if err == nil {
			printer.Note(fmt.Sprintf("the host crashed (%s); going on in a new process", cause))
		}
		return err
	}

	ctx, stop := context.WithCancelCause(command.Context())
	defer stop(nil)
	finish := func() error { return nil }
	if plan.beside != nil {
		finish = plan.beside(stop)
	}
	code, err := supervisor.Run(ctx, options)
	if err = cmp.Or(finish(), err); err != nil && (command.Context().Err() == nil || errors.Is(err, supervisor.ErrCrashedStopping)) {
		printer.Error(err)
		return exitSystemError
	}
	if err == nil && code != 0 {
		return exitCode(code)
	}
	return err
}

// supervised gives a child its scratch folder, and a context that ends when it is to stop.
func supervised(child supervisor.Child) (ctx context.Context, scratch string) {
	scratch = scratchFolder()
	return child.Listen(func() { _ = os.RemoveAll(scratch) }), scratch
}

// openState needs the database to answer only the first child, as then the mistake may be in --state.
func (f *commonFlags) openState(ctx context.Context, child supervisor.Child) (*state.DB, error) {
	if child.Restarted {
		return f.loader.State().Rejoin(ctx)
	}
	return f.loader.State().Open(ctx)
}

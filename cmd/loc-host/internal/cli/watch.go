package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/report"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/watch"
)

// errChanged is the cause of a context that a saved file ended. What it cut short needs no report.
var errChanged = errors.New("a file has changed")

// startWatching gives the loader a watcher, which then follows all that it loads.
func (f *commonFlags) startWatching(printer *report.Printer) (stop func(), err error) {
	if f.loader.Watcher, err = watch.New(func(err error) { printer.Note("--watch: " + err.Error()) }); err != nil {
		return nil, fmt.Errorf("--watch: %w", err)
	}
	return f.loader.Watcher.Close, nil
}

// rerun does a command's work, and does it again after each change to what the loader has read, until
// a signal comes. A change ends the command's context for the round that is under way, with errChanged.
func rerun(command *cobra.Command, flags *commonFlags, work func() error) error {
	ctx, printer := command.Context(), flags.printer(command.ErrOrStderr())
	stop, err := flags.startWatching(printer)
	if err != nil {
		return err
	}
	defer stop()
	for {
		round := untilChange(ctx, flags.loader.Watcher)
		command.SetContext(round)
		if err := work(); round.Err() == nil {
			if _, said := errors.AsType[exitCode](err); err != nil && !said {
				printer.Error(err)
			}
			printer.Info("waiting for a change")
		}
		if <-round.Done(); ctx.Err() != nil {
			return ctx.Err()
		}
		printer.Info("running again")
	}
}

func untilChange(ctx context.Context, watcher *watch.Watcher) context.Context {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		select {
		case <-watcher.Changes():
		case <-ctx.Done():
		}
		cancel(errChanged)
	}()
	return ctx
}

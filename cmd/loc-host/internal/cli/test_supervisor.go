package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/logictest"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/supervisor"
)

func openTestJournal(scratch string) (*logictest.Journal, error) {
	return logictest.OpenJournal(filepath.Join(scratch, "journal"))
}

// supervise has a child run the tests, and after a crash has another run all but the one that caused it.
func (t *testCommand) supervise(command *cobra.Command) error {
	return supervise(command, t.flags, func(scratch string) (plan supervision, _ error) {
		plan.PassOutput = true
		plan.Crashed = func(cause string) error {
			journal, err := openTestJournal(scratch)
			if err != nil {
				return err
			}
			defer journal.Close()
			return journal.Crashed(cause)
		}
		return plan, nil
	})
}

// asChild does the work with the supervisor's output and journal, until the supervisor says to stop.
func (t *testCommand) asChild(command *cobra.Command, child supervisor.Child, work func() error) (err error) {
	ctx, scratch := supervised(child)
	if t.journal, err = openTestJournal(scratch); err != nil {
		return err
	}
	defer t.journal.Close()
	command.SetContext(ctx)
	command.SetOut(child.Output())
	if err = work(); ctx.Err() != nil {
		return exitFailed // the supervisor exits with the signal's code
	}
	return err
}

package cli

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/check"
)

func newCheckCommand(flags *commonFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "check [DIR]",
		Short: "Find mistakes in logic and settings, without running anything",
		Long: `Build every process in and below a folder, and read its loc.yaml. No logic runs,
and no connection is opened.

Each railway goes to standard output, and all problems to standard error.

Exit codes: 0 no problems, 1 problems, 2 nothing to check.`,
		Example: "  loc-host check\n  loc-host check ./order",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			railways, notes := flags.printer(command.OutOrStdout()), flags.printer(command.ErrOrStderr())
			err := check.Folder(command.Context(), &flags.loader, filepath.Clean(append(args, ".")[0]), railways, notes)
			if errors.Is(err, check.ErrProblems) {
				return exitFailed
			}
			return err
		},
	}
}

package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/loc-host/loc-host/host"
)

type replayCommand struct {
	flags   *commonFlags
	headers []string
	query   string
	record  bool
}

func newReplayCommand(flags *commonFlags) *cobra.Command {
	replay := &replayCommand{flags: flags}
	command := &cobra.Command{
		Use:   "replay [DIR] ID",
		Short: "Run a task's payload again, on today's code",
		Long: `Run the payload of a task in the history again, on today's code, and print as run does.
The history keeps no credentials, so pass any that the logic reads with --header or --query.`,
		Example: `  loc-host replay ./shop AaLVVwqYdoOds3P1fUXcDw`,
		Args:    cobra.MaximumNArgs(2),
		RunE:    replay.run,
	}
	command.Flags().StringArrayVarP(&replay.headers, "header", "H", nil, "add or replace a header, as `'Name: value'`")
	command.Flags().StringVar(&replay.query, "query", "", "add to the query string, as `'a=1&b=2'`")
	command.Flags().BoolVar(&replay.record, "json", false, "print the task's whole record instead of its result")
	return command
}

func (r *replayCommand) run(command *cobra.Command, args []string) error {
	args = withFolder(args)
	if len(args) < 2 {
		return usageError(command, errors.New("replay needs the ID of a task, which `loc-host history` lists"))
	}
	header, err := parseHeaders(r.headers)
	if err != nil {
		return err
	}
	w, err := openHistory(command, r.flags, args[0])
	if err != nil {
		return err
	}
	defer w.Close()
	last, err := findTask(command.Context(), w, args[1])
	if err != nil {
		return err
	}
	task, process, err := w.Replay(command.Context(), last, host.ReplayOptions{Header: header, Query: r.query})
	if err != nil {
		return err
	}
	return printTask(command, r.flags, process, task, r.record)
}

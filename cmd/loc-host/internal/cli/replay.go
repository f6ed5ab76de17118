package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/execution"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/history"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/state"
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
	ctx := command.Context()
	db, w, err := openState(ctx, r.flags, args[0])
	if err != nil {
		return err
	}
	store := history.NewStore(db)
	again, err := r.execution(ctx, store, args[1])
	if err != nil {
		return err
	}
	name := again.Processes[0]
	targets, err := w.Served(args[0])
	if err != nil || targets[name] == nil {
		return cmp.Or(err, fmt.Errorf("%s has no process %q any more", args[0], name))
	}
	process, err := r.flags.loader.LoadTarget(ctx, targets[name])
	if err != nil {
		return err
	}
	defer process.Pools.Close() // every transaction has ended, so nothing can be lost
	revision, err := store.TrialRevision(ctx, name, process.Digest(), process.Sources())
	if err != nil {
		return err
	}
	process.Process = process.WithRevision(revision)

	task, outcome := runAndPrint(command, r.flags, process, again.Input(), r.record)
	if task != nil {
		if err := save(db, execution.Record{Execution: again, Process: name, Code: process.Digest(), Task: task}); err != nil {
			r.flags.printer(command.ErrOrStderr()).Note("the replay is not in the history: " + err.Error())
		}
	}
	return outcome
}

// execution gives the one that replays a task, or an execution that has just one.
func (r *replayCommand) execution(ctx context.Context, store *history.Store, id string) (*execution.Execution, error) {
	header, err := parseHeaders(r.headers)
	if err != nil {
		return nil, err
	}
	records, err := findRecords(ctx, store, id)
	if err != nil {
		return nil, err
	}
	last := records[len(records)-1]
	if last.Task.TaskID != id && len(last.Execution.Processes) > 1 {
		return nil, errors.New("that execution has several tasks: give the id of one, which `loc-host history` shows")
	}
	again, err := last.Replay()
	if err == nil && again.Request != nil {
		maps.Copy(again.Request.Header, header)
		if r.query != "" {
			again.Request.Query = strings.TrimPrefix(again.Request.Query+"&"+r.query, "&")
		}
	}
	return again, err
}

// save adds one record, and leaves pruning to serve, which knows how much is to be kept.
func save(db *state.DB, record execution.Record) error {
	writer := history.NewWriter(db, history.Options{MaxAge: math.MaxInt64, MaxSize: math.MaxInt64, Warn: func(error) {}})
	writer.Add(record)
	return writer.Close()
}

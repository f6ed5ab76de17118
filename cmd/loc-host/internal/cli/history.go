package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/execution"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/history"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/report"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/state"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/workspace"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/ids"
	"github.com/loc-host/loc-host/internal/problem"
)

type historyCommand struct {
	flags  *commonFlags
	filter history.Filter
	limit  int
	record bool
}

func newHistoryCommand(flags *commonFlags) *cobra.Command {
	h := &historyCommand{flags: flags}
	command := &cobra.Command{
		Use:   "history [DIR] [ID]",
		Short: "List the tasks that serve has run, or show one",
		Long:  "List a workspace's tasks, newest first, or show the task or execution with an ID. It works while serve runs.",
		Example: `  loc-host history ./shop --status 'Complete with Error' --limit 5
  loc-host history ./shop AaLVVwqYdoOds3P1fUXcDw`,
		Args: cobra.MaximumNArgs(2),
		RunE: h.run,
	}
	set := command.Flags()
	set.Func("status", "only tasks of this `STATUS`: Complete, Complete with Error, System Error or Timeout", h.setStatus)
	set.StringVar(&h.filter.Process, "process", "", "only tasks of the process with this `NAME`")
	set.IntVar(&h.limit, "limit", 20, "list at most `N` tasks")
	set.BoolVar(&h.record, "json", false, "print each task's record, one on a line")
	return command
}

func (h *historyCommand) setStatus(text string) error {
	text = strings.NewReplacer("-", " ", "_", " ").Replace(text)
	for _, status := range []engine.Status{engine.Complete, engine.CompleteWithError, engine.SystemError, engine.Timeout} {
		if strings.EqualFold(text, string(status)) {
			h.filter.Status = status
			return nil
		}
	}
	return errors.New("write Complete, 'Complete with Error', 'System Error' or Timeout")
}

// openState opens the state that serve has made for the workspace of a folder.
func openState(ctx context.Context, flags *commonFlags, dir string) (*state.DB, *workspace.Workspace, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, nil, fmt.Errorf("there is no folder %s: name the workspace before any ID", dir)
	}
	w, err := workspace.Find(dir)
	if err != nil {
		return nil, nil, err
	}
	flags.loader.UseState(w)
	db, err := flags.loader.State().OpenExisting(ctx)
	if errors.Is(err, state.ErrNone) {
		err = fmt.Errorf("%w: only serve keeps a history, and if it was given --state, this command needs the same", err)
	}
	return db, w, err
}

// findRecords gives the task, or the tasks of the execution, with an id.
func findRecords(ctx context.Context, store *history.Store, id string) ([]execution.Record, error) {
	record, err := store.Task(ctx, id)
	records := []execution.Record{record}
	if errors.Is(err, history.ErrNotFound) {
		records, err = store.Execution(ctx, id)
	}
	if errors.Is(err, history.ErrNotFound) {
		return nil, fmt.Errorf("the history has no task or execution %s", id)
	}
	return records, err
}

func (h *historyCommand) run(command *cobra.Command, args []string) error {
	if h.limit < 1 {
		return usageError(command, errors.New("--limit must be at least 1"))
	}
	args = withFolder(args)
	db, _, err := openState(command.Context(), h.flags, append(args, ".")[0])
	if err != nil {
		return err
	}
	if len(args) == 2 {
		return h.show(command, history.NewStore(db), args[1])
	}
	return h.list(command, history.NewStore(db))
}

// withFolder puts the working directory before an id that stands alone.
func withFolder(args []string) []string {
	if len(args) == 1 && looksLikeID(args[0]) {
		return []string{".", args[0]}
	}
	return args
}

// looksLikeID tells the id of a task or an execution from a folder.
func looksLikeID(arg string) bool {
	_, err := os.Stat(arg)
	return err != nil && len(arg) == len(ids.New()) && !strings.ContainsAny(arg, `./\`)
}

// output writes data, which is text for a person whatever --log-format says.
func (h *historyCommand) output(command *cobra.Command) *report.Printer {
	printer := h.flags.printer(command.OutOrStdout())
	return &report.Printer{Out: printer.Out, Colour: printer.Colour, JSON: h.record}
}

func (h *historyCommand) list(command *cobra.Command, store *history.Store) error {
	const page = 200
	ctx, out, filter := command.Context(), h.output(command), h.filter
	for left := h.limit; left > 0; left -= page {
		filter.Limit = min(left, page)
		tasks, next, err := store.Tasks(ctx, filter)
		if err != nil {
			return err
		}
		if !h.record {
			out.Tasks(tasks, filter.Cursor == "")
		} else if err := printRecords(ctx, out, store, tasks); err != nil {
			return err
		}
		if filter.Cursor = next; next == "" {
			break
		}
	}
	return nil
}

func printRecords(ctx context.Context, out *report.Printer, store *history.Store, tasks []history.Summary) error {
	for _, task := range tasks {
		record, err := store.Task(ctx, task.TaskID)
		if err == nil {
			out.Record(record, report.Sources{})
		} else if !errors.Is(err, history.ErrNotFound) { // else it was pruned just now
			return err
		}
	}
	return nil
}

func (h *historyCommand) show(command *cobra.Command, store *history.Store, id string) error {
	records, err := findRecords(command.Context(), store, id)
	if err != nil {
		return err
	}
	for _, record := range records {
		files, err := store.Sources(command.Context(), record.Process, record.Code)
		if err != nil && !errors.Is(err, history.ErrNotFound) {
			return err
		}
		h.output(command).Record(record, report.Sources{Line: func(file string, line int) (string, bool) {
			return problem.Line(files[file], line)
		}})
	}
	return nil
}

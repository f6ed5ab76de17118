package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/report"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host"
	"github.com/loc-host/loc-host/internal/ids"
	"github.com/loc-host/loc-host/internal/problem"
)

type historyCommand struct {
	flags  *commonFlags
	filter host.TaskFilter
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

// openHistory opens the workspace of a folder, for its history.
func openHistory(command *cobra.Command, flags *commonFlags, dir string) (*host.Workspace, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("there is no folder %s: name the workspace before any ID", dir)
	}
	options, err := flags.hostOptions(dir, flags.printer(command.ErrOrStderr()))
	if err != nil {
		return nil, err
	}
	options.InProcess = true // a replay is one task, as in run
	return open(options)
}

// findRecords gives the task, or the tasks of the execution, with an id.
func findRecords(ctx context.Context, w *host.Workspace, id string) ([]host.Record, error) {
	records, err := w.Records(ctx, id)
	if errors.Is(err, host.ErrNotFound) {
		return nil, fmt.Errorf("the history has no task or execution %s", id)
	}
	return records, err
}

// findTask gives the task with an id, or the last try of an execution that has one process.
func findTask(ctx context.Context, w *host.Workspace, id string) (host.Record, error) {
	records, err := findRecords(ctx, w, id)
	if err != nil {
		return host.Record{}, err
	}
	last := records[len(records)-1]
	if last.Task.TaskID != id && len(last.Execution.Processes) > 1 {
		return host.Record{}, errors.New("that execution has several tasks: give the id of one, which `loc-host history` shows")
	}
	return last, nil
}

func (h *historyCommand) run(command *cobra.Command, args []string) error {
	if h.limit < 1 {
		return usageError(command, errors.New("--limit must be at least 1"))
	}
	args = withFolder(args)
	w, err := openHistory(command, h.flags, optionalFolder(args))
	if err != nil {
		return err
	}
	defer w.Close()
	if len(args) == 2 {
		return h.show(command, w, args[1])
	}
	return h.list(command, w)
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

func (h *historyCommand) list(command *cobra.Command, w *host.Workspace) error {
	out := h.output(command)
	count := 0
	for task, err := range w.Tasks(command.Context(), h.filter) {
		if err != nil {
			return err
		}
		if !h.record {
			out.Task(task, count == 0)
		} else if err := printRecord(command.Context(), out, w, task.TaskID); err != nil {
			return err
		}
		count++
		if count == h.limit {
			break
		}
	}
	if count == 0 && !h.record {
		out.TasksHeader()
	}
	return nil
}

func printRecord(ctx context.Context, out *report.Printer, w *host.Workspace, id string) error {
	records, err := w.Records(ctx, id)
	if errors.Is(err, host.ErrNotFound) {
		return nil // it was pruned just now
	}
	if err == nil {
		out.Record(records[0], report.Sources{})
	}
	return err
}

func (h *historyCommand) show(command *cobra.Command, w *host.Workspace, id string) error {
	records, err := findRecords(command.Context(), w, id)
	if err != nil {
		return err
	}
	for _, record := range records {
		files, err := w.Sources(command.Context(), record)
		if err != nil {
			return err
		}
		h.output(command).Record(record, report.Sources{Line: func(file string, line int) (string, bool) {
			return problem.Line(files[file], line)
		}})
		children, err := w.Children(command.Context(), record.Task.TaskID)
		if err != nil {
			return err
		}
		h.output(command).Children(children)
	}
	return nil
}

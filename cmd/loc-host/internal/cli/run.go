package cli

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/loader"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/workspace"
	"github.com/loc-host/loc-host/engine"
)

type runCommand struct {
	flags   *commonFlags
	payload payloadFlags
	record  bool
	watch   bool
}

func newRunCommand(flags *commonFlags) *cobra.Command {
	run := &runCommand{flags: flags}
	command := &cobra.Command{
		Use:   "run DIR | PROCESS | FILE...",
		Short: "Run one task and print its result",
		Long: `Run one task of a process: a folder, a process in loc.yaml, or files in the order given.

The result goes to standard output as JSON. Logs, and where and why the task
failed, go to standard error.

Exit codes: 0 Complete, 1 Complete with Error, 2 nothing ran, 3 System Error, 4 Timeout.`,
		Example: `  loc-host run ./hello --data '{"name": "Ada"}'
  loc-host run ./order --data @order.json --connect shop=sqlite:test.db
  loc-host run parse.js answer.js --query 'id=7' --json
  loc-host run ./order --data @order.json --watch`,
		Args: needsProcess,
		RunE: run.run,
	}
	run.payload.addTo(command)
	command.Flags().BoolVar(&run.record, "json", false, "print the task's whole record instead of its result")
	command.Flags().BoolVar(&run.watch, "watch", false, "run again when a source file, the settings or the @FILE of --data changes")
	return command
}

func (r *runCommand) run(command *cobra.Command, args []string) error {
	if !r.watch {
		return r.runOnce(command, args)
	}
	// No change to a file could mend a wrong flag.
	if _, err := r.flags.loader.Connections(); err != nil {
		return err
	}
	if _, err := r.payload.head(); err != nil {
		return err
	}
	if err := r.payload.keepStdin(command.Context(), command.InOrStdin(), r.flags.loader.MaxPayload); err != nil {
		return err
	}
	return rerun(command, r.flags, func() error {
		r.watchArguments(args)
		return r.runOnce(command, args)
	})
}

func (r *runCommand) watchArguments(args []string) {
	r.flags.loader.WatchSettings(workspace.StartOf(args))
	for _, name := range args {
		r.flags.loader.Watcher.Add(name)
	}
	if name, ok := r.payload.file(); ok && name != "-" {
		r.flags.loader.Watcher.Add(name)
	}
}

func (r *runCommand) runOnce(command *cobra.Command, args []string) error {
	ctx := command.Context()
	process, err := r.flags.loader.Load(ctx, args)
	if err != nil {
		return err
	}
	defer process.Pools.Close() // every transaction has ended, so nothing can be lost

	input, err := r.payload.input(ctx, command.InOrStdin(), r.flags.loader.MaxPayload)
	if err != nil {
		return err
	}
	_, outcome := runAndPrint(command, r.flags, process, input, r.record)
	return outcome
}

// runAndPrint runs one task, and prints its result or record. It gives the task, if one ran, and how
// the command is to end.
func runAndPrint(command *cobra.Command, flags *commonFlags, process *loader.Process, input engine.Input, record bool) (*engine.Task, error) {
	printer := flags.printer(command.ErrOrStderr())
	input.Variables, input.OnLog = flags.loader.Variables, printer.Log
	task, err := process.Run(command.Context(), input)
	if err != nil {
		return nil, err
	}
	if task.Status == engine.SystemError && errors.Is(context.Cause(command.Context()), errChanged) {
		return task, errChanged
	}

	if record {
		err = writeJSON(command.OutOrStdout(), task)
	} else {
		err = writeResult(command.OutOrStdout(), task)
	}
	if task.Error != nil {
		printer.Failure(task, process.Excerpts())
	}
	if err != nil {
		printer.Error(fmt.Errorf("the task ended as %s, but its result could not be written: %w", task.Status, err))
		return task, exitSystemError
	}
	return task, exitFor(task.Status)
}

// writeResult writes JSON, or the bytes that logic finalized. A terminal gets those as a hex dump, since it
// would obey control characters among them.
func writeResult(out io.Writer, task *engine.Task) error {
	if task.ResultEncoding != engine.Base64 {
		return writeJSON(out, task.Result)
	}
	data, _ := task.Body()
	if isTerminal(out) {
		data = []byte(hex.Dump(data))
	}
	_, err := out.Write(data)
	return err
}

// writeJSON writes one line, or for a person several.
func writeJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	if isTerminal(out) {
		encoder.SetIndent("", "  ")
	}
	return encoder.Encode(value)
}

package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host"
)

type resumeCommand struct {
	flags   *commonFlags
	all     bool
	process string
	force   bool
	record  bool
}

func newResumeCommand(flags *commonFlags) *cobra.Command {
	resume := &resumeCommand{flags: flags}
	command := &cobra.Command{
		Use:   "resume [DIR] ID...",
		Short: "Go on with failed tasks, from the logic that failed",
		Long: `Run the logic at which a task in the history failed, and those after it, on today's code.
Earlier logics do not run again: the session is as they left it. Each resume is a new task, and prints as run does.`,
		Example: `  loc-host resume ./shop AaLVVwqYdoOds3P1fUXcDw
  loc-host resume ./shop --all --process checkout`,
		RunE: resume.run,
	}
	command.Flags().BoolVar(&resume.all, "all", false, "resume every failed task that can be, oldest first")
	command.Flags().StringVar(&resume.process, "process", "", "with --all, only the tasks of the process `NAME`")
	command.Flags().BoolVar(&resume.force, "force", false, "resume even if that could do a write twice")
	command.Flags().BoolVar(&resume.record, "json", false, "print each task's whole record instead of its result")
	return command
}

func (r *resumeCommand) run(command *cobra.Command, args []string) error {
	if len(args) > 0 && looksLikeID(args[0]) {
		args = append([]string{"."}, args...)
	}
	switch {
	case r.all && len(args) > 1:
		return usageError(command, errors.New("give either --all or the IDs of tasks"))
	case !r.all && len(args) < 2:
		return usageError(command, errors.New("resume needs the ID of a task, which `loc-host history` lists, or --all"))
	case !r.all && r.process != "":
		return usageError(command, errors.New("--process needs --all"))
	}
	w, err := openHistory(command, r.flags, optionalFolder(args))
	if err != nil {
		return err
	}
	defer w.Close()
	if !r.all && len(args) == 2 {
		return r.resume(command, w, args[1])
	}
	if !r.all {
		return r.resumeEach(command, w, args[1:])
	}
	ids, err := w.Unresolved(command.Context(), r.process)
	if err != nil {
		return err
	}
	return r.resumeEach(command, w, ids)
}

// resume gives an [exitCode] if the new task failed, and any other error if there is none.
func (r *resumeCommand) resume(command *cobra.Command, w *host.Workspace, id string) error {
	failed, err := findTask(command.Context(), w, id)
	if err != nil {
		return err
	}
	task, process, err := w.Resume(command.Context(), failed, host.ResumeOptions{Force: r.force})
	if errors.Is(err, engine.ErrNeedsForce) {
		return fmt.Errorf("%w: see what became of it, and then add --force", err)
	}
	if task == nil {
		return err
	}
	printed := printTask(command, r.flags, process, task, r.record)
	if err != nil {
		r.flags.printer(command.ErrOrStderr()).Error(err)
		return exitSystemError
	}
	return printed
}

// resumeEach goes on after a refusal or a failure, and says at the end how many there were.
func (r *resumeCommand) resumeEach(command *cobra.Command, w *host.Workspace, ids []string) error {
	printer := r.flags.printer(command.ErrOrStderr())
	var complete, failed, skipped int
	for _, id := range ids {
		if command.Context().Err() != nil {
			return context.Cause(command.Context())
		}
		err := r.resume(command, w, id)
		_, ran := errors.AsType[exitCode](err)
		_, refused := errors.AsType[*host.ResumeRefusal](err)
		switch {
		case err == nil:
			complete++
		case ran:
			failed++
		case refused || !r.all:
			printer.Note(err.Error())
			skipped++
		default:
			return err
		}
	}
	printer.Info(fmt.Sprintf("%d complete, %d failed again, %d skipped", complete, failed, skipped))
	if failed+skipped > 0 {
		return exitFailed
	}
	return nil
}

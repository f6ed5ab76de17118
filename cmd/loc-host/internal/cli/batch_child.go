package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/batch"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/batch/ledger"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/loader"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/queue"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/report"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/supervisor"
	"github.com/loc-host/loc-host/engine"
)

// work runs the batch, or the rest of it, under a supervisor.
func (b *batchCommand) work(command *cobra.Command, args []string, child supervisor.Child) error {
	ctx, scratch := supervised(child)
	printer := b.flags.printer(command.ErrOrStderr())
	display := &report.BatchPrinter{Printer: printer, Terminal: fitsBar(printer.Out) && os.Getenv(noBarVariable) == "", Quiet: child.Restarted}
	defer context.AfterFunc(ctx, func() {
		display.Note("stopping when the inputs that are running have finished; a second signal stops at once")
	})()

	process, err := b.flags.loader.Load(ctx, args)
	if err != nil {
		return err
	}
	defer process.Pools.Close() // every transaction has ended, so nothing can be lost
	run := &batch.Batch{
		Process: process.Process, Task: engine.Input{Variables: b.flags.loader.Variables, OnLog: display.Log},
		Source: b.inputSource(process, scratch, child),
		Dir:    b.outDir(scratch), Resume: b.resume || child.Restarted, Crash: child.Crash,
		Parallel: b.parallel, Retries: b.retries, Threshold: b.threshold, Observer: display,
	}
	var assessorSources report.Sources
	if b.assess != "" {
		assessor, err := process.Sibling(ctx, b.assess)
		if err != nil {
			return err
		}
		run.Assessor, assessorSources = assessor.Process, assessor.Excerpts()
	}
	if b.distribute {
		batches, err := openBatches(ctx, b.flags, child, display.Note)
		if err != nil {
			return err
		}
		defer batches.Close()
		run.Distribution = b.distribution(command, batches, display)
	}

	verdict, err := run.Run(ctx)
	display.End()
	if err != nil {
		return b.cutOff(printer, err)
	}
	if printer.Verdict(verdict, assessorSources); !verdict.Summary.Passed {
		return exitAssessment
	}
	return nil
}

func (b *batchCommand) distribution(command *cobra.Command, batches *queue.Batches, display *report.BatchPrinter) *batch.Distribution {
	if len(b.flags.loader.Connect) > 0 && !display.Quiet {
		display.Note("--connect holds only for --source and --assess: the inputs run with each worker's own connections")
	}
	distribution := &batch.Distribution{Queue: batches, MaxPayload: b.flags.loader.MaxPayload, Resumable: b.out != ""}
	if command.Flags().Changed("parallel") {
		distribution.Most = b.parallel
	}
	return distribution
}

func (b *batchCommand) inputSource(process *loader.Process, scratch string, child supervisor.Child) batch.Source {
	if b.source == "" {
		file := &batch.File{Path: b.input, Name: b.input, Options: b.reading}
		if _, err := os.Stat(spooledInput(scratch)); err == nil {
			file.Path = spooledInput(scratch)
		}
		file.Options.MaxPayload = b.flags.loader.MaxPayload
		ledger.RecallLayout(b.input, &file.Options)
		if b.input == "-" {
			file.Name = "standard input"
		}
		return file
	}
	return &batch.Query{Connection: b.source, SQL: b.query, Key: b.reading.Key, Pools: process.Pools, Selected: child.Restarted}
}

// cutOff says why a batch has no verdict, and gives the exit code.
func (b *batchCommand) cutOff(printer *report.Printer, err error) error {
	advice := "."
	if b.out != "" {
		advice = ". Its progress is saved: run the same command with --resume to go on."
	}
	switch {
	case errors.Is(err, batch.ErrStuck):
		return exitCode(supervisor.ExitReplace)
	case errors.Is(err, supervisor.ErrStop):
		printer.Note("the batch was stopped" + advice)
	case errors.As(err, new(batch.StartError)):
		return err
	default:
		printer.Error(fmt.Errorf("the batch was cut off: %w%s", err, advice))
	}
	return exitSystemError
}

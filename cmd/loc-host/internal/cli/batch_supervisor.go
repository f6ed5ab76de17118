package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/batch/ledger"
)

// spooledInput is where an input that cannot be read twice is kept.
func spooledInput(scratch string) string { return filepath.Join(scratch, "input") }

// outDir gives the output folder. Without --out there is one all the same, to survive a crash.
func (b *batchCommand) outDir(scratch string) string {
	return cmp.Or(b.out, filepath.Join(scratch, "out"))
}

// supervise has a child run the batch, and another go on with it after each crash.
func (b *batchCommand) supervise(command *cobra.Command) error {
	return supervise(command, b.flags, func(scratch string) (plan supervision, err error) {
		dir := b.outDir(scratch)
		plan.Crashed = whileItGetsFurther(dir)
		if b.out == "" {
			plan.beside = func(stop context.CancelCauseFunc) func() error {
				return follow(ledger.ResultsFile(dir), command.OutOrStdout(), stop)
			}
		}
		return plan, b.spoolStream(command.Context(), command.InOrStdin(), spooledInput(scratch))
	})
}

// whileItGetsFurther goes on after a crash as long as the run makes progress.
func whileItGetsFurther(dir string) func(string) error {
	journalSize := func() int64 {
		if info, err := os.Stat(ledger.JournalFile(dir)); err == nil {
			return info.Size()
		}
		return 0
	}
	before := journalSize()
	return func(cause string) error {
		now := journalSize()
		if now <= before {
			return fmt.Errorf("the host crashed before it ran an input (%s)", cause)
		}
		before = now
		return nil
	}
}

// spoolStream copies standard input or a pipe to a file.
func (b *batchCommand) spoolStream(ctx context.Context, stdin io.Reader, name string) error {
	if b.input == "" {
		return nil
	}
	if b.input != "-" {
		switch info, err := os.Stat(b.input); {
		case err != nil:
			return fmt.Errorf("--input: %w", err)
		case info.IsDir():
			return fmt.Errorf("--input: %s is a folder", b.input)
		case info.Mode().IsRegular() && !strings.HasPrefix(b.input, "/dev/"): // the child has other descriptors
			return nil
		}
	}
	return interruptibly(ctx, func() error {
		if b.input != "-" {
			pipe, err := os.Open(b.input)
			if err != nil {
				return err
			}
			defer pipe.Close()
			stdin = pipe
		}
		file, err := os.Create(name)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, stdin)
		return errors.Join(err, file.Close())
	})
}

// follow copies a file as it grows, until finish is called. A restarted child writes the file anew
// with the same bytes, so no line is copied twice. If out fails, it stops the batch.
func follow(name string, out io.Writer, stop context.CancelCauseFunc) (finish func() error) {
	finishing, done := make(chan struct{}), make(chan error, 1)
	go func() {
		var offset int64
		var err error
		for last := false; !last && err == nil; {
			select {
			case <-finishing:
				last = true
			case <-time.After(20 * time.Millisecond):
			}
			offset, err = copyFrom(name, offset, out)
		}
		if err != nil {
			err = fmt.Errorf("the batch was stopped, because its results cannot be written: %w", err)
			stop(err)
		}
		done <- err
	}()
	return func() error {
		close(finishing)
		return <-done
	}
}

func copyFrom(name string, offset int64, out io.Writer) (end int64, err error) {
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return offset, nil
	} else if err != nil {
		return offset, err
	}
	defer file.Close()
	copied, err := io.Copy(out, io.NewSectionReader(file, offset, math.MaxInt64-offset))
	return offset + copied, err
}

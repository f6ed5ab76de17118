package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/loc-host/loc-host/engine"
)

// An exitCode is the error of a command that has already said what went wrong.
type exitCode int

const (
	exitFailed      exitCode = 1
	exitNothingRan  exitCode = 2
	exitSystemError exitCode = 3
	exitTimeout     exitCode = 4
	exitAssessment  exitCode = 32
)

func (c exitCode) Error() string { return fmt.Sprint("exit code ", int(c)) }

// despiteSignal is an exit code that holds even if a signal stopped the command.
type despiteSignal exitCode

func (c despiteSignal) Error() string { return exitCode(c).Error() }

func exitFor(status engine.Status) error {
	switch status {
	case engine.Complete:
		return nil
	case engine.CompleteWithError:
		return exitFailed
	case engine.Timeout:
		return exitTimeout
	default:
		return exitSystemError
	}
}

// An interruption is the cause of a context that a signal ended.
type interruption syscall.Signal

func (i interruption) Error() string {
	names := map[syscall.Signal]string{syscall.SIGINT: "Ctrl-C", syscall.SIGTERM: "SIGTERM", syscall.SIGHUP: "SIGHUP"}
	return "the task was stopped by " + names[syscall.Signal(i)]
}

func (i interruption) exitCode() int { return 128 + int(i) }

// watchSignals ends the context at the first signal, so that work can be rolled back. A second one
// ends the process.
func watchSignals(ctx context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		defer signal.Stop(signals)
		select {
		case received := <-signals:
			cancel(interruption(received.(syscall.Signal)))
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

// interruptibly lets Ctrl-C end a wait for input.
func interruptibly(ctx context.Context, read func() error) error {
	done := make(chan error, 1)
	go func() { done <- read() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Package supervisor runs the host in a child process, and starts it again when logic crashes it.
//
// No guard in the engine stops every mistake: some exhaust memory or the Go stack inside a built-in,
// which ends the whole process. The supervisor has no part in a task. It joins the child like this:
//
//   - The child's standard input is a lifeline. A byte on it means stop, and its end means that the
//     supervisor has died. The child ignores signals, so that Ctrl-C reaches it once.
//   - The child's standard output is the supervisor's standard error.
//   - The child's standard error is for the Go runtime alone, so anything on it is a crash.
package supervisor

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

// ExitReplace is the exit code of a child that has ended in good order, and wants a fresh process.
const ExitReplace = 75

// ErrCrashedStopping is given if a child crashes after it was asked to stop.
var ErrCrashedStopping = errors.New("the host crashed while it was stopping")

const (
	startVariable = "LOC_HOST_START"
	crashVariable = "LOC_HOST_CRASH"
	nodeVariable  = "LOC_HOST_NODE"

	firstStart, laterStart = "first", "later"
)

// Options say how to run a child.
type Options struct {
	// Args are the child's arguments, and Env what it gets beside the supervisor's environment.
	Args, Env []string
	Listeners []*Listener
	// PassOutput gives the child the supervisor's standard output, in place of any listeners.
	PassOutput bool
	// Crashed is told the cause of each crash. If it gives an error, the child is not started again.
	Crashed func(cause string) error
}

// Run runs this same program as a child until it exits of its own accord, and gives its exit code.
// When ctx ends, the child is asked to stop, and is not started again.
func Run(ctx context.Context, options Options) (int, error) {
	signal.Ignore(syscall.SIGPIPE) // a reader of the output who leaves must not cut tasks off
	start, crash, node := firstStart, "", rand.Text()
	for ; ; start = laterStart {
		code, cause, err := runChild(ctx, options, startVariable+"="+start, crashVariable+"="+crash, nodeVariable+"="+node)
		switch crash = cause; {
		case err != nil || crash == "" && code != ExitReplace:
			return code, err
		case ctx.Err() != nil && crash != "":
			return 0, fmt.Errorf("%w (%s)", ErrCrashedStopping, crash)
		case ctx.Err() != nil:
			return 0, context.Cause(ctx)
		case crash != "":
			if err := options.Crashed(crash); err != nil {
				return 0, err
			}
		}
	}
}

func runChild(ctx context.Context, options Options, env ...string) (code int, crash string, err error) {
	program, err := os.Executable()
	if err != nil {
		return 0, "", err
	}
	child := exec.Command(program, options.Args...)
	files, listeners := passListeners(options.Listeners)
	if options.PassOutput {
		files = []*os.File{os.Stdout}
	}
	child.Env = slices.Concat(os.Environ(), options.Env, env, []string{listeners})
	child.Stdout, child.ExtraFiles = os.Stderr, files
	lifeline, err := child.StdinPipe()
	if err != nil {
		return 0, "", err
	}
	lastWords, err := child.StderrPipe()
	if err != nil {
		return 0, "", err
	}
	if err := child.Start(); err != nil {
		return 0, "", err
	}
	defer context.AfterFunc(ctx, func() {
		for _, listener := range options.Listeners {
			listener.Close() // so that new clients are refused as soon as the child has stopped accepting too
		}
		_, _ = lifeline.Write([]byte{0}) // it fails only if the child has gone
	})()

	crash = readCause(lastWords)
	if err := child.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		return 0, "", err
	}
	const exitOfGoRuntime = 2
	switch state := child.ProcessState; {
	case !state.Exited():
		return 0, state.String(), nil
	case state.ExitCode() == exitOfGoRuntime:
		return exitOfGoRuntime, crash, nil
	default:
		return state.ExitCode(), "", nil
	}
}

// readCause gives the line in which the Go runtime says why it died, without the goroutines' stacks.
// What comes before it is passed on.
func readCause(stderr io.Reader) string {
	defer io.Copy(io.Discard, stderr) //nolint:errcheck // only so that the child never blocks
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		switch line := lines.Text(); {
		case strings.HasPrefix(line, "fatal error: ") || strings.HasPrefix(line, "panic: "):
			return line
		case !strings.HasPrefix(line, "runtime: "):
			_, _ = io.WriteString(os.Stderr, line+"\n")
		}
	}
	return ""
}

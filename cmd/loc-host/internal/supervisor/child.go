package supervisor

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
)

// A Child is a process that a supervisor started.
type Child struct {
	// Restarted tells that it is not the first.
	Restarted bool
	// Crash is why the one before it died, if it did.
	Crash string
	// Node is the same for all children of one supervisor, and for no other.
	Node string
}

// Current gives this process as a child, or false if no supervisor started it.
func Current() (Child, bool) {
	start := os.Getenv(startVariable)
	return Child{Restarted: start == laterStart, Crash: os.Getenv(crashVariable), Node: os.Getenv(nodeVariable)}, start != ""
}

// ErrStop is the cause of a child's context when its supervisor has asked it to stop.
var ErrStop = errors.New("the host was asked to stop")

// Listen gives a context that ends when the supervisor asks the child to stop. If the supervisor dies,
// the child calls orphaned and exits at once.
func (Child) Listen(orphaned func()) context.Context {
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	ctx, stop := context.WithCancelCause(context.Background())
	go func() {
		for message := make([]byte, 1); ; stop(ErrStop) {
			if _, err := os.Stdin.Read(message); err != nil {
				orphaned()
				os.Exit(1)
			}
		}
	}()
	return ctx
}

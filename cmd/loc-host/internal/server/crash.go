package server

import (
	"context"
	"fmt"
	"time"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/execution"
	"github.com/loc-host/loc-host/internal/suggest"
)

// A Crash is the death of the host before this one. Its Cause is empty if there was none.
type Crash struct {
	Cause   string
	Running Interrupted
}

func (c Crash) String() string {
	switch {
	case c.Cause == "":
		return ""
	case len(c.Running.all) == 0:
		return fmt.Sprintf("the host crashed (%s) while no task was running", c.Cause)
	}
	return fmt.Sprintf("the host crashed (%s) while running %s", c.Cause, suggest.List(c.Running.all))
}

// recordCrash leaves out the queue's tasks, each of which gets a record of its own.
func (s *Server) recordCrash(ctx context.Context, crash Crash) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	note := execution.New(execution.Trigger{Type: execution.Crash, Name: "the host crashed"}, crash.Running.unrecorded, nil)
	if len(crash.Running.all) == 0 {
		note.Processes = []string{"loc-host"}
	}
	for _, process := range note.Processes {
		// At once, as the next crash may come before the next batch is written.
		record := note.Failure(process, crash.String())
		s.metrics.count(process, record.Task)
		if err := s.history.Save(ctx, record); err != nil && ctx.Err() == nil { // or else it is held
			s.options.Warn(err)
		}
	}
}

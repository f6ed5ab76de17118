package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/loc-host/loc-host/host/internal/pause"
	"github.com/loc-host/loc-host/host/internal/queue"
)

// stateCheckWait is how long a start waits for the search for damage, which reads the whole of a SQLite file.
const stateCheckWait = time.Second

// A stateCheck is that search. In a large state it goes on beside the first requests.
type stateCheck struct {
	cancel context.CancelFunc
	done   chan struct{}
}

// checkState gives the state's fault if one is found soon. One that is found later is logged.
func (s *Server) checkState(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	s.stateCheck = stateCheck{cancel: cancel, done: make(chan struct{})}
	verdict := make(chan error, 1)
	go func() {
		defer close(s.stateCheck.done)
		verdict <- s.options.State.Verify(ctx)
	}()
	select {
	case err := <-verdict:
		return err
	case <-time.After(stateCheckWait):
	}
	go func() {
		if err := <-verdict; err != nil && ctx.Err() == nil {
			s.options.Warn(err)
		}
	}()
	return nil
}

func (c stateCheck) stop() {
	c.cancel()
	<-c.done
}

// stopQueue waits for the queue's tasks to be saved, until ctx ends. If the state is damaged or gone
// they never will be, so then it waits only while tasks run.
func (s *Server) stopQueue(ctx context.Context) error {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	go func() {
		for pause.For(ctx, 100*time.Millisecond) {
			if s.metrics.running.Load() == 0 && s.options.State.Fault() != nil {
				giveUp()
			}
		}
	}()
	err := s.queue.Stop(ctx)
	if errors.Is(err, context.Canceled) {
		return nil // the fault says more
	}
	return err
}

// withStateFault adds to the error of a stop that the state is damaged or gone. Then records are lost
// even if none was left to write.
func (s *Server) withStateFault(err error) error {
	fault := s.options.State.Fault()
	if fault == nil || errors.Is(err, fault) {
		return err
	}
	return errors.Join(err, fault)
}

// canQueue gives a refusal unless an execution that is stored now can be expected to end with a record.
func (s *Server) canQueue(ctx context.Context) error {
	if s.options.State.Postgres {
		return nil // storing fails while the server is away
	}
	select {
	case <-s.stateCheck.done:
	case <-ctx.Done():
		return errNotStored
	}
	if err := cmp.Or(s.options.State.Fault(), s.history.Failure()); err != nil {
		s.overload.refused(reasonState, "", err.Error())
		return errNotStored
	}
	return nil
}

var errNotStored = busy("the execution cannot be stored at present")

// notStored notes why the queue has not taken an execution, and gives the refusal.
func (s *Server) notStored(ctx context.Context, err error) error {
	// The queue itself tells of being full.
	if !errors.Is(err, queue.ErrFull) && ctx.Err() == nil {
		s.overload.refused(reasonState, "", err.Error())
	}
	return errNotStored
}

// serveHealth fails while a SQLite state cannot be written. It does not for PostgreSQL, since all nodes
// would fail together, and a load balancer would then drop the requests that they can still answer.
func (s *Server) serveHealth(w http.ResponseWriter, _ *http.Request) {
	db := s.options.State
	if !db.Postgres {
		if err := cmp.Or(db.Fault(), db.DiskFailure(), s.history.Failure()); err != nil {
			s.overload.log(topic{kind: "health"}, healthPath+" fails: "+err.Error())
			refuse(w, busy("the history and the queue cannot be written: the host's log says why"))
			return
		}
	}
	send(w, http.StatusOK, []byte(`{"status":"ok"}`))
}

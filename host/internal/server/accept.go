package server

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/execution"
	"github.com/loc-host/loc-host/host/internal/history"
	"github.com/loc-host/loc-host/host/internal/pause"
	"github.com/loc-host/loc-host/host/internal/runner"
	"github.com/loc-host/loc-host/internal/suggest"
)

// checkAcceptAfter notes an acceptAfter that names no logic of its process, or the last.
func (l *loadedSite) checkAcceptAfter(r *route) {
	if r.AcceptAfter == "" || len(r.Processes) != 1 {
		return
	}
	process := l.processes[r.Processes[0]]
	if process == nil || process.Process.Process == nil { // it is missing, or does not build
		return
	}
	var names []string
	for _, logic := range process.Logics() {
		names = append(names, logic.Name)
	}
	switch slices.Index(names, r.AcceptAfter) {
	case -1:
		message := fmt.Sprintf("acceptAfter: %s has no logic %q (there are %s)", r.Processes[0], r.AcceptAfter, suggest.List(names))
		l.problems = append(l.problems, r.Place.With(message, "Name a logic as its file does, without the extension."))
	case len(names) - 1:
		message := fmt.Sprintf("acceptAfter: %s is the last logic of %s, so nothing is left to queue", r.AcceptAfter, r.Processes[0])
		l.problems = append(l.problems, r.Place.With(message, "Name an earlier logic, or use mode: sync."))
	}
}

// acceptEarly runs the logics up to the route's acceptAfter, and queues the rest. It gives the answer's status.
func (route *route) acceptEarly(w http.ResponseWriter, r *http.Request, e *execution.Execution, claim requestClaim) int {
	s := route.server
	ctx := context.WithoutCancel(r.Context())
	job := route.site.job(e, e.Processes[0])
	job.StopAfter = route.AcceptAfter
	job.Lease = s.runner.Node.Lease()
	record := s.runner.Execute(ctx, job)
	claim.release() // the rest of the task needs a slot of its own
	if record.Lost || record.Task.Status != engine.Waiting {
		return route.answerStored(w, []execution.Record{record})
	}

	err := s.queue.EnqueueWaiting(ctx, e, record.Task.TaskID, job.Lease.ID())
	if err == nil {
		return route.pending(w, r, e.ID)
	}
	// The client is to try again, so this task must not go on.
	job.TaskID = record.Task.TaskID
	job.Continue = true
	job.Abandon = "the rest of the task could not be queued: " + err.Error()
	s.background.Go(func() {
		if s.stillOwns(job) {
			s.runner.Execute(ctx, job)
		}
	})
	return refuse(w, s.notStored(ctx, err))
}

// stillOwns tells whether a job's checkpoint is its lease's. It is the queue's if only the answer to the commit
// was lost, and then the task must not be undone beside its run. While the state is away, stillOwns waits.
func (s *Server) stillOwns(job runner.Job) bool {
	own := history.Orphan{TaskID: job.TaskID, Lease: job.Lease.ID()}
	for {
		ctx, cancel := context.WithTimeout(context.Background(), savingTime)
		owned, err := s.store.Adopt(ctx, own, own.Lease)
		cancel()
		if err == nil || !pause.For(s.background.ctx, orphanInterval) {
			return owned
		}
	}
}

// answerStored answers with an execution's records, unless one that must be durable is not.
func (route *route) answerStored(w http.ResponseWriter, records []execution.Record) int {
	if slices.ContainsFunc(records, func(record execution.Record) bool { return record.Lost }) {
		route.server.overload.refused(reasonState, "", "a task has run, but its record could not be stored in time")
		return refuse(w, busy("the task may have done some or all of its work, but its record cannot be stored at present"))
	}
	return route.answer(w, records)
}

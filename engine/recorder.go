package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/engine/internal/railway"
	"github.com/loc-host/loc-host/engine/internal/vm"
)

// A recorder writes the record of a running task. It is the [railway.Record].
type recorder struct {
	plan    *railway.Plan
	started time.Time
	onLog   func(LogEntry)
	writeLog

	logging sync.Mutex // apart from mu, so that an OnLog which blocks cannot hold up a timeout

	// Agents write from their own goroutines, and a task that is stuck outlives its record.
	mu      sync.Mutex
	task    *Task
	log     taskLog
	place   int // of the logic that is running
	entered time.Time
	ended   bool
}

func newRecorder(plan *railway.Plan, job *railway.Job, onLog func(LogEntry)) *recorder {
	task := &Task{
		Status: Complete, TaskID: job.TaskID, ExecutionID: job.ExecutionID, StartedAt: job.Started.UTC(),
		Process: plan.Process, Logics: make([]LogicRecord, len(plan.Logics)),
	}
	for i, logic := range plan.Logics {
		task.Logics[i] = LogicRecord{Name: logic.Identity.Name, Ran: []Function{}}
	}
	return &recorder{plan: plan, started: job.Started, entered: job.Started, onLog: onLog, task: task}
}

// finish gives the record of a task that has ended, once its clients are released or given up.
func (r *recorder) finish() *Task {
	r.task.InDoubt = r.inDoubt()
	return r.task
}

// write changes the record, unless the task has ended.
func (r *recorder) write(change func(*Task)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.ended {
		change(r.task)
	}
}

func (r *recorder) Reach() {
	r.write(func(task *Task) { task.reached = true })
}

func (r *recorder) Enter(place int, at time.Time) {
	r.write(func(*Task) {
		r.leave(at)
		r.place = place
	})
}

func (r *recorder) leave(at time.Time) {
	r.task.Logics[r.place].DurationMs = milliseconds(at.Sub(r.entered))
	r.entered = at
}

func (r *recorder) Place() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.place
}

func milliseconds(d time.Duration) float64 { return float64(max(d, 0).Microseconds()) / 1000 }

func (r *recorder) Ran(function string) {
	r.write(func(task *Task) { task.Logics[r.place].Ran = append(task.Logics[r.place].Ran, Function(function)) })
}

func (r *recorder) Switched(thrown *vm.Exception) {
	r.write(func(task *Task) {
		task.Status = CompleteWithError
		task.Error = r.newError(thrown)
		discardAnswer(task)
	})
}

func (r *recorder) HandlerThrew(thrown *vm.Exception) {
	r.write(func(task *Task) {
		task.Status = SystemError
		task.Logics[r.place].HandlerError = r.newError(thrown)
	})
}

func (r *recorder) Halted(halt *vm.Halt) {
	r.write(func(task *Task) {
		if halt.Thrown != nil && task.Error == nil {
			task.Error = r.newError(halt.Thrown)
		}
		failure := &vm.Exception{Name: "SystemError", Message: halt.Error(), Fields: halt.Fields(), LastLog: r.log.last, Cause: halt.Cause}
		task.Status = SystemError
		if errors.Is(halt.Cause, context.DeadlineExceeded) {
			task.Status = Timeout
			failure.Name = "TimeoutError"
		}
		failure.Stack = failure.Error() + halt.Frames
		if task.Error == nil {
			task.Error = r.newError(failure)
		} else {
			task.Logics[r.place].HandlerError = r.newError(failure)
		}
		task.stuck = halt.Stuck
		discardAnswer(task)
		r.end(time.Now())
	})
}

func (r *recorder) Arrived(at time.Time) {
	r.write(func(*Task) { r.end(at) })
}

func (r *recorder) end(at time.Time) {
	r.leave(at)
	r.task.DurationMs = milliseconds(at.Sub(r.started))
	r.task.Logs = r.log.entries()
	if r.task.Result == nil {
		r.task.Result = json.RawMessage("null")
	}
	r.ended = true
}

func discardAnswer(task *Task) {
	task.Result = nil
	task.ResultEncoding = ""
	task.HTTPStatusCode = 0
	task.HTTPHeader = nil
}

func (r *recorder) newError(e *vm.Exception) *Error {
	logic := r.plan.Logics[r.place].Identity
	return &Error{
		Name: e.Name, Message: e.Message, Stack: e.Stack, Fields: e.Fields, LastLog: e.LastLog, Authored: e.Authored, cause: e.Cause,
		LogicName: cmp.Or(e.LogicName, logic.Name), LogicPermanentIdentity: logic.PermanentIdentity, LogicRevision: logic.Revision,
	}
}

func (r *recorder) LastLog() *string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.last
}

func (r *recorder) AddLog(at time.Time, level agent.Level, message string) {
	r.logging.Lock()
	defer r.logging.Unlock()
	var entry LogEntry
	r.write(func(task *Task) {
		entry = LogEntry{Time: at.UTC(), Level: level, Logic: task.Logics[r.place].Name, Message: message}
		r.log.add(entry)
	})
	if r.onLog != nil && !entry.Time.IsZero() {
		r.onLog(entry)
	}
}

func (r *recorder) Finalize(result json.RawMessage, encoding string) {
	r.write(func(task *Task) {
		task.Result = result
		task.ResultEncoding = encoding
	})
}

func (r *recorder) SetHTTPStatus(code int) {
	r.write(func(task *Task) { task.HTTPStatusCode = StatusCode(code) })
}

func (r *recorder) SetHTTPHeader(name, value string) {
	r.write(func(task *Task) {
		if task.HTTPHeader == nil {
			task.HTTPHeader = http.Header{}
		}
		if http.CanonicalHeaderKey(name) == "Set-Cookie" {
			task.HTTPHeader.Add(name, value)
		} else {
			task.HTTPHeader.Set(name, value)
		}
	})
}

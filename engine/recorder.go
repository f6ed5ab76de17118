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
	"github.com/loc-host/loc-host/engine/internal/vm"
	"github.com/loc-host/loc-host/internal/ids"
)

// A recorder writes the record of a running task. It is the task as agents and the runtime see it.
type recorder struct {
	process             *Process
	input               Input
	taskID, executionID string
	started             time.Time

	logging sync.Mutex // apart from mu, so that an OnLog which blocks cannot hold up a timeout

	// Agents write from their own goroutines, and a task that is stuck outlives its record.
	mu      sync.Mutex
	task    *Task
	log     taskLog
	place   int // of the logic that is running
	entered time.Time
	ended   bool
}

func newRecorder(process *Process, input Input) *recorder {
	r := &recorder{process: process, input: input, taskID: input.TaskID, executionID: input.ExecutionID, started: time.Now()}
	if r.taskID == "" {
		r.taskID = ids.New()
	}
	if r.executionID == "" {
		r.executionID = ids.New()
	}
	r.entered = r.started
	r.task = &Task{
		Status: Complete, TaskID: r.taskID, ExecutionID: r.executionID, StartedAt: r.started.UTC(),
		Process: process.identity, Logics: make([]LogicRecord, len(process.logics)),
	}
	for i, logic := range process.logics {
		r.task.Logics[i] = LogicRecord{Name: logic.identity.Name, Ran: []Function{}}
	}
	return r
}

// write changes the record, unless the task has ended.
func (r *recorder) write(change func(*Task)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.ended {
		change(r.task)
	}
}

// Reach notes a call of an agent's method that may block.
func (r *recorder) Reach() {
	r.write(func(task *Task) { task.reached = true })
}

// enter moves to the logic at a place on the railway.
func (r *recorder) enter(place int) {
	r.write(func(*Task) {
		r.leave()
		r.place = place
	})
}

func (r *recorder) leave() {
	now := time.Now()
	r.task.Logics[r.place].DurationMs = milliseconds(now.Sub(r.entered))
	r.entered = now
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func (r *recorder) ran(function Function) {
	r.write(func(task *Task) { task.Logics[r.place].Ran = append(task.Logics[r.place].Ran, function) })
}

func (r *recorder) switched(thrown *vm.Exception) {
	r.write(func(task *Task) {
		task.Status, task.Error = CompleteWithError, r.newError(thrown)
		discardAnswer(task)
	})
}

func (r *recorder) handlerThrew(thrown *vm.Exception) {
	r.write(func(task *Task) { task.Status, task.Logics[r.place].HandlerError = SystemError, r.newError(thrown) })
}

// halted ends the task before the end of its railway.
func (r *recorder) halted(halt *vm.Halt) {
	r.write(func(task *Task) {
		if halt.Thrown != nil && task.Error == nil {
			task.Error = r.newError(halt.Thrown)
		}
		failure := &vm.Exception{Name: "SystemError", Message: halt.Error(), Fields: halt.Fields(), LastLog: r.log.last}
		if task.Status = SystemError; errors.Is(halt.Cause, context.DeadlineExceeded) {
			task.Status, failure.Name = Timeout, "TimeoutError"
		}
		failure.Stack = failure.Error() + halt.Frames
		if task.Error == nil {
			task.Error = r.newError(failure)
		} else {
			task.Logics[r.place].HandlerError = r.newError(failure)
		}
		task.stuck = halt.Stuck
		discardAnswer(task)
		r.end()
	})
}

// arrived ends the task at the end of its railway.
func (r *recorder) arrived() {
	r.write(func(*Task) { r.end() })
}

func (r *recorder) end() {
	r.leave()
	r.task.DurationMs = milliseconds(time.Since(r.started))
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
	logic := r.process.logics[r.place].identity
	return &Error{
		Name: e.Name, Message: e.Message, Stack: e.Stack, Fields: e.Fields, LastLog: e.LastLog, Authored: e.Authored,
		LogicName: cmp.Or(e.LogicName, logic.Name), LogicPermanentIdentity: logic.PermanentIdentity, LogicRevision: logic.Revision,
	}
}

func (r *recorder) logic() *compiledLogic {
	r.mu.Lock()
	defer r.mu.Unlock()
	return &r.process.logics[r.place]
}

func (r *recorder) LastLog() *string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.last
}

func (r *recorder) Info() agent.TaskInfo {
	return agent.TaskInfo{TaskID: r.taskID, ExecutionID: r.executionID, Process: r.process.identity, Logic: r.logic().identity}
}

// MaxValue leaves room for the copies that a value has on its way to a JavaScript string.
func (r *recorder) MaxValue() int64 {
	if memory := r.process.host.options.MaxMemory; memory > 0 {
		return min(vm.MaxSize, memory/4)
	}
	return vm.MaxSize
}

func (r *recorder) Variable(name string) (value string, ok bool) {
	if value, ok = r.input.Variables[name]; !ok {
		value, ok = r.logic().variables[name]
	}
	return value, ok
}

func (r *recorder) Log(level agent.Level, message string) {
	r.logging.Lock()
	defer r.logging.Unlock()
	var entry LogEntry
	r.write(func(task *Task) {
		entry = LogEntry{Time: time.Now().UTC(), Level: level, Logic: task.Logics[r.place].Name, Message: message}
		r.log.add(entry)
	})
	if r.input.OnLog != nil && !entry.Time.IsZero() {
		r.input.OnLog(entry)
	}
}

func (r *recorder) SetResult(result json.RawMessage) {
	r.write(func(task *Task) {
		task.Result = result
		task.ResultEncoding = ""
	})
}

func (r *recorder) SetResultBytes(data []byte) {
	text, _ := json.Marshal(append([]byte{}, data...)) // bytes always have a form in JSON
	r.write(func(task *Task) {
		task.Result = text
		task.ResultEncoding = Base64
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

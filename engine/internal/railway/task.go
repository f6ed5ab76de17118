package railway

import (
	"encoding/json"
	"time"

	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/engine/internal/guard"
	"github.com/loc-host/loc-host/engine/internal/vm"
)

// A Plan is a process without its code. It is plain data.
type Plan struct {
	Process agent.Identity
	Logics  []Logic
}

// A Logic is one place on the railway.
type Logic struct {
	Identity  agent.Identity
	File      int // among the program's files
	Variables map[string]string
}

// A Job is what one task is run on. It is plain data.
type Job struct {
	TaskID, ExecutionID string
	Started             time.Time
	// Request is nil for a schedule's turn.
	Request *Request
	// Item is ctx.task.input, or nil.
	Item agent.Fields
	// Variables override those of the logics.
	Variables map[string]string
	// Error, if there is one, starts the task on the error track.
	Error *vm.Exception
	// MemoryLimit is [agent.Task.MaxMemory].
	MemoryLimit int64
}

// A Record is told what a task does. It is safe for concurrent use, and ignores all after Halted or Arrived.
type Record interface {
	// Enter moves to the logic at a place on the railway, which Place then gives.
	Enter(place int, at time.Time)
	Place() int
	// Ran notes that a function of that logic is being called.
	Ran(function string)
	// Switched notes the first throw, and HandlerThrew a later one.
	Switched(*vm.Exception)
	HandlerThrew(*vm.Exception)
	// Halted ends the task before the end of its railway, and Arrived at the end.
	Halted(*vm.Halt)
	Arrived(at time.Time)

	// AddLog adds a message to the log, and LastLog gives the latest, or nil.
	AddLog(at time.Time, level agent.Level, message string)
	LastLog() *string

	// Finalize sets the result. Its encoding is [Base64] or empty.
	Finalize(result json.RawMessage, encoding string)
	// These are as in [agent.Task].
	SetHTTPStatus(code int)
	SetHTTPHeader(name, value string)

	// Reach notes a call of an agent's method that may block.
	Reach()
	agent.WriteLog
}

// A Task is a running task, as its runtime and its agents see it.
type Task struct {
	*Plan
	*Job
	Record
	// Account is nil if no guard watches the task's memory.
	Account *guard.Account
	// OnWait, if there is one, is called when the task first waits for a timer or an agent.
	OnWait func()
}

// Executing implements [vm.Host].
func (t *Task) Executing(executing bool) { t.Account.Executing(executing) }

// Waiting implements [vm.Host].
func (t *Task) Waiting() {
	if t.OnWait != nil {
		t.OnWait()
		t.OnWait = nil
	}
}

// Info implements [agent.Task].
func (t *Task) Info() agent.TaskInfo {
	return agent.TaskInfo{TaskID: t.TaskID, ExecutionID: t.ExecutionID, Process: t.Process, Logic: t.Logics[t.Place()].Identity}
}

// MaxMemory implements [agent.Task].
func (t *Task) MaxMemory() int64 { return t.MemoryLimit }

// MaxValue leaves room for the copies that a value has on its way to a JavaScript string.
func (t *Task) MaxValue() int64 {
	if t.MemoryLimit > 0 {
		return min(vm.MaxSize, t.MemoryLimit/4)
	}
	return vm.MaxSize
}

// Variable implements [agent.Task].
func (t *Task) Variable(name string) (string, bool) {
	if value, ok := t.Variables[name]; ok {
		return value, true
	}
	value, ok := t.Logics[t.Place()].Variables[name]
	return value, ok
}

// Log implements [agent.Task].
func (t *Task) Log(level agent.Level, message string) { t.AddLog(time.Now(), level, message) }

// SetResult implements [agent.Task].
func (t *Task) SetResult(result json.RawMessage) { t.Finalize(result, "") }

// Base64 is the encoding of a result that is bytes.
const Base64 = "base64"

// SetResultBytes implements [agent.Task].
func (t *Task) SetResultBytes(data []byte) {
	if data == nil {
		data = []byte{} // nil would be null
	}
	text, _ := json.Marshal(data) // bytes always have a form in JSON
	t.Finalize(text, Base64)
}

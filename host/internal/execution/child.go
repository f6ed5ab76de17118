package execution

import (
	"net/http"

	"github.com/loc-host/loc-host/agents/process"
)

// The triggers of a task that another has started. Their ID is the id of that task, its parent.
const (
	// Process marks a task whose parent waits for it. Its failure is its parent's to deal with.
	Process TriggerType = "Process"
	// Enqueue marks a task that its parent left to the queue.
	Enqueue TriggerType = "Enqueue"
)

// Parent gives the id of the task that called or enqueued the execution, or "" if none did.
func (t Trigger) Parent() string {
	if t.Type == Process || t.Type == Enqueue {
		return t.ID
	}
	return ""
}

// Called starts the execution of a process that logic calls.
func Called(request process.Request) *Execution { return child(Process, "called by ", request) }

// Enqueued starts the execution of a process that logic enqueues.
func Enqueued(request process.Request) *Execution { return child(Enqueue, "enqueued by ", request) }

func child(kind TriggerType, verb string, request process.Request) *Execution {
	trigger := Trigger{Type: kind, ID: request.Caller.TaskID, Name: verb + request.Caller.Process.Name}
	input := request.Input()
	return New(trigger, []string{request.Process}, &Request{
		Method: http.MethodPost, Scheme: "http", Host: "localhost", Path: "/", Version: "HTTP/1.1",
		Header: input.Header, Body: input.Body,
	})
}

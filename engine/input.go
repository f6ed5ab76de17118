package engine

import (
	"cmp"
	"encoding/json"
	"math/big"
	"net/http"
	"time"

	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/engine/internal/railway"
	"github.com/loc-host/loc-host/engine/internal/vm"
	"github.com/loc-host/loc-host/internal/ids"
)

// An Input is what one task is run on. Logic sees it as an HTTP request, whatever its origin. Run
// does not change it, and the caller must not until Run has returned.
type Input struct {
	Body []byte
	// Method defaults to POST if there is a body, else to GET.
	Method string
	// Scheme, Host, Path and Version default to "http", "localhost", "/" and "HTTP/1.1".
	Scheme, Host, Path, Version string
	// Query is the query string, without "?".
	Query  string
	Header http.Header
	// Params are the values of the parameters in a route's path.
	Params map[string]string
	// RouteID and RouteName identify the route. They default to the process's identity and name.
	RouteID, RouteName string
	// Event makes the payload that of a schedule, which has no request.
	Event bool

	// ExecutionID is shared by tasks that belong together. It defaults to a new one.
	ExecutionID string
	// TaskID defaults to a new one. A caller gives its own to note the task before it starts.
	TaskID string
	// Item is the task's place in a batch, if it has one.
	Item *Item
	// Variables override those of the logics, the process and the host.
	Variables map[string]string
	// OnLog gets each message as it is logged, also those that the record has no room for. Its
	// calls do not overlap, and the task waits for them: in a sandbox, before its next call to the host.
	OnLog func(LogEntry)

	// Agents, for a test, replace all of the host's in this task, which then reuses no runtime.
	Agents []agent.Agent
	// Error, for a test, starts the task on the error track, as if an earlier logic had thrown it.
	Error *Error
}

// An Item is ctx.task.input.
type Item struct {
	// Index counts from 1.
	Index int64
	// Key is JSON, or nil. An integer that JavaScript would round is given as a string of its digits.
	Key json.RawMessage
}

func (i *Item) fields() agent.Fields {
	if i == nil {
		return nil
	}
	var key any = i.Key
	if integer, ok := new(big.Int).SetString(string(i.Key), 10); ok && integer.BitLen() > 53 {
		key = integer.String()
	}
	return agent.Fields{{Key: "index", Value: i.Index}, {Key: "key", Value: key}}
}

// job gives what a task of the process is run on.
func (p *Process) job(in *Input) *railway.Job {
	job := &railway.Job{
		TaskID: in.TaskID, ExecutionID: in.ExecutionID, Started: time.Now(),
		Item: in.Item.fields(), Variables: in.Variables, MemoryLimit: p.host.options.MaxMemory,
	}
	if job.TaskID == "" {
		job.TaskID = ids.New()
	}
	if job.ExecutionID == "" {
		job.ExecutionID = ids.New()
	}
	if !in.Event {
		job.Request = in.request(p.plan.Process)
	}
	if e := in.Error; e != nil {
		job.Error = &vm.Exception{
			Name: cmp.Or(e.Name, "Error"), Message: e.Message, Stack: e.Stack, Fields: e.Fields, LastLog: e.LastLog, LogicName: e.LogicName,
		}
	}
	return job
}

func (in *Input) request(process agent.Identity) *railway.Request {
	method := http.MethodGet
	if len(in.Body) > 0 {
		method = http.MethodPost
	}
	return &railway.Request{
		Method: cmp.Or(in.Method, method), Scheme: cmp.Or(in.Scheme, "http"), Host: cmp.Or(in.Host, "localhost"),
		Path: cmp.Or(in.Path, "/"), Query: in.Query, Version: cmp.Or(in.Version, "HTTP/1.1"),
		Header: in.Header, Params: in.Params, Body: in.Body,
		RouteID: cmp.Or(in.RouteID, process.PermanentIdentity), RouteName: cmp.Or(in.RouteName, process.Name),
	}
}

package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/execution"
	"github.com/loc-host/loc-host/host/internal/mount"
)

type metadata struct {
	ExecutionID string                `json:"executionId"`
	TriggerType execution.TriggerType `json:"triggerType"`
	TriggerID   string                `json:"triggerId"`
	Created     time.Time             `json:"creationTimestamp,omitzero"`
	Completed   time.Time             `json:"completionTimestamp,omitzero"`
	Status      string                `json:"status,omitempty"`
	Errors      []taskError           `json:"errors,omitempty"`
}

type taskError struct {
	ExecutionID string `json:"executionId"`
	TaskID      string `json:"taskId"`
	LogicName   string `json:"logicName,omitempty"`
	Message     string `json:"message"`
}

// publicMessage gives what a caller may learn of a failure. The record has the rest.
func publicMessage(task *engine.Task) string {
	where := "the task"
	if task.Error.LogicName != "" {
		where = "the logic " + task.Error.LogicName
	}
	switch {
	case task.Error.Authored:
		return task.Error.Message
	case task.Status == engine.Timeout:
		return where + " passed the time limit"
	}
	return where + " failed"
}

// envelope wraps data as LOC does, and gives the body in parts. The data is not parsed or copied, as it may be large.
func envelope(status int, data []byte, about metadata) [][]byte {
	text, _ := json.Marshal(about) // it has only strings and times
	return [][]byte{[]byte(`{"_status":` + strconv.Itoa(status) + `,"data":`), data, []byte(`,"_metadata":`), text, []byte("}")}
}

// answer sends the outcome of an execution's tasks, and gives its status.
func (route *route) answer(w http.ResponseWriter, records []execution.Record) (status int) {
	e := records[0].Execution
	about := metadata{ExecutionID: e.ID, TriggerType: e.Trigger.Type, TriggerID: e.Trigger.ID, Created: e.Created, Status: "Complete"}
	fail := func(task *engine.Task, logic, message string) {
		about.Status = "Error"
		about.Errors = append(about.Errors, taskError{e.ID, task.TaskID, logic, message})
	}
	var merged object
	for _, record := range records {
		task := record.Task
		status = max(status, route.statusOf(task))
		copyHeaders(w.Header(), task.HTTPHeader)
		if end := task.StartedAt.Add(time.Duration(task.DurationMs * float64(time.Millisecond))); end.After(about.Completed) {
			about.Completed = end
		}
		if task.Error != nil {
			fail(task, task.Error.LogicName, publicMessage(task))
		}
		if len(records) > 1 && !merged.merge(task.Result) {
			status = max(status, http.StatusInternalServerError)
			fail(task, "", fmt.Sprintf("the result of %s is not an object, so it cannot be merged with the others", record.Process))
		}
	}

	if route.Bare && len(records) == 1 {
		body, contentType := records[0].Task.Body()
		w.Header().Set("Content-Type", contentType)
		return route.server.answers.send(w, status, body)
	}

	// The body is JSON, whatever logic says. Under another type, a browser could take its text for a page.
	if !strings.Contains(w.Header().Get("Content-Type"), "json") {
		w.Header().Del("Content-Type")
	}
	body := []byte(records[0].Task.Result)
	if len(records) > 1 {
		body = merged.json()
	}
	if route.Bare {
		return route.server.answers.send(w, status, body)
	}
	return route.server.answers.send(w, status, envelope(status, body, about)...)
}

func (route *route) statusOf(task *engine.Task) int {
	usual := http.StatusOK
	switch task.Status {
	case engine.Timeout:
		return http.StatusGatewayTimeout
	case engine.SystemError:
		return http.StatusInternalServerError
	case engine.CompleteWithError:
		if route.Bare || string(task.Result) == "null" { // nothing else would mark the failure
			usual = http.StatusInternalServerError
		}
	}
	return cmp.Or(int(task.HTTPStatusCode), usual)
}

// hostHeaders are those that logic cannot set, because the answer's framing depends on them.
var hostHeaders = []string{"Connection", "Content-Encoding", "Content-Length", "Trailer", "Transfer-Encoding", "Upgrade", executionHeader}

func copyHeaders(to, from http.Header) {
	for name, values := range from {
		if name == "Set-Cookie" {
			to[name] = slices.Concat(to[name], values)
		} else if !slices.Contains(hostHeaders, name) {
			to[name] = values
		}
	}
}

// pending says where an async execution's answer will be.
func (route *route) pending(w http.ResponseWriter, r *http.Request, id string) int {
	w.Header().Set("Location", mount.Prefix(r)+executionsPath+route.trigger.ID+"/"+id)
	about := metadata{ExecutionID: id, TriggerType: route.trigger.Type, TriggerID: route.trigger.ID}
	return send(w, http.StatusAccepted, join(envelope(http.StatusAccepted, []byte("null"), about)))
}

// A refusal is why a request runs nothing.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

func busy(message string) *refusal { return &refusal{http.StatusServiceUnavailable, message} }

func refuse(w http.ResponseWriter, err error) int {
	why, ok := errors.AsType[*refusal](err)
	if !ok {
		why = &refusal{http.StatusBadRequest, err.Error()}
	}
	if why.status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	body, _ := json.Marshal(map[string]string{"error": why.message})
	return send(w, why.status, body)
}

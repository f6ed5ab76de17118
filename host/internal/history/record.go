package history

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/host/internal/execution"
)

// A stored record is a head, as one line of JSON, then the bytes of the result and of the payload.
// Those two are most of it, and this way they cost nothing to encode and come back exactly.
type head struct {
	Execution  execution.Execution `json:"execution"`
	Process    string              `json:"process"`
	Code       string              `json:"code"`
	Task       engine.Task         `json:"task"`
	ResultSize int                 `json:"resultSize"`
	// Authored is that of the task's error, whose own JSON has no place for it.
	Authored bool `json:"authored,omitempty"`
}

// maxRecord stays clear of the 1 GB past which both databases refuse a value.
const maxRecord = 512 << 20

// encode gives a record as it is stored, without its secrets. It does not change the record.
func encode(r execution.Record) ([]byte, error) {
	h := head{Execution: *r.Execution, Process: r.Process, Code: r.Code, Task: *r.Task, ResultSize: len(r.Task.Result)}
	h.Task.Result, h.Task.HTTPHeader = nil, withoutSecrets(h.Task.HTTPHeader)
	h.Authored = r.Task.Error != nil && r.Task.Error.Authored
	var payload []byte
	if h.Execution.Request != nil {
		request := *h.Execution.Request
		payload, request.Body, request.Header = request.Body, nil, withoutSecrets(request.Header)
		request.Query = queryWithoutSecrets(request.Query)
		h.Execution.Request = &request
	}
	line, err := json.Marshal(&h)
	if err != nil {
		return nil, err
	}
	if len(line)+len(r.Task.Result)+len(payload) > maxRecord {
		return nil, fmt.Errorf("it is larger than %d MiB", maxRecord>>20)
	}
	return slices.Concat(line, []byte{'\n'}, r.Task.Result, payload), nil
}

func scanRecord(rows *sql.Rows) (execution.Record, error) {
	var data []byte
	if err := rows.Scan(&data); err != nil {
		return execution.Record{}, err
	}
	line, rest, _ := bytes.Cut(data, []byte{'\n'})
	var h head
	if err := json.Unmarshal(line, &h); err != nil || h.ResultSize < 0 || h.ResultSize > len(rest) {
		return execution.Record{}, errors.Join(errors.New("its record is damaged"), err)
	}
	if h.Task.Error != nil {
		h.Task.Error.Authored = h.Authored
	}
	if h.ResultSize > 0 {
		h.Task.Result = slices.Clip(rest[:h.ResultSize])
	}
	if payload := rest[h.ResultSize:]; len(payload) > 0 && h.Execution.Request != nil {
		h.Execution.Request.Body = payload
	}
	return execution.Record{Execution: &h.Execution, Process: h.Process, Code: h.Code, Task: &h.Task}, nil
}

// outline gives what can always be encoded of a record, with a log that says why the rest is missing.
func outline(r execution.Record, why error) execution.Record {
	task := engine.Task{
		Status: r.Task.Status, TaskID: r.Task.TaskID, ExecutionID: r.Task.ExecutionID, Process: r.Task.Process,
		StartedAt: r.Task.StartedAt, Logics: []engine.LogicRecord{},
		Logs: []engine.LogEntry{{Time: r.Task.StartedAt, Level: agent.LevelError, Message: "the history could not keep all of this record: " + why.Error()}},
	}
	if e := r.Task.Error; e != nil {
		task.Error = &engine.Error{Name: text(e.Name), Message: text(e.Message), Stack: text(e.Stack), LogicName: e.LogicName}
	}
	r.Task = &task
	return r
}

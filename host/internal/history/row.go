package history

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/execution"
)

// A row is a task as history_tasks has it. Nothing in it can make a database refuse it, so a batch
// fails only for reasons that waiting may cure.
type row struct {
	id, executionID, process, code string
	status                         engine.Status
	started, duration, size        int64
	summary, record                []byte
	// parent is the task that called or enqueued this one, if any did.
	parent string
	// failure has no ID if the task has no error.
	failure failure
	ending  execution.Ending

	// part, if there is one, makes the row a part of a checkpoint instead, with only a size and a lease.
	part *Part
	// lease must be alive for the row to be written, if there is one. fenced tells that it was not.
	lease  string
	fenced bool
}

// rowOverhead is about what a task takes beside its record and summary, in other columns and in indexes.
const rowOverhead = 400

func newRow(r execution.Record) (*row, error) {
	if r.Execution == nil || r.Task == nil {
		return nil, errors.New("a record lacks its execution or its task")
	}
	record, err := encode(r)
	if err != nil {
		r = outline(r, err)
		if record, err = encode(r); err != nil {
			return nil, err
		}
	}
	w := &row{
		id: text(r.Task.TaskID), executionID: text(r.Execution.ID), process: text(r.Process), code: text(r.Code),
		status: r.Task.Status, started: r.Task.StartedAt.UnixMicro(), duration: int64(r.Task.DurationMs*1000 + 0.5),
		summary: encodeSummary(r), record: record, parent: text(r.Execution.Trigger.Parent()),
		ending: r.Ending, lease: r.Ending.Lease,
	}
	w.size = int64(len(w.summary)+len(w.record)+rowOverhead) + r.Ending.Size
	if !slices.Contains(statuses, w.status) {
		w.status = engine.SystemError // No query would find it otherwise, not even the one that prunes.
	}
	if r.Task.Error != nil {
		w.failure = newFailure(w.process, r.Task.Error)
	}
	return w, nil
}

// encodeSummary joins what a list shows and no query looks at. One column is quicker to insert than six.
func encodeSummary(r execution.Record) []byte {
	var logic, message string
	if e := r.Task.Error; e != nil {
		logic, message = e.LogicName, e.Error()
	}
	trigger := r.Execution.Trigger
	fields := []string{strconv.Itoa(r.Task.Process.Revision), text(string(trigger.Type)), text(trigger.ID), text(trigger.Name), text(logic), text(message)}
	return []byte(strings.Join(fields, "\x00"))
}

func (s *Summary) decode(summary string) (err error) {
	fields := strings.Split(summary, "\x00")
	if len(fields) != 6 {
		return errors.New("the summary of task " + s.TaskID + " is damaged")
	}
	s.Trigger = execution.Trigger{Type: execution.TriggerType(fields[1]), ID: fields[2], Name: fields[3]}
	s.Logic, s.Error = fields[4], fields[5]
	s.Revision, err = strconv.Atoi(fields[0])
	return err
}

// bulkOf gives the bytes of a record's result and payload, which are most of a large row.
func bulkOf(r execution.Record) (size int64) {
	if r.Task != nil {
		size += int64(len(r.Task.Result))
	}
	if r.Execution != nil && r.Execution.Request != nil {
		size += int64(len(r.Execution.Request.Body))
	}
	return size
}

func sizeOf(rows []*row) (size int64) {
	for _, r := range rows {
		size += r.size
	}
	return size
}

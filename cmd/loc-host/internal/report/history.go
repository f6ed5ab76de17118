package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/host"
	"github.com/loc-host/loc-host/internal/recap"
)

// Failed logs, in one entry, that a server's task failed and where.
func (p *Printer) Failed(task *engine.Task) {
	message := fmt.Sprintf("task %s of %s is %s: %s", task.TaskID, task.Process.Name, task.Status, clip(task.Error.Error()))
	if frame, ok := task.Error.Origin(); ok {
		message += ", at " + frame.String()
	}
	for _, sequel := range recap.Sequels(task) {
		message += ". " + sequel.Title + ": " + clip(sequel.Error.Error())
	}
	p.Log(engine.LogEntry{Time: time.Now().UTC(), Level: agent.LevelError, Logic: task.Error.LogicName, Message: message})
}

const taskRow = "%-22s  %-20s  %-19s  %9s  %-16s  %s"

// TasksHeader writes the head of a list of tasks.
func (p *Printer) TasksHeader() {
	p.write(p.paint(dim, fmt.Sprintf(taskRow, "TASK", "STARTED", "STATUS", "MS", "PROCESS", "ERROR")) + "\n")
}

// Task writes a row of that list, and above the first its head.
func (p *Printer) Task(t host.TaskSummary, first bool) {
	if first {
		p.TasksHeader()
	}
	line := fmt.Sprintf(taskRow, t.TaskID, t.Started.UTC().Format(time.RFC3339), t.Status, fmt.Sprintf("%.1f", t.DurationMs), t.Process, t.Error)
	p.write(escape(strings.TrimRight(line, " ")) + "\n")
}

// Record writes a task from the history: as JSON its record, and for a person also what it ran on.
func (p *Printer) Record(record host.Record, sources Sources) {
	task, e := record.Task, record.Execution
	if p.JSON {
		p.writeJSON(task)
		return
	}
	row := func(label, format string, args ...any) {
		p.write(p.paint(dim, fmt.Sprintf("%-10s", label)) + " " + indent(clip(fmt.Sprintf(format, args...)), "           ") + "\n")
	}
	row("task", "%s", task.TaskID)
	row("execution", "%s (%s)", e.ID, e.Trigger.Name)
	if parent := e.Trigger.Parent(); parent != "" {
		row("parent", "%s", parent)
	}
	row("process", "%s, revision %d", record.Process, task.Process.Revision)
	row("started", "%s, took %.1f ms", task.StartedAt.Format(time.RFC3339Nano), task.DurationMs)
	row("status", "%s", task.Status)
	if r := e.Request; r != nil {
		row("request", "%s %s", r.Method, strings.TrimSuffix(r.Path+"?"+r.Query, "?"))
		row("payload", "%s", strings.ToValidUTF8(string(r.Body), "\uFFFD"))
	}
	row("result", "%s", task.Result)
	for _, entry := range task.Logs {
		p.Log(entry)
	}
	if task.Error != nil {
		p.Failure(task, sources)
	} else if slices.ContainsFunc(task.Logics, didMoreThanRun) {
		p.write("\n" + p.railway(task))
	}
	p.write("\n")
}

func didMoreThanRun(logic engine.LogicRecord) bool {
	return len(logic.Writes) > 0 || len(logic.Tries) > 0 || logic.Finished || logic.Earlier
}

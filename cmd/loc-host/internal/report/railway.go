package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
)

// Order writes the logics of a process in the order in which they run.
func (p *Printer) Order(process string, logics []agent.Identity) {
	names := make([]string, len(logics))
	for i, logic := range logics {
		names[i] = escape(logic.Name)
	}
	p.write(p.paint(bold, escape(process)+":") + " " + strings.Join(names, " → ") + "\n")
}

// railway shows which function of each logic ran, and how it ended.
func (p *Printer) railway(task *engine.Task) string {
	nameWidth := 0
	for _, logic := range task.Logics {
		nameWidth = max(nameWidth, cells(escape(logic.Name)))
	}
	var text strings.Builder
	switchAt := task.SwitchedAt()
	for place, logic := range task.Logics {
		mark, steps := describe(logic, place, switchAt, task.Error)
		name := escape(logic.Name)
		fmt.Fprintf(&text, "  %s %s%s  %s\n", p.paint(markStyles[mark], mark), name, strings.Repeat(" ", nameWidth-cells(name)), steps)
	}
	return text.String()
}

var markStyles = map[string]style{"✓": green, "✗": red, "↓": yellow, "·": dim}

func describe(logic engine.LogicRecord, place, switchAt int, first *engine.Error) (mark, steps string) {
	if place < switchAt {
		return "✓", "run"
	}
	var done []string
	mark = "↓"
	if place == switchAt {
		mark, done = "✗", []string{failedStep(logic, engine.FunctionRun, first)}
	}
	switch {
	case logic.HandlerError != nil && place == switchAt && len(logic.Ran) == 1:
		done = append(done, "its last calls failed with "+escape(logic.HandlerError.Name))
	case logic.HandlerError != nil:
		mark, done = "✗", append(done, failedStep(logic, engine.FunctionHandleError, logic.HandlerError))
	case slices.Contains(logic.Ran, engine.FunctionHandleError):
		done = append(done, string(engine.FunctionHandleError))
	}
	if done == nil {
		return "·", "nothing ran"
	}
	return mark, strings.Join(done, ", then ")
}

func failedStep(logic engine.LogicRecord, function engine.Function, err *engine.Error) string {
	step := "loading"
	if slices.Contains(logic.Ran, function) {
		step = string(function)
	}
	return step + " failed with " + escape(err.Name)
}

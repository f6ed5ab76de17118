package report

import (
	"fmt"
	"strings"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/recap"
)

// Order writes the logics of a process in the order in which they run.
func (p *Printer) Order(process string, logics []agent.Identity) {
	names := make([]string, len(logics))
	for i, logic := range logics {
		names[i] = escape(logic.Name)
	}
	p.write(p.paint(bold, escape(process)+":") + " " + strings.Join(names, " → ") + "\n")
}

// railway shows which functions of each logic ran and how they ended, with their writes and failed tries.
func (p *Printer) railway(task *engine.Task) string {
	nameWidth := 0
	for _, logic := range task.Logics {
		nameWidth = max(nameWidth, cells(escape(logic.Name)))
	}
	var text strings.Builder
	for _, stop := range recap.Stops(task) {
		mark := markOf(stop)
		name := escape(stop.Name)
		fmt.Fprintf(&text, "  %s %s%s  %s\n", p.paint(markStyles[mark], mark), name, strings.Repeat(" ", nameWidth-cells(name)), steps(stop))
		for _, note := range stop.Notes() {
			look := dim
			if note.InDoubt {
				look = yellow
			}
			fmt.Fprintf(&text, "    %*s    %s %s\n", nameWidth, "", p.paint(look, note.Label+":"), escape(clip(note.Text)))
		}
	}
	return text.String()
}

var markStyles = map[string]style{"✓": green, "✗": red, "↑": yellow, "↓": yellow, "·": dim}

func markOf(stop recap.Stop) string {
	switch {
	case stop.Run == recap.Failed || stop.Undo == recap.Failed || stop.Handler == recap.Failed:
		return "✗"
	case stop.Undo == recap.Done:
		return "↑"
	case stop.Handler == recap.Done:
		return "↓"
	case stop.Run == recap.Done || stop.Run == recap.Earlier:
		return "✓"
	}
	return "·"
}

func steps(stop recap.Stop) string {
	if len(stop.Steps) == 0 {
		return "nothing ran"
	}
	words := make([]string, len(stop.Steps))
	for i, step := range stop.Steps {
		words[i] = step.Text
		if step.Error != nil {
			words[i] += " with " + escape(step.Error.Name)
		}
	}
	return strings.Join(words, ", then ")
}

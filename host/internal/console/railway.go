package console

import (
	"slices"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/recap"
)

// A stop is one logic's stretch of the railway.
type stop struct {
	recap.Stop

	// Track is the way that the task took: "main", "past" where it did not call run, "switch", "side",
	// "end" where it was stopped, or "" beyond that.
	Track string
	// Back marks a stretch that the task went back over, from its failure to the LastUndo.
	Back, LastUndo bool
}

type stops []stop

func railway(task *engine.Task) stops {
	switchAt := task.SwitchedAt()
	last := lastHandled(task)
	all := make(stops, len(task.Logics))
	back := false
	for place, told := range recap.Stops(task) {
		s := stop{Stop: told, LastUndo: !back && told.Undo != ""}
		back = back || s.LastUndo
		s.Back = back && place <= switchAt
		switch {
		case told.Run == recap.Done:
			s.Track = "main"
		case switchAt < 0 || place < switchAt:
			s.Track = "past"
		case place == switchAt && last < switchAt:
			s.Track = "end"
		case place == switchAt:
			s.Track = "switch"
		case place <= last:
			s.Track = "side"
		}
		all[place] = s
	}
	return all
}

// Undone tells whether the drawing needs a track for undo.
func (all stops) Undone() bool {
	return slices.ContainsFunc(all, func(s stop) bool { return s.Back })
}

// HasNotes tells whether any logic has writes or failed tries.
func (all stops) HasNotes() bool {
	return slices.ContainsFunc(all, func(s stop) bool { return len(s.Notes()) > 0 })
}

// lastHandled gives the place up to which a task followed the error track, or -1.
func lastHandled(task *engine.Task) int {
	for place, logic := range slices.Backward(task.Logics) {
		if task.Status == engine.CompleteWithError || logic.HandlerError != nil || slices.Contains(logic.Ran, engine.FunctionHandleError) {
			return place
		}
	}
	return -1
}

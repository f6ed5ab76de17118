package console

import (
	"slices"

	"github.com/loc-host/loc-host/engine"
)

// A stop is one logic's stretch of the railway.
type stop struct {
	engine.LogicRecord

	// Track is the way that the task took: "main", "switch", "side", "end" where it was stopped,
	// or "" beyond that.
	Track string
	// Run and Handler say how each function ended: "done", "failed", or "" if it was not called.
	Run, Handler string
	// Steps say the same in words.
	Steps []string
}

func railway(task *engine.Task) []stop {
	switchAt, last := task.SwitchedAt(), lastHandled(task)
	stops := make([]stop, len(task.Logics))
	for place, logic := range task.Logics {
		s := &stops[place]
		s.LogicRecord = logic
		switch {
		case switchAt < 0 || place < switchAt:
			s.Track, s.Run, s.Steps = "main", "done", []string{"run"}
			continue
		case place == switchAt:
			s.Track, s.Run, s.Steps = "switch", "failed", []string{s.failedStep(engine.FunctionRun)}
			if last < switchAt {
				s.Track = "end"
			}
		case place <= last:
			s.Track = "side"
		}
		s.addHandler()
	}
	return stops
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

func (s *stop) addHandler() {
	switch called := slices.Contains(s.Ran, engine.FunctionHandleError); {
	case s.HandlerError != nil && !called && len(s.Ran) > 0:
		s.Handler, s.Steps = "failed", append(s.Steps, "its last calls failed")
	case s.HandlerError != nil:
		s.Handler, s.Steps = "failed", append(s.Steps, s.failedStep(engine.FunctionHandleError))
	case called:
		s.Handler, s.Steps = "done", append(s.Steps, string(engine.FunctionHandleError))
	}
}

func (s *stop) failedStep(function engine.Function) string {
	if slices.Contains(s.Ran, function) {
		return string(function) + " failed"
	}
	return "loading failed"
}

// Package railway runs a task: it takes a JavaScript runtime through the logics of a process, and tells a
// [Record] what happens. The same code does that in a Go program's own process and in a sandbox, whose
// record passes each event on to the host.
package railway

import (
	"time"

	"github.com/loc-host/loc-host/engine/internal/vm"
)

// The functions that a logic has.
const (
	FunctionRun         = "run"
	FunctionHandleError = "handleError"
)

// run calls each logic's run until one throws, and from that logic on each handleError.
func run(task *Task, js *vm.Task) {
	var thrown *vm.Exception
	for place, logic := range task.Logics {
		task.Enter(place, time.Now())
		err := js.Load(logic.File)
		loaded := err == nil

		if thrown == nil {
			if loaded && task.Error != nil {
				err = js.Receive(logic.File, *task.Error)
			} else if loaded {
				task.Ran(FunctionRun)
				err = js.Run(logic.File, place)
			}
			thrown, _ = err.(*vm.Exception) //nolint:errorlint // a step's errors are not wrapped
			if thrown != nil {
				task.Switched(thrown)
				err = nil
			}
		}
		if thrown != nil && loaded {
			if js.HasHandler(logic.File) {
				task.Ran(FunctionHandleError)
			}
			err = js.Handle(logic.File, place, thrown)
		}

		switch err := err.(type) { //nolint:errorlint // as above
		case *vm.Exception:
			task.HandlerThrew(err)
		case *vm.Halt:
			task.Halted(err)
			return
		}
	}
	task.Arrived(time.Now())
}

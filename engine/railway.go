package engine

import (
	"cmp"

	"github.com/loc-host/loc-host/engine/internal/vm"
)

// A railway takes one task through the logics of its process.
type railway struct {
	process *Process
	task    *vm.Task
	record  *recorder
}

// exception gives [Input.Error] as the runtime takes it.
func (e *Error) exception() vm.Exception {
	return vm.Exception{
		Name: cmp.Or(e.Name, "Error"), Message: e.Message, Stack: e.Stack, Fields: e.Fields, LastLog: e.LastLog, LogicName: e.LogicName,
	}
}

// run calls each logic's run until one throws, and from that logic on each handleError.
func (r railway) run() {
	var thrown *vm.Exception
	for place, logic := range r.process.logics {
		r.record.enter(place)
		err := r.task.Load(logic.file)
		loaded := err == nil

		if thrown == nil {
			if incoming := r.record.input.Error; loaded && incoming != nil {
				err = r.task.Receive(logic.file, incoming.exception())
			} else if loaded {
				r.record.ran(FunctionRun)
				err = r.task.Run(logic.file, place)
			}
			if thrown, _ = err.(*vm.Exception); thrown != nil { //nolint:errorlint // a step's errors are not wrapped
				r.record.switched(thrown)
				err = nil
			}
		}
		if thrown != nil && loaded {
			if r.task.HasHandler(logic.file) {
				r.record.ran(FunctionHandleError)
			}
			err = r.task.Handle(logic.file, place, thrown)
		}

		switch err := err.(type) { //nolint:errorlint // as above
		case *vm.Exception:
			r.record.handlerThrew(err)
		case *vm.Halt:
			r.record.halted(err)
			return
		}
	}
	r.record.arrived()
}

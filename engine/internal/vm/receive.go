package vm

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dop251/goja"

	"github.com/loc-host/loc-host/engine/internal/vm/values"
)

// Receive takes the place of [Task.Run] in a task that starts with an error: it throws that.
func (t *Task) Receive(file int, incoming Exception) error {
	t.startStep(file, "")
	t.enter(func() {
		if t.loader == nil {
			t.start()
		}
		t.fail(t.errorOf(incoming), incoming.LastLog)
	})
	if thrown := t.exception; thrown != nil && incoming.LogicName != "" {
		thrown.LogicName = incoming.LogicName
		t.Define(thrown.original, "logicName", t.ToValue(incoming.LogicName))
	}
	return t.finish(nil)
}

func (t *Task) errorOf(e Exception) *goja.Object {
	err := t.newError(e.Name, e.Message, nil)
	if slices.Contains([]string{"SyntaxError", "ReferenceError", "URIError", "EvalError"}, e.Name) {
		values.Check(err.SetPrototype(t.Construct(e.Name).Prototype()))
	}
	values.DefineHidden(err, "stack", t.ToValue(cmp.Or(e.Stack, e.Error())))
	for _, key := range slices.Sorted(maps.Keys(e.Fields)) {
		t.Define(err, key, t.FromGo(e.Fields[key]))
	}
	return err
}

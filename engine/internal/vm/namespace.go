package vm

import (
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/loc-host/loc-host/engine/internal/vm/rewrite"
	"github.com/loc-host/loc-host/engine/internal/vm/values"
)

// namespace is [rewrite.Namespace].
func (r *Runtime) namespace(call goja.FunctionCall) goja.Value {
	names := strings.Split(call.Argument(0).String(), rewrite.NameSeparator)
	object := r.NewDynamicObject(&namespace{r, names, call.Argument(1).Export().(func(goja.FunctionCall) goja.Value)})
	values.Check(object.SetPrototype(nil)) // or handlers["constructor"] would find something
	return object
}

// A namespace shows a module's exports, which only the module can change.
type namespace struct {
	runtime *Runtime
	names   []string
	read    func(goja.FunctionCall) goja.Value
}

func (n *namespace) Get(name string) goja.Value {
	if i := slices.Index(n.names, name); i >= 0 {
		return n.read(goja.FunctionCall{This: goja.Undefined(), Arguments: []goja.Value{n.runtime.ToValue(i)}})
	}
	return nil
}

func (n *namespace) Has(name string) bool      { return slices.Contains(n.names, name) }
func (n *namespace) Delete(name string) bool   { return !n.Has(name) }
func (*namespace) Set(string, goja.Value) bool { return false }
func (n *namespace) Keys() []string            { return n.names }

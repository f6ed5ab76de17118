package vm

import (
	"github.com/dop251/goja"
)

// nullish is [rewrite.Nullish].
func (r *Runtime) nullish(call goja.FunctionCall) goja.Value {
	value := call.Argument(0).String()
	read := func(key string) goja.Value {
		r.Throw("TypeError", "Cannot read properties of %s (reading '%s')", value, key)
		return nil
	}
	write := func(key string) bool {
		r.Throw("TypeError", "Cannot set properties of %s (setting '%s')", value, key)
		return false
	}
	remove := func() bool {
		r.Throw("TypeError", "Cannot convert undefined or null to object")
		return false
	}
	name := func(symbol *goja.Symbol) string { return "Symbol(" + symbol.String() + ")" }

	return r.ToValue(r.NewProxy(r.NewObject(), &goja.ProxyTrapConfig{
		Get:               func(_ *goja.Object, key string, _ goja.Value) goja.Value { return read(key) },
		GetSym:            func(_ *goja.Object, key *goja.Symbol, _ goja.Value) goja.Value { return read(name(key)) },
		Set:               func(_ *goja.Object, key string, _, _ goja.Value) bool { return write(key) },
		SetSym:            func(_ *goja.Object, key *goja.Symbol, _, _ goja.Value) bool { return write(name(key)) },
		DeleteProperty:    func(*goja.Object, string) bool { return remove() },
		DeletePropertySym: func(*goja.Object, *goja.Symbol) bool { return remove() },
	}))
}

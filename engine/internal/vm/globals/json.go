package globals

import (
	"github.com/dop251/goja"

	"github.com/loc-host/loc-host/engine/internal/vm/values"
)

var parsePatch = patch{mentions: []string{"JSON"}, apply: func(r *realm) {
	r.setMethod(r.Global("JSON"), "parse", 2, r.parseJSON)
}}

var stringifyPatch = patch{mentions: []string{"stringify"}, apply: func(r *realm) {
	r.setMethod(r.Global("JSON"), "stringify", 3, r.stringifyJSON)
}}

var reviverModule = &module{script: "reviver.ts"}

func (r *realm) stringifyJSON(call goja.FunctionCall) goja.Value {
	return r.Stringify(call.Argument(0), call.Argument(1), call.Argument(2))
}

func (r *realm) parseJSON(call goja.FunctionCall) goja.Value {
	value := r.Parse(values.String(call.Argument(0).ToString()))
	if _, ok := goja.AssertFunction(call.Argument(1)); ok {
		return r.Call(r.load(reviverModule).Get("revive"), nil, value, call.Argument(1))
	}
	return value
}

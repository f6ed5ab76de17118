package globals

import (
	"github.com/dop251/goja"

	"github.com/loc-host/loc-host/engine/internal/vm/values"
)

var jsonPatch = patch{
	mentions: []string{"JSON"},
	apply: func(r *realm) {
		values.DefineHidden(r.Global("JSON"), "parse", r.bind(parseJSON))
	},
}

var reviverModule = &module{script: "reviver.ts"}

func parseJSON(r *realm, call goja.FunctionCall) goja.Value {
	value := r.Parse(values.String(call.Argument(0).ToString()))
	if _, ok := goja.AssertFunction(call.Argument(1)); ok {
		return r.Call(r.load(reviverModule).Get("revive"), nil, value, call.Argument(1))
	}
	return value
}

package globals

import (
	"github.com/dop251/goja"

	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/engine/internal/vm/values"
)

var consoleModule = &module{
	globals: []string{"console"},
	script:  "console.ts",
	natives: map[string]native{
		"text": func(r *realm, call goja.FunctionCall) goja.Value {
			return r.ToValue(r.Text(call.Argument(0)))
		},
		"log": func(r *realm, call goja.FunctionCall) goja.Value {
			var level agent.Level
			values.Check(level.UnmarshalText([]byte(call.Argument(0).String())))
			r.host.Log(level, call.Argument(1).String())
			return goja.Undefined()
		},
	},
}

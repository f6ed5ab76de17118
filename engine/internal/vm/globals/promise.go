package globals

import "github.com/dop251/goja"

var anyModule = &module{script: "promise-any.ts"}

// anyPatch gives the error of Promise.any its message.
var anyPatch = patch{mentions: []string{"Promise.any"}, apply: func(r *realm) {
	var replacement builtIn
	r.setMethod(r.Global("Promise"), "any", 1, func(call goja.FunctionCall) goja.Value {
		if replacement == nil {
			replacement, _ = asBuiltIn(r.load(anyModule).Get("any"))
		}
		return replacement(call)
	})
}}

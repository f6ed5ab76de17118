package globals

import (
	"crypto/rand"
	"fmt"
	"reflect"

	"github.com/dop251/goja"
	"github.com/google/uuid"

	"github.com/loc-host/loc-host/engine/internal/vm/values"
)

var cryptoModule = &module{
	globals: []string{"crypto"},
	script:  "crypto.ts",
	natives: map[string]native{
		"getRandomValues": getRandomValues,
		"randomUUID":      func(r *realm, _ goja.FunctionCall) goja.Value { return r.ToValue(uuid.NewString()) },
		"subtle":          func(r *realm, _ goja.FunctionCall) goja.Value { return r.load(subtleModule).Get("subtle") },
	},
}

const randomQuota = 65536

func getRandomValues(r *realm, call goja.FunctionCall) goja.Value {
	array := call.Argument(0)
	data := r.view(array, "crypto.getRandomValues: the argument")
	if !r.holdsIntegers(array.ToObject(r.Runtime)) {
		r.throwNamed("TypeMismatchError", "crypto.getRandomValues: the argument must be a typed array of integers")
	}
	if len(data) > randomQuota {
		r.throwNamed("QuotaExceededError", fmt.Sprintf("crypto.getRandomValues: one call fills at most %d bytes", randomQuota))
	}
	_, _ = rand.Read(data) // it never fails
	return array
}

func (r *realm) holdsIntegers(array *goja.Object) bool {
	if r.ClassOf(array) != values.TypedArray {
		return false
	}
	kind := array.ExportType().Elem().Kind()
	return kind != reflect.Float32 && kind != reflect.Float64
}

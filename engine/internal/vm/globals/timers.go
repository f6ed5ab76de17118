package globals

import (
	"math"
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/loc-host/loc-host/engine/internal/vm/values"
)

var timersModule = &module{
	globals: []string{"setTimeout", "setInterval", "setImmediate", "clearTimeout", "clearInterval", "clearImmediate"},
	natives: map[string]native{
		"setTimeout": func(r *realm, call goja.FunctionCall) goja.Value {
			return r.startTimer(call, delay(call.Argument(1)), false, 2)
		},
		"setInterval": func(r *realm, call goja.FunctionCall) goja.Value {
			return r.startTimer(call, delay(call.Argument(1)), true, 2)
		},
		"setImmediate": func(r *realm, call goja.FunctionCall) goja.Value {
			return r.startTimer(call, 0, false, 1)
		},
		"clearTimeout":   stopTimer,
		"clearInterval":  stopTimer,
		"clearImmediate": stopTimer,
	},
}

// delay reads milliseconds as Node.js does: whatever is out of range is 1.
func delay(value goja.Value) time.Duration {
	if milliseconds := value.ToFloat(); milliseconds >= 1 && milliseconds <= math.MaxInt32 {
		return time.Duration(milliseconds) * time.Millisecond
	}
	return time.Millisecond
}

// startTimer calls the first argument later, with the arguments from firstExtra on.
func (r *realm) startTimer(call goja.FunctionCall, delay time.Duration, repeat bool, firstExtra int) goja.Value {
	callback, ok := goja.AssertFunction(call.Argument(0))
	if !ok {
		r.Throw("TypeError", "a timer's callback must be a function, but is %s", r.Describe(call.Argument(0)))
	}
	extra := slices.Clone(call.Arguments[min(firstExtra, len(call.Arguments)):])
	handle := &timerHandle{realm: r}
	handle.object = r.Lazy(handle)
	handle.timer = r.host.StartTimer(delay, repeat, func() { values.Must(callback(handle.object, extra...)) })
	return handle.object
}

// stopTimer takes a timer's handle or its number.
func stopTimer(r *realm, call goja.FunctionCall) goja.Value {
	if handle, ok := call.Argument(0).(*goja.Object); !ok {
		r.host.StopTimer(call.Argument(0).ToInteger())
	} else if stop, ok := goja.AssertFunction(handle.Get(stopKey)); ok {
		values.Must(stop(handle))
	}
	return goja.Undefined()
}

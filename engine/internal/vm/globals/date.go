package globals

import (
	"reflect"
	"time"

	"github.com/dop251/goja"

	"github.com/loc-host/loc-host/engine/internal/vm/globals/dates"
	"github.com/loc-host/loc-host/engine/internal/vm/values"
)

// goja misreads many date texts, and the local times around a clock change. The patches leave its
// Date objects as they are, and replace only what works out a time or writes one.

var datePatch = patch{mentions: usesOf("Date", "parse"), apply: (*realm).PrepareDates}

// agentDatePatch applies to every program, because an agent can give any logic a Date.
// It comes before datePatch in the list.
var agentDatePatch = patch{mentions: []string{""}, apply: func(r *realm) { r.Dates = r }}

// PrepareDates corrects what code that has a Date can reach without naming it: its constructor and its text.
func (r *realm) PrepareDates() {
	if r.Dates == nil {
		return
	}
	r.Dates = nil // it is needed only once

	class := r.Global("Date")
	r.setMethod(class, "parse", 1, func(call goja.FunctionCall) goja.Value {
		return r.ToValue(dates.Parse(r.ToText(call.Argument(0)), time.Local))
	})
	r.replaceDateText("toString", appendDateAndTime)

	var proxy *goja.Object
	proxy = r.interceptClass("Date", &goja.ProxyTrapConfig{
		Apply: func(*goja.Object, goja.Value, []goja.Value) goja.Value {
			return r.ToValue(string(appendDateAndTime(nil, time.Now())))
		},
		Construct: func(_ *goja.Object, arguments []goja.Value, newTarget *goja.Object) *goja.Object {
			arguments = r.resolveDateArguments(arguments)
			if newTarget == proxy {
				return values.Must(r.New(class, arguments...))
			}
			construct, _ := goja.AssertConstructor(class)
			return values.Must(construct(newTarget, arguments...))
		},
	})
}

// resolveDateArguments turns a text or local fields into a time, which goja's constructor gets right.
func (r *realm) resolveDateArguments(arguments []goja.Value) []goja.Value {
	if len(arguments) > 1 {
		fields := dates.Fields{dates.Day: 1}
		readFields(fields[:], arguments)
		fields[dates.Year] = dates.FullYear(fields[dates.Year])
		return []goja.Value{r.ToValue(fields.In(time.Local))}
	}
	if len(arguments) == 0 || goja.IsNumber(arguments[0]) || isDate(arguments[0]) {
		return arguments
	}
	value := r.Primitive(arguments[0], "default")
	if goja.IsString(value) {
		value = r.ToValue(dates.Parse(value.String(), time.Local))
	}
	return []goja.Value{value}
}

// readFields converts the arguments that there are fields for, and gives their number.
func readFields(fields []float64, arguments []goja.Value) int {
	count := min(len(fields), len(arguments))
	for i := range count {
		fields[i] = arguments[i].ToNumber().ToFloat()
	}
	return count
}

var timeType = reflect.TypeFor[time.Time]()

func isDate(value goja.Value) bool {
	object, ok := value.(*goja.Object)
	return ok && object.ClassName() == "Date" && object.ExportType() == timeType
}

// thisDate gives the local time of the Date that a method is called on, and whether it is valid.
func (r *realm) thisDate(call goja.FunctionCall) (time.Time, bool) {
	if !isDate(call.This) {
		r.Throw("TypeError", "this must be a Date, but is %s", r.Describe(call.This))
	}
	t, valid := call.This.Export().(time.Time)
	return t, valid
}

package globals

import (
	"math"
	"time"

	"github.com/dop251/goja"

	"github.com/loc-host/loc-host/engine/internal/vm/globals/dates"
)

// A dateSetter is a method that sets local fields. Its arguments are the fields from first to last.
type dateSetter struct {
	name        string
	first, last int
}

var (
	calendarSettersPatch = settersPatch(
		dateSetter{"setFullYear", dates.Year, dates.Day},
		dateSetter{"setYear", dates.Year, dates.Year},
		dateSetter{"setMonth", dates.Month, dates.Day},
		dateSetter{"setDate", dates.Day, dates.Day},
	)
	clockSettersPatch = settersPatch(
		dateSetter{"setHours", dates.Hour, dates.Millisecond},
		dateSetter{"setMinutes", dates.Minute, dates.Millisecond},
		dateSetter{"setSeconds", dates.Second, dates.Millisecond},
		dateSetter{"setMilliseconds", dates.Millisecond, dates.Millisecond},
	)
)

func settersPatch(setters ...dateSetter) patch {
	// Date libraries put the names together, as in date["set" + unit].
	mentions := []string{`"set"`, "`set$"}
	for _, setter := range setters {
		mentions = append(mentions, setter.name)
	}
	return patch{mentions: mentions, apply: func(r *realm) {
		prototype := r.prototypeOf("Date")
		setTime, ok := asBuiltIn(prototype.Get("setTime"))
		if !ok {
			return // logic has removed it
		}
		for _, setter := range setters {
			argument := make([]goja.Value, 1)
			r.setMethod(prototype, setter.name, int64(setter.last-setter.first+1), func(call goja.FunctionCall) goja.Value {
				argument[0] = r.ToValue(setter.newTime(r, call))
				return setTime(goja.FunctionCall{This: call.This, Arguments: argument})
			})
		}
	}}
}

func (s dateSetter) newTime(r *realm, call goja.FunctionCall) float64 {
	t, valid := r.thisDate(call)
	// Only a year makes an invalid date valid again.
	fields := dates.Fields{dates.Year: math.NaN(), dates.Day: 1}
	if valid {
		fields = dates.FieldsOf(t)
	}
	if readFields(fields[s.first:s.last+1], call.Arguments) == 0 {
		return math.NaN()
	}
	if s.name == "setYear" {
		fields[dates.Year] = dates.FullYear(fields[dates.Year])
	}
	return fields.In(time.Local)
}

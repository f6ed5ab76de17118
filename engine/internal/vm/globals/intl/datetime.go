package intl

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/loc-host/loc-host/engine/agent"
)

// A DateTimeFormat is JavaScript's Intl.DateTimeFormat.
type DateTimeFormat struct {
	locale     locale
	zone       zone
	components components
	data       *dateData
	pattern    pattern
}

// NewDateTimeFormat checks the options, and chooses a pattern.
func NewDateTimeFormat(locales []string, options Options, scope Scope) (*DateTimeFormat, error) {
	r := reader{Options: options}
	f := &DateTimeFormat{locale: r.locale(locales)}
	r.choice("calendar", "gregory")
	r.choice("numberingSystem", "latn")
	f.zone = r.zone()
	f.data = load[dateData](f.locale.File + ".dates")
	f.components = r.components(f.data)
	r.fail(f.components.complete(scope))
	if r.err != nil {
		return nil, r.err
	}
	if f.pattern = f.data.pattern(&f.components); f.pattern == "" {
		return nil, fmt.Errorf("this combination of weekday, era, year, month and day is not supported in the locale %q", f.locale.Dates)
	}
	return f, nil
}

// maxTime is how far from 1970 a Date can be, in milliseconds.
const maxTime = 8.64e15

// Parts formats a time, given in milliseconds since 1970.
func (f *DateTimeFormat) Parts(milliseconds float64) ([]Part, error) {
	if math.IsNaN(milliseconds) || math.Abs(milliseconds) > maxTime {
		return nil, errors.New("invalid time value")
	}
	t := time.UnixMilli(int64(milliseconds)).In(f.zone.location)
	parts := make([]Part, 0, len(f.pattern))
	for _, letter := range f.pattern {
		field := f.data.field(letter)
		text, err := f.show(field, t)
		if err != nil {
			return nil, err
		}
		if last := len(parts) - 1; field.Type == literal && last >= 0 && parts[last].Type == literal {
			parts[last].Value += text
		} else {
			parts = append(parts, Part{field.Type, text})
		}
	}
	return parts, nil
}

func (f *DateTimeFormat) show(field *field, t time.Time) (string, error) {
	switch field.Type {
	case "timeZoneName":
		return f.zone.name(t, f.components.zone, load[zoneNames](f.locale.File+".zones"))
	case "fractionalSecond":
		return padded(t.Nanosecond()/1e6, 3)[:f.components.fractionDigits], nil
	}
	return field.show(t), nil
}

// Format joins the Parts. Like V8, it makes narrow spaces plain, because much code parses the result.
func (f *DateTimeFormat) Format(milliseconds float64) (string, error) {
	parts, err := f.Parts(milliseconds)
	return strings.ReplaceAll(Join(parts), "\u202f", " "), err
}

// Resolved gives the options that are in effect.
func (f *DateTimeFormat) Resolved() agent.Fields {
	var r resolved
	c := &f.components
	r.add("locale", f.locale.tag(f.locale.Dates, gregorian, latinDigits))
	r.add("calendar", "gregory")
	r.add("numberingSystem", "latn")
	r.add("timeZone", f.zone.resolvedID())
	if c.hour != "" || c.timeStyle != "" {
		r.add("hourCycle", c.hourCycle)
		r.add("hour12", c.hourCycle == "h11" || c.hourCycle == "h12")
	}
	if c.hasStyle() {
		r.add("dateStyle", c.dateStyle)
		r.add("timeStyle", c.timeStyle)
		return agent.Fields(r)
	}
	for _, name := range []string{"weekday", "era", "year", "month", "day", "dayPeriod", "hour", "minute", "second"} {
		r.add(name, f.width(name))
	}
	if c.fractionDigits > 0 {
		r.add("fractionalSecondDigits", c.fractionDigits)
	}
	r.add("timeZoneName", c.zone)
	return agent.Fields(r)
}

func (f *DateTimeFormat) width(fieldType string) string {
	for _, letter := range f.pattern {
		if field := f.data.field(letter); field.Type == fieldType {
			return field.Width
		}
	}
	return ""
}

package intl

import (
	"time"
	"unicode/utf8"
)

// dateData is a locale's patterns for every combination of options.
type dateData struct {
	// The default hour cycle, and those for when hour12 is true and false.
	HourCycle, HourCycle12, HourCycle24 string

	Dates, AroundTimes, Times, Styles []pattern
	Fields                            []field
}

// A pattern has a letter for each of its fields: "A" for the first of the locale's Fields, and so on.
// It is empty for options that are not supported.
type pattern string

func (d *dateData) field(letter rune) *field { return &d.Fields[letter-'A'] }

// A field is a piece of a pattern.
type field struct {
	Type      string   // that of its Part, or "time" for the place of a time's pattern
	Text      string   // of a literal
	Width     string   // as resolvedOptions gives it
	Names     []string // for each era, month, weekday or hour
	TwoDigits bool
}

// pattern chooses the date's and the time's separately, as ICU does. A time's may have a weekday.
func (d *dateData) pattern(c *components) pattern {
	switch {
	case c.hasStyle():
		return d.Styles[c.styleRow()]
	case !c.hasTime() && c.zone == "":
		return d.Dates[c.dateRow()]
	case !c.hasDay() && c.era == "":
		return d.Times[c.timeRow(c.weekday)]
	}
	date := d.AroundTimes[c.dateRow()]
	for i, letter := range date {
		if d.field(letter).Type == "time" {
			return date[:i] + d.Times[c.timeRow("")] + date[i+utf8.RuneLen(letter):]
		}
	}
	return ""
}

// show gives the text of a field that depends on nothing but the time.
func (f *field) show(t time.Time) string {
	switch f.Type {
	case "era":
		return f.Names[min(max(t.Year(), 0), 1)]
	case "year":
		return f.number(max(t.Year(), 1-t.Year())) // the year 0 is 1 BC
	case "month":
		return f.Names[t.Month()-1]
	case "day":
		return f.number(t.Day())
	case "weekday":
		return f.Names[t.Weekday()]
	case "hour", "dayPeriod":
		return f.Names[t.Hour()]
	case "minute":
		return f.number(t.Minute())
	case "second":
		return f.number(t.Second())
	}
	return f.Text
}

func (f *field) number(value int) string {
	if f.TwoDigits {
		return padded(value%100, 2)
	}
	return padded(value, 1)
}

package intl

import "strings"

// dateData is a locale's patterns in one calendar, for every combination of options.
type dateData struct {
	Dates, Times, WeekdayTimes []pattern
	Joiners                    []pattern // the words around a date and a time
	Styles                     []pattern
	// These are for an hour cycle that is in the locale's tag.
	KeywordStyles, KeywordTimes []pattern
	Fields                      []field
}

// A pattern has a letter for each of its fields: "A" for the first of the locale's Fields, and so on.
// It is empty for options that are not supported.
type pattern string

func (d *dateData) field(letter rune) *field { return &d.Fields[letter-'A'] }

// A field is a piece of a pattern.
type field struct {
	Type      string   // that of its Part, or "date" or "time" for the place of such a pattern
	Text      string   // of a literal
	Width     string   // as resolvedOptions gives it
	Names     []string // for each era, month or weekday, or for each hour and then for noon; nil for a number
	TwoDigits bool
}

// pattern chooses the date's and the time's separately, as ICU does. A time's may have a weekday.
func (d *dateData) pattern(c *components, cycleIsKeyword bool) pattern {
	switch {
	case c.timeStyle != "" && cycleIsKeyword:
		return d.KeywordStyles[c.styleRow()]
	case c.hasStyle():
		return d.Styles[c.styleRow()]
	case !c.hasTime() && c.zone == "":
		return d.Dates[c.dateRow()]
	case !c.hasDate() && c.era == "":
		return d.time(c, cycleIsKeyword)
	case !c.hasDay() && c.era == "" && c.zone == "":
		return d.WeekdayTimes[c.clockRow(c.halfDayRow()).by(c.weekday, textWidths)]
	}
	return d.join(d.Joiners[c.joinerRow()], d.Dates[c.dateRow()], d.time(c, cycleIsKeyword))
}

func (d *dateData) time(c *components, cycleIsKeyword bool) pattern {
	if cycleIsKeyword && c.hour != "" && c.minute != "" {
		return d.KeywordTimes[c.clockRow(c.cycleRow()).by(c.zone, zoneStyles)]
	}
	return d.Times[c.clockRow(c.halfDayRow()).by(c.zone, zoneStyles)]
}

func (d *dateData) join(joiner, date, time pattern) pattern {
	if date == "" || time == "" {
		return ""
	}
	var joined strings.Builder
	joined.Grow(len(joiner) + len(date) + len(time))
	for _, letter := range joiner {
		switch d.field(letter).Type {
		case "date":
			joined.WriteString(string(date))
		case "time":
			joined.WriteString(string(time))
		default:
			joined.WriteRune(letter)
		}
	}
	return pattern(joined.String())
}

func (f *field) number(value int) string {
	if f.TwoDigits {
		return padded(value%100, 2)
	}
	return padded(value, 1)
}

package dates

import (
	"math"
	"time"
)

// Parse is Date.parse. A text that names no zone is in the local one, unless it is an ISO date alone.
//
// The standard defines only the ISO form. Where a text departs from it before the T, V8 keeps the
// numbers that it has read so far and reads the rest loosely. So does Parse.
func Parse(text string, local *time.Location) float64 {
	p := parser{scanner: scanner{rest: text}}
	hasDate := p.readISODate()
	valid := true
	switch {
	case hasDate && p.atEnd():
		p.isISO = true
		p.offset.setHours(0)
	case hasDate && p.skipT():
		p.isISO = true
		valid = p.readISOTime() && p.readISOOffset() && p.atEnd()
	default:
		valid = p.readLoosely()
	}
	if !valid {
		return math.NaN()
	}
	return p.result(local)
}

// A parser collects the parts of a date. What the numbers mean is decided once all are known.
type parser struct {
	scanner
	isISO     bool
	sawNumber bool

	date      [3]int // in the order of the text
	dateCount int
	monthName int // from 1, or 0 if no month is named

	clock      [4]int // hour, minute, second and millisecond
	clockCount int
	isAM, isPM bool

	offset offset
}

// An offset is how far a text says that it is from UTC.
type offset struct {
	given          bool
	negative       bool
	hours, minutes int
	awaitsMinutes  bool
}

func (o *offset) setHours(hours int) {
	*o = offset{given: true, negative: hours < 0, hours: max(hours, -hours)}
}

func (o *offset) isUTC() bool {
	return o.given && !o.awaitsMinutes && o.hours == 0 && o.minutes == 0
}

func (p *parser) addToDate(n int) bool {
	if p.dateCount == len(p.date) {
		return false
	}
	p.date[p.dateCount] = n
	p.dateCount++
	p.sawNumber = true
	return true
}

func (p *parser) addToClock(n int) bool {
	if p.clockCount == len(p.clock) {
		return false
	}
	p.clock[p.clockCount] = n
	p.clockCount++
	return true
}

// skipT moves past a T that is not the start of a word, such as Thursday.
func (p *parser) skipT() bool {
	if !p.at('T') && !p.at('t') || startsWord(p.rest[1:]) {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

// readISODate reads 2024, 2024-02 or 2024-02-29, as far as the text has that form.
func (p *parser) readISODate() bool {
	if !p.readISOYear() {
		return false
	}
	for _, highest := range [...]int{12, 31} {
		if !p.skip('-') {
			break
		}
		n, ok := p.digits(2, 1, highest)
		if !ok {
			return false
		}
		p.addToDate(n)
	}
	return true
}

func (p *parser) readISOYear() bool {
	negative := p.skip('-')
	if !negative && !p.skip('+') {
		year, ok := p.digits(4, 0, 9999)
		return ok && p.addToDate(year)
	}
	year, ok := p.digits(6, 0, 999_999)
	if !ok || negative && year == 0 {
		return false
	}
	if negative {
		year = -year
	}
	return p.addToDate(year)
}

// readISOTime reads 10:00, 10:00:00 or 10:00:00.000, with any number of digits in the fraction.
func (p *parser) readISOTime() bool {
	if !p.readISOClockField(24) || !p.skip(':') || !p.readISOClockField(59) {
		return false
	}
	if !p.skip(':') {
		return true
	}
	if !p.readISOClockField(59) {
		return false
	}
	if !p.skip('.') {
		return true
	}
	fraction, length := firstNumber(p.rest)
	if length == 0 || p.clock[0] == 24 && fraction > 0 {
		return false
	}
	p.rest = p.rest[length:]
	return p.addToClock(milliseconds(fraction, length))
}

func (p *parser) readISOClockField(highest int) bool {
	n, ok := p.digits(2, 0, highest)
	return ok && p.addToClock(n)
}

// readISOOffset reads Z, +01:00, +0100 or nothing.
func (p *parser) readISOOffset() bool {
	if p.skip('Z') || p.skip('z') {
		p.offset.setHours(0)
		return true
	}
	negative := p.skip('-')
	if !negative && !p.skip('+') {
		return true
	}
	p.offset = offset{given: true, negative: negative}
	if both, ok := p.digits(4, 0, 2359); ok {
		p.offset.hours = both / 100
		p.offset.minutes = both % 100
		return p.offset.minutes <= 59
	}
	var ok bool
	p.offset.hours, ok = p.digits(2, 0, 23)
	if !ok || !p.skip(':') {
		return false
	}
	p.offset.minutes, ok = p.digits(2, 0, 59)
	return ok
}

func (p *parser) result(local *time.Location) float64 {
	var fields Fields
	if !p.fillDate(&fields) || !p.fillClock(&fields) {
		return math.NaN()
	}
	if !p.offset.given {
		return fields.In(local)
	}
	ahead := float64(p.offset.hours)*msPerHour + float64(p.offset.minutes)*msPerMinute
	if ahead > math.MaxInt32*msPerSecond {
		return math.NaN()
	}
	if p.offset.negative {
		ahead = -ahead
	}
	return clip(fields.asUTC() - ahead)
}

func (p *parser) fillDate(fields *Fields) bool {
	if p.dateCount == 0 {
		return false
	}
	year, month, day := p.yearMonthDay()
	if !p.isISO && 0 <= year && year < 50 {
		year += 2000
	} else if !p.isISO && 50 <= year && year < 100 {
		year += 1900
	}
	fields[Year] = float64(year)
	fields[Month] = float64(month - 1)
	fields[Day] = float64(day)
	return 1 <= month && month <= 12 && isDay(day)
}

// yearMonthDay puts the date's numbers in order. A missing one is 1, which is why "3/4" is in 2001.
func (p *parser) yearMonthDay() (year, month, day int) {
	n := [3]int{1, 1, 1}
	copy(n[:], p.date[:p.dateCount])
	yearIsFirst := p.isISO || !isDay(n[0])
	switch {
	case p.monthName != 0 && yearIsFirst:
		return n[0], p.monthName, n[1]
	case p.monthName != 0:
		return n[1], p.monthName, n[0]
	case yearIsFirst:
		return n[0], n[1], n[2]
	}
	return n[2], n[0], n[1]
}

// isDay does not look at the month, so the 31st of April is the 1st of May.
func isDay(n int) bool { return 1 <= n && n <= 31 }

func (p *parser) fillClock(fields *Fields) bool {
	clock := p.clock
	if p.isAM || p.isPM {
		if clock[0] > 12 {
			return false
		}
		clock[0] %= 12
	}
	if p.isPM {
		clock[0] += 12
	}
	for i, n := range clock {
		fields[Hour+i] = float64(n)
	}
	if clock[0] == 24 {
		return clock == [4]int{24, 0, 0, 0}
	}
	return clock[0] <= 23 && clock[1] <= 59 && clock[2] <= 59 && clock[3] <= 999
}

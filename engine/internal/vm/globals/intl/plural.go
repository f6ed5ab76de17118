package intl

import (
	"math"
	"strconv"
	"strings"
)

// These are CLDR's plural categories, as far as the locales here use them.
const (
	one   = "one"
	two   = "two"
	few   = "few"
	many  = "many"
	other = "other"
)

// operands are what plural rules ask about a number as it is shown, without its sign.
type operands struct {
	value, whole float64
	hasFraction  bool // even if it is only zeros
}

// A pluralRule gives a number's category. Those of x/text will not do: they are from CLDR 32, which
// has no "many" for the millions of the Romance languages.
type pluralRule func(operands) string

// category takes a number that the precision has rounded.
func (rule pluralRule) category(d Decimal, p *precision) string {
	if d.nan || d.infinite {
		return other
	}
	const wholeDigits = 18 // ICU drops any before these
	whole, fraction := p.pad(d)
	n := operands{hasFraction: fraction != ""}
	n.value, _ = strconv.ParseFloat(whole+"."+fraction, 64) // infinite if it is too large
	n.whole, _ = strconv.ParseFloat(whole[max(len(whole)-wholeDigits, 0):], 64)
	return rule(n)
}

// pluralTag names the locale whose plural rules this one follows.
func (l locale) pluralTag() string {
	if l.File == "pt-PT" {
		return l.File
	}
	language, _, _ := strings.Cut(l.File, "-")
	return language
}

// cardinals gives the rule for amounts, and its categories in the order of Node.js.
func (l locale) cardinals() (pluralRule, []string) {
	switch l.pluralTag() {
	case "de", "en", "nl", "sv":
		return func(n operands) string { return oneIf(n.isPlainOne()) }, []string{one, other}
	case "es":
		return romance(func(n operands) bool { return n.value == 1 })
	case "fr", "pt":
		return romance(func(n operands) bool { return n.whole <= 1 })
	case "it", "pt-PT":
		return romance(operands.isPlainOne)
	case "pl":
		return polishCardinal, []string{few, many, one, other}
	}
	return invariable, []string{other}
}

// ordinals is cardinals for ranks.
func (l locale) ordinals() (pluralRule, []string) {
	switch l.pluralTag() {
	case "en":
		return englishOrdinal, []string{few, one, two, other}
	case "fr":
		return func(n operands) string { return oneIf(n.value == 1) }, []string{one, other}
	case "it":
		return italianOrdinal, []string{many, other}
	case "sv":
		return func(n operands) string { return oneIf(endsIn(n.value, 1, 2)) }, []string{one, other}
	}
	return invariable, []string{other}
}

func (n operands) isPlainOne() bool { return n.whole == 1 && !n.hasFraction }

// endsIn tells whether a number is whole, is not in the teens of its hundred, and has a last digit in a range.
func endsIn(number, least, most float64) bool {
	digit := math.Mod(number, 10)
	return number == math.Trunc(number) && least <= digit && digit <= most && math.Mod(number, 100) != 10+digit
}

func oneIf(singular bool) string {
	if singular {
		return one
	}
	return other
}

func invariable(operands) string { return other }

func romance(singular func(operands) bool) (pluralRule, []string) {
	return func(n operands) string {
		if n.whole != 0 && math.Mod(n.whole, 1e6) == 0 && !n.hasFraction {
			return many
		}
		return oneIf(singular(n))
	}, []string{many, one, other}
}

func polishCardinal(n operands) string {
	switch {
	case n.hasFraction:
		return other
	case n.whole == 1:
		return one
	case endsIn(n.whole, 2, 4):
		return few
	}
	return many
}

func englishOrdinal(n operands) string {
	switch {
	case endsIn(n.value, 2, 2):
		return two
	case endsIn(n.value, 3, 3):
		return few
	}
	return oneIf(endsIn(n.value, 1, 1))
}

func italianOrdinal(n operands) string {
	switch n.value {
	case 8, 11, 80, 800:
		return many
	}
	return other
}

package intl

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/loc-host/loc-host/engine/agent"
)

// A NumberFormat is JavaScript's Intl.NumberFormat.
type NumberFormat struct {
	locale      locale
	style       string
	currency    currency
	unit        unit
	precision   precision
	grouping    string // "" for none
	signDisplay string

	data   *numberData
	layout *layout
	symbol string
}

type currency struct{ code, display, sign string }

type unit struct{ name, display string }

// NewNumberFormat checks the options, and chooses a layout.
func NewNumberFormat(locales []string, options Options) (*NumberFormat, error) {
	r := reader{Options: options}
	f := &NumberFormat{locale: r.locale(locales)}
	r.choice("numberingSystem", "latn")
	f.style = r.choiceOrFirst("style", "decimal", "percent", "currency", "unit")
	f.currency = r.currency(f.style)
	f.unit = r.unit(f.style)
	r.choice("notation", "standard")
	r.choice("compactDisplay", "short", "long") // it has no effect with that notation
	f.grouping = r.grouping()
	f.signDisplay = r.choiceOrFirst("signDisplay", "auto", "never", "always", "exceptZero", "negative")
	if f.signDisplay == "never" {
		f.currency.sign = "standard" // ICU has no accounting without signs
	}
	f.precision = r.precision(f.chooseLayout())
	return f, r.err
}

func (r *reader) currency(style string) currency {
	code, ok := r.String("currency")
	if !ok && style == "currency" {
		r.fail(TypeError(`the style "currency" needs the option currency`))
	}
	if ok && (len(code) != 3 || strings.Trim(lowerASCII(code), "abcdefghijklmnopqrstuvwxyz") != "") {
		r.fail(fmt.Errorf("the option currency: %.60q is not a code of three letters", code))
	}
	return currency{
		code:    strings.ToUpper(code),
		display: r.choiceOrFirst("currencyDisplay", "symbol", "narrowSymbol", "code"),
		sign:    r.choiceOrFirst("currencySign", "standard", "accounting"),
	}
}

func (r *reader) unit(style string) unit {
	name := r.choice("unit", "year", "month", "week", "day", "hour", "minute", "second", "millisecond")
	if name == "" && style == "unit" {
		r.fail(TypeError(`the style "unit" needs the option unit`))
	}
	return unit{name, r.choiceOrFirst("unitDisplay", "short", "long", "narrow")}
}

func (r *reader) grouping() string {
	const name = "useGrouping"
	if on, ok := r.Bool(name); !ok {
		return "auto"
	} else if !on {
		return ""
	}
	if r.IsTrue(name) {
		return "always"
	}
	if grouping := r.choice(name, "auto", "always", "min2", "true", "false"); grouping == "always" || grouping == "min2" {
		return grouping
	}
	return "auto"
}

// chooseLayout also gives the style's default numbers of fraction digits.
func (f *NumberFormat) chooseLayout() (least, most int) {
	f.data = load[numberData](f.locale.File + ".numbers")
	switch f.style {
	case "decimal", "unit":
		f.layout = &f.data.Layouts[f.data.Decimal]
		return 0, 3
	case "percent":
		f.layout = &f.data.Layouts[f.data.Percent]
		return 0, 0
	}
	notation, ok := f.data.Currencies[f.currency.display][f.currency.code]
	if !ok {
		notation = f.data.OtherCurrency
	}
	f.symbol = cmp.Or(notation.Symbol, f.currency.code)
	f.layout = &f.data.Layouts[notation.Standard]
	if f.currency.sign == "accounting" {
		f.layout = &f.data.Layouts[notation.Accounting]
	}
	if digits, ok := load[index]("index").CurrencyDigits[f.currency.code]; ok {
		return digits, digits
	}
	return 2, 2
}

// Parts formats a number.
func (f *NumberFormat) Parts(d Decimal) []Part {
	switch f.style {
	case "unit":
		return f.inPhrase(f.locale.phrases().Amounts[f.unit.display][f.unit.name], d)
	case "percent":
		d = d.shift(2)
	}
	return f.layOut(f.precision.round(d))
}

// inPhrase formats a number among words that agree with it.
func (f *NumberFormat) inPhrase(words phrase, d Decimal) []Part {
	d = f.precision.round(d)
	rule, _ := f.locale.cardinals()
	return words.around(f.layOut(d), rule.category(d, &f.precision))
}

// layOut takes a rounded number.
func (f *NumberFormat) layOut(d Decimal) []Part {
	parts := make([]Part, 0, 8)
	for _, part := range f.layout.template(d, f.signDisplay) {
		switch part.Type {
		case "number":
			parts = f.appendNumber(parts, d)
		case "currency":
			parts = append(parts, Part{part.Type, f.symbol})
		default:
			parts = append(parts, part)
		}
	}
	return parts
}

func (f *NumberFormat) appendNumber(parts []Part, d Decimal) []Part {
	switch {
	case d.nan:
		return append(parts, Part{"nan", f.data.NaN})
	case d.infinite:
		return append(parts, Part{"infinity", f.data.Infinity})
	}
	whole, fraction := f.precision.pad(d)
	parts = f.layout.appendWhole(parts, whole, f.grouping)
	if fraction == "" {
		return parts
	}
	return append(parts, Part{"decimal", f.layout.Decimal}, Part{"fraction", fraction})
}

// Resolved gives the options that are in effect.
func (f *NumberFormat) Resolved() agent.Fields {
	var r resolved
	r.add("locale", f.locale.tag(f.locale.Numbers, latinDigits))
	r.add("numberingSystem", "latn")
	r.add("style", f.style)
	if f.style == "currency" {
		r.add("currency", f.currency.code)
		r.add("currencyDisplay", f.currency.display)
		r.add("currencySign", f.currency.sign)
	}
	if f.style == "unit" {
		r.add("unit", f.unit.name)
		r.add("unitDisplay", f.unit.display)
	}
	f.precision.addDigits(&r)
	if f.grouping == "" {
		r.add("useGrouping", false)
	} else {
		r.add("useGrouping", f.grouping)
	}
	r.add("notation", "standard")
	r.add("signDisplay", f.signDisplay)
	r.add("roundingMode", f.precision.mode)
	r.add("roundingIncrement", 1)
	if f.style == "unit" && f.unit.name == "week" {
		r.add("trailingZeroDisplay", "auto") // Node.js 20 obeys the option with this unit, but reports the default
	} else {
		r.add("trailingZeroDisplay", f.precision.trailingZero)
	}
	r.add("roundingPriority", "auto")
	return agent.Fields(r)
}

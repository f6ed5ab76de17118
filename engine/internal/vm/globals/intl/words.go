package intl

import (
	"cmp"
	"fmt"
)

// currencyNames is how a locale writes amounts of money in words.
type currencyNames struct {
	Phrase phrase
	Names  map[string]byCategory[string] // by code
}

// chooseWords finds the name of the unit or currency, if the format shows one.
func (f *NumberFormat) chooseWords(r *reader) {
	switch {
	case f.style == "unit" && f.unit.name == "percent" && f.unit.display != "long":
		f.layout = &f.data.Layouts[f.data.Percent]
		return
	case f.style == "unit":
		f.words = (*load[byWidth[phrase]](phrasePack, f.locale.name, "amounts"))[f.unit.display][f.unit.name]
		if f.words == nil {
			r.fail(fmt.Errorf("the option unit: %q is not supported", f.unit.name))
		}
	case f.style == "currency" && f.currency.display == "name":
		names := load[currencyNames](phrasePack, f.locale.name, "currencies")
		if names.Names["EUR"].of(other) == "€" { // ICU garbles the names in some English locales of Europe
			r.fail(fmt.Errorf(`the option currencyDisplay: "name" is not supported in the locale %q`, f.locale.name))
		}
		f.words = names.Phrase
		f.currencyName = names.Names[f.currency.code]
		// The number is laid out as a plain one, but with the separators of money.
		money := &f.data.Layouts[f.currencyNotation().Standard]
		plain := f.data.Layouts[f.data.Decimal]
		plain.Decimal = money.Decimal
		plain.Group = money.Group
		f.layout = &plain
	default:
		return
	}
	f.rule = f.locale.pluralRule("cardinal")
}

// inPhrase formats a number among words that agree with it.
func (f *NumberFormat) inPhrase(words phrase, d Decimal) []Part {
	d = f.precision.round(d)
	category := f.rule.category(d, &f.precision)
	return words.of(category).fill(f.layOut(d), cmp.Or(f.currencyName.of(category), f.currency.code))
}

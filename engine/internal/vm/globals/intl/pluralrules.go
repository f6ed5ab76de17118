package intl

import "github.com/loc-host/loc-host/engine/agent"

// PluralRules is JavaScript's Intl.PluralRules.
type PluralRules struct {
	locale     locale
	kind       string
	precision  precision
	rule       pluralRule
	categories []string
}

// NewPluralRules checks the options, and chooses a rule.
func NewPluralRules(locales []string, options Options) (*PluralRules, error) {
	r := reader{Options: options}
	p := &PluralRules{locale: r.locale(locales), kind: r.choiceOrFirst("type", "cardinal", "ordinal")}
	// Node.js 20 ignores these, and later versions do not.
	r.choice("notation", "standard")
	r.choice("roundingMode", "halfExpand")
	r.choice("trailingZeroDisplay", "auto")
	p.precision = r.precision(0, 3)
	if p.kind == "ordinal" {
		p.rule, p.categories = p.locale.ordinals()
	} else {
		p.rule, p.categories = p.locale.cardinals()
	}
	return p, r.err
}

// Select gives a number's plural category.
func (p *PluralRules) Select(number float64) string {
	return p.rule.category(p.precision.round(FromFloat(number)), &p.precision)
}

// Resolved gives the options that are in effect.
func (p *PluralRules) Resolved() agent.Fields {
	var r resolved
	r.add("locale", p.locale.pluralTag())
	r.add("type", p.kind)
	p.precision.addDigits(&r)
	r.add("pluralCategories", p.categories)
	return agent.Fields(r)
}

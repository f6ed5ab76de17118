package intl

import "fmt"

// precision is the options that say which digits of a number are shown.
type precision struct {
	minInteger int
	// least and most count significant digits, or else those of the fraction.
	significant  bool
	least, most  int
	mode         string
	trailingZero string
}

// precision takes the style's default numbers of fraction digits.
func (r *reader) precision(least, most int) precision {
	p := precision{
		minInteger:   orDefault(r.integer("minimumIntegerDigits", 1, 21), 1),
		mode:         r.choiceOrFirst("roundingMode", roundingModes...),
		trailingZero: r.choiceOrFirst("trailingZeroDisplay", "auto", "stripIfInteger"),
		least:        r.integer("minimumSignificantDigits", 1, 21),
		most:         r.integer("maximumSignificantDigits", 1, 21),
	}
	r.choice("roundingPriority", "auto")
	r.integer("roundingIncrement", 1, 1)
	if p.significant = p.least != unset || p.most != unset; p.significant {
		p.least, p.most = orDefault(p.least, 1), orDefault(p.most, 21)
	} else {
		p.least, p.most = r.integer("minimumFractionDigits", 0, 20), r.integer("maximumFractionDigits", 0, 20)
		p.least = orDefault(p.least, min(least, orDefault(p.most, least)))
		p.most = orDefault(p.most, max(most, p.least))
	}
	if p.least > p.most {
		r.fail(fmt.Errorf("the option maximum%s is less than minimum%[1]s", p.unit()))
	}
	return p
}

func (p *precision) unit() string {
	if p.significant {
		return "SignificantDigits"
	}
	return "FractionDigits"
}

func (p *precision) addDigits(r *resolved) {
	r.add("minimumIntegerDigits", p.minInteger)
	r.add("minimum"+p.unit(), p.least)
	r.add("maximum"+p.unit(), p.most)
}

func (p *precision) round(d Decimal) Decimal {
	if p.significant {
		return d.round(p.most, p.mode)
	}
	return d.round(d.point+p.most, p.mode)
}

// pad gives the digits of a rounded number before and after the point.
func (p *precision) pad(d Decimal) (whole, fraction string) {
	whole, fraction = d.split()
	places := p.least
	if p.significant {
		places -= d.point
	}
	if fraction == "" && p.trailingZero == "stripIfInteger" {
		places = 0
	}
	return zeros(p.minInteger-len(whole)) + whole, fraction + zeros(places-len(fraction))
}

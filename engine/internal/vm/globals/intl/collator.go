package intl

import (
	"errors"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/loc-host/loc-host/engine/agent"
)

// A Collator is JavaScript's Intl.Collator.
type Collator struct {
	locale      string
	sensitivity string
	numeric     bool
	*collation
}

// NewCollator checks the options.
func NewCollator(locales []string, options Options) (*Collator, error) {
	r := reader{Options: options}
	locale := r.locale(locales)
	c := &Collator{locale: locale.Collation}
	r.choice("usage", "sort")
	r.refuse("collation")
	c.numeric, _ = r.Bool("numeric")
	r.choice("caseFirst", "false")
	c.sensitivity = r.choiceOrFirst("sensitivity", "variant", "base", "accent", "case")
	if ignore, _ := r.Bool("ignorePunctuation"); ignore {
		r.fail(errors.New("the option ignorePunctuation is not supported"))
	}
	if r.err != nil {
		return nil, r.err
	}
	c.collation = collationOf(locale.File)
	return c, nil
}

// Compare gives -1, 0 or 1.
func (c *Collator) Compare(a, b string) (int, error) {
	a, b = norm.NFC.String(a), norm.NFC.String(b)
	if c.numeric {
		a, b = sortableNumbers(a), sortableNumbers(b)
	}
	if a == b {
		return 0, nil
	}
	if order, err := c.alphabet.compare(a, b); order != 0 || err != nil {
		return order, err
	}
	return c.breakTie(a, b, c.sensitivity), nil
}

// sortableNumbers puts the length before each run of digits, so that runs sort by their value.
func sortableNumbers(text string) string {
	var out strings.Builder
	out.Grow(len(text) + 8)
	for {
		start := strings.IndexFunc(text, unicode.IsDigit)
		if start < 0 {
			out.WriteString(text)
			return out.String()
		}
		rest := strings.TrimLeftFunc(text[start:], unicode.IsDigit)
		digits := strings.TrimLeft(strings.Map(asciiDigit, text[start:len(text)-len(rest)]), "0")
		out.WriteString(text[:start])
		out.WriteString(padded(len(digits), 3))
		out.WriteString(digits)
		text = rest
	}
}

// asciiDigit relies on each script's digits being in a row, from zero.
func asciiDigit(digit rune) rune {
	if digit <= '9' {
		return digit
	}
	zero := digit
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (digit-zero)%10
}

// Resolved gives the options that are in effect.
func (c *Collator) Resolved() agent.Fields {
	return agent.Fields{
		{Key: "locale", Value: c.locale},
		{Key: "usage", Value: "sort"},
		{Key: "sensitivity", Value: c.sensitivity},
		{Key: "ignorePunctuation", Value: false},
		{Key: "collation", Value: "default"},
		{Key: "numeric", Value: c.numeric},
		{Key: "caseFirst", Value: "false"},
	}
}

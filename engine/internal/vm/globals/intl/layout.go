package intl

// numberData is how a locale writes numbers.
type numberData struct {
	NaN, Infinity    Part
	Decimal, Percent int                            // indexes of Layouts
	Currencies       map[string]map[string]notation // by currencyDisplay and code
	OtherCurrency    notation
	Layouts          []layout
	CompactDecimal   map[string]int // by compactDisplay, indexes of compactData.Steps
	// Special lists the numbering systems that have signs or patterns of their own.
	Special []string
}

// A notation is how a locale writes one currency.
type notation struct {
	Symbol               string // "" if it is the code
	Standard, Accounting int    // indexes of Layouts
	Compact              int    // an index of compactData.Steps
}

type templates struct{ Unsigned, Negative, Positive template }

type layout struct {
	Finite, NonFinite templates // only digits are spaced from a currency's letters

	Decimal, Group          string
	FirstGroup, LaterGroups int // the sizes of the group before the point, and of those to its left
	LeastGrouped            int // how many digits a number must have to be grouped by default; 0 if none is
}

func (t *templates) choose(d Decimal, signDisplay string) template {
	noSignOnZero := signDisplay == "exceptZero" || signDisplay == "negative"
	switch {
	case signDisplay == "never", noSignOnZero && (d.isZero() || d.nan):
		return t.Unsigned
	case d.negative:
		return t.Negative
	case signDisplay == "always", signDisplay == "exceptZero":
		return t.Positive
	}
	return t.Unsigned
}

func (l *layout) isGrouped(digits int, grouping string) bool {
	switch {
	case l.LeastGrouped == 0 || grouping == "":
		return false
	case grouping == "auto":
		return digits >= l.LeastGrouped
	case grouping == "min2":
		return digits >= max(l.FirstGroup+2, l.LeastGrouped)
	}
	return true
}

func (l *layout) appendWhole(parts []Part, digits, grouping string, n *numbering) []Part {
	if l.isGrouped(len(digits), grouping) {
		for len(digits) > l.FirstGroup {
			size := (len(digits)-l.FirstGroup-1)%l.LaterGroups + 1
			parts = append(parts, Part{"integer", n.write(digits[:size])}, Part{"group", l.Group})
			digits = digits[size:]
		}
	}
	return append(parts, Part{"integer", n.write(digits)})
}

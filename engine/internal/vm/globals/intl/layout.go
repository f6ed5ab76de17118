package intl

// numberData is how a locale writes numbers.
type numberData struct {
	NaN, Infinity    string
	Decimal, Percent int                            // indexes of Layouts
	Currencies       map[string]map[string]notation // by currencyDisplay and code
	OtherCurrency    notation
	Layouts          []layout
}

// A notation is how a locale writes one currency.
type notation struct {
	Symbol               string // "" if it is the code
	Standard, Accounting int    // indexes of Layouts
}

// templates have a part of type "number" where the digits go.
type templates struct{ Unsigned, Negative, Positive []Part }

type layout struct {
	Finite, NonFinite templates // only digits are spaced from a currency's letters

	Decimal, Group  string
	LaterGroups     int  // the size of groups to the left of the first three digits
	GroupsThousands bool // whether a number of four digits is grouped by default
}

func (l *layout) template(d Decimal, signDisplay string) []Part {
	t := &l.Finite
	if d.nan || d.infinite {
		t = &l.NonFinite
	}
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

func (l *layout) appendWhole(parts []Part, digits, grouping string) []Part {
	const firstGroup = 3
	groupsThousands := grouping == "always" || grouping == "auto" && l.GroupsThousands
	if grouping != "" && (len(digits) > firstGroup+1 || groupsThousands) {
		for len(digits) > firstGroup {
			size := (len(digits)-firstGroup-1)%l.LaterGroups + 1
			parts = append(parts, Part{"integer", digits[:size]}, Part{"group", l.Group})
			digits = digits[size:]
		}
	}
	return append(parts, Part{"integer", digits})
}

package intl

import "strings"

// A template is the parts around a number. One of type "number" is where the digits go. A few have
// none, as the Arabic for "two days" is one word.
type template []Part

// partTypes gives the type for the letter that starts each part in the data.
var partTypes = map[byte]string{
	'n': "number",
	'l': literal,
	'u': "unit",
	'c': "currency",
	'k': "compact",
	'-': "minusSign",
	'+': "plusSign",
	'%': "percentSign",
}

// UnmarshalText reads what generate/template.mjs writes.
func (t *template) UnmarshalText(text []byte) error {
	for part := range strings.SplitSeq(string(text), "|") {
		*t = append(*t, Part{partTypes[part[0]], part[1:]})
	}
	return nil
}

// fill puts a number and the name of a currency in their places.
func (t template) fill(number []Part, currency string) []Part {
	parts := make([]Part, 0, len(t)+len(number))
	for _, part := range t {
		switch part.Type {
		case "number":
			for _, inner := range number {
				parts = appendPart(parts, inner)
			}
		case "currency":
			parts = append(parts, Part{part.Type, currency})
		default:
			parts = appendPart(parts, part)
		}
	}
	return parts
}

// appendPart joins a literal to one that comes before it.
func appendPart(parts []Part, part Part) []Part {
	last := len(parts) - 1
	if part.Type == literal && last >= 0 && parts[last].Type == literal {
		parts[last].Value += part.Value
		return parts
	}
	return append(parts, part)
}

// byCategory holds something for each plural category. One that is missing is as "other" is.
type byCategory[T any] map[string]T

func (b byCategory[T]) of(category string) T {
	if value, ok := b[category]; ok {
		return value
	}
	return b[other]
}

// A phrase is the words around a number.
type phrase = byCategory[template]

// byWidth holds something for "long", "short" and "narrow", and then by a unit or a type of list.
type byWidth[T any] map[string]map[string]T

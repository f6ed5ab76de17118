package intl

import (
	"strings"

	"github.com/loc-host/loc-host/engine/agent"
)

// A ListFormat is JavaScript's Intl.ListFormat.
type ListFormat struct {
	locale      locale
	kind, style string
	separators  separators
}

// separators go between the two items of a pair, or between those of a longer list.
type separators struct{ Pair, Start, Middle, End string }

// NewListFormat checks the options, and chooses the separators.
func NewListFormat(locales []string, options Options) (*ListFormat, error) {
	r := reader{Options: options}
	f := &ListFormat{
		locale: r.locale(locales),
		kind:   r.choiceOrFirst("type", "conjunction", "disjunction", "unit"),
		style:  r.choiceOrFirst("style", "long", "short", "narrow"),
	}
	f.separators = f.locale.phrases().Lists[f.style][f.kind]
	return f, r.err
}

// Separator gives what goes before the item at an index of a list.
func (f *ListFormat) Separator(item string, index, length int) string {
	switch {
	case index == 0:
		return ""
	case length == 2:
		return f.beforeLast(f.separators.Pair, item)
	case index == 1:
		return f.separators.Start
	case index < length-1:
		return f.separators.Middle
	}
	return f.beforeLast(f.separators.End, item)
}

// beforeLast changes a Spanish conjunction before a word that starts with its sound.
func (f *ListFormat) beforeLast(separator, item string) string {
	if f.locale.pluralTag() != "es" {
		return separator
	}
	start := lowerASCII(item[:min(len(item), 3)])
	sound := strings.TrimPrefix(start, "h")
	switch {
	case separator == " y " && strings.HasPrefix(sound, "i") && start != "hia" && start != "hie":
		return " e "
	case separator == " o " && (strings.HasPrefix(sound, "o") || strings.HasPrefix(start, "8") || start == "11" || start == "11 "):
		return " u "
	}
	return separator
}

// Resolved gives the options that are in effect.
func (f *ListFormat) Resolved() agent.Fields {
	var r resolved
	r.add("locale", f.locale.Numbers)
	r.add("type", f.kind)
	r.add("style", f.style)
	return agent.Fields(r)
}

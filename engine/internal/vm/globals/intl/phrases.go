package intl

import "slices"

// phraseData is a locale's words. Each table is by width, and then by unit or type of list.
type phraseData struct {
	Amounts       map[string]map[string]phrase
	RelativeTimes map[string]map[string]relativeTime
	Lists         map[string]map[string]separators
}

func (l locale) phrases() *phraseData { return load[phraseData](l.File + ".phrases") }

// A phrase is the words around a number, by plural category. One that is missing is as "other" is.
type phrase map[string]struct{ Before, After []Part }

func (p phrase) around(number []Part, category string) []Part {
	form, ok := p[category]
	if !ok {
		form = p[other]
	}
	return slices.Concat(form.Before, number, form.After)
}

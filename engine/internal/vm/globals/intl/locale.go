package intl

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// defaultLocale is fixed, so that a process gives the same answers on every machine.
const defaultLocale = "en-US"

type locale struct {
	// File starts the names of the locale's data files.
	File string
	// These are the tags that each kind of formatter resolves the locale to.
	Dates, Numbers, Collation string

	// Week is what Intl.Locale gives as weekInfo.
	Week json.RawMessage

	keywords []string // of the tag's Unicode extension, such as "nu-latn"
}

// locale gives the first of the requested locales. It never falls back on a later one, as ICU
// would have used the first.
func (r *reader) locale(requested []string) locale {
	r.choice("localeMatcher", "lookup", "best fit")
	return r.find(requested)
}

func (r *reader) find(requested []string) locale {
	locales := load[index]("index").Locales
	if len(requested) == 0 {
		return locales[defaultLocale]
	}
	if found, ok := locales[requested[0]]; ok && len(requested) == 1 {
		return found
	}
	tags, err := CanonicalLocales(requested)
	if err != nil {
		r.fail(err)
		return locales[defaultLocale]
	}
	found, ok := findLocale(tags[0])
	if !ok {
		r.fail(fmt.Errorf("the locale %q is not supported (use %s)", tags[0], strings.Join(slices.Sorted(maps.Keys(locales)), ", ")))
		return locales[defaultLocale]
	}
	return found
}

// findLocale accepts only those keywords that ask for what every locale here does anyway.
func findLocale(tag string) (locale, bool) {
	base, extension, _ := strings.Cut(tag, "-u-")
	found, ok := load[index]("index").Locales[base]
	found.keywords = splitKeywords(extension)
	return found, ok && !slices.ContainsFunc(found.keywords, func(keyword string) bool {
		return keyword != gregorian && keyword != latinDigits
	})
}

const (
	gregorian   = "ca-gregory"
	latinDigits = "nu-latn"
)

// tag adds to a resolved tag those of the locale's keywords that are relevant to a formatter.
func (l locale) tag(base string, relevant ...string) string {
	return withKeywords(base, slices.DeleteFunc(relevant, func(keyword string) bool { return !slices.Contains(l.keywords, keyword) }))
}

// Week gives the day on which a locale's week starts, its weekend, and the least days of a year's first week.
func Week(tag string) (json.RawMessage, error) {
	var r reader
	found := r.find([]string{tag})
	return found.Week, r.err
}

// SupportedLocales gives those of the requested locales that this package implements.
func SupportedLocales(requested []string, options Options) ([]string, error) {
	r := reader{Options: options}
	tags, err := CanonicalLocales(requested)
	r.fail(err)
	r.choice("localeMatcher", "lookup", "best fit")
	return slices.DeleteFunc(tags, func(tag string) bool {
		_, ok := findLocale(tag)
		return !ok
	}), r.err
}

package intl

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// tagSyntax matches a language, script, region and Unicode extension. x/text's parser will not do:
// it accepts "en_US", rejects unregistered subtags, and has other aliases than ICU.
var tagSyntax = sync.OnceValue(func() *regexp.Regexp {
	const keyword = `-(?:ca-(?:gregory|iso8601|buddhist|japanese|roc)|nu-[a-z]{4}|hc-h\d\d|kn(?:-true|-false)?)`
	return regexp.MustCompile(`^([a-z]{2,3})(-[a-z]{4})?(-[a-z]{2}|-\d{3})?(?:-u((?:` + keyword + `){1,4}))?$`)
})

// deprecated lists what ICU replaces in a tag.
type deprecated struct {
	Languages []string
	Subtags   []string // scripts and regions
}

// CanonicalLocales gives language tags in their standard spelling, without duplicates.
func CanonicalLocales(requested []string) ([]string, error) {
	tags := []string{}
	for _, text := range requested {
		tag, err := canonicalTag(text)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	return tags, nil
}

func canonicalTag(text string) (string, error) {
	match := tagSyntax().FindStringSubmatch(lowerASCII(text))
	if match == nil {
		return "", fmt.Errorf("the locale %.60q is not valid, or has a variant or extension that is not supported", text)
	}
	language, script, region := match[1], match[2], match[3]
	old := load[deprecated]("deprecated")
	isOld := func(subtag string) bool { return slices.Contains(old.Subtags, strings.TrimPrefix(subtag, "-")) }
	if slices.Contains(old.Languages, language) || isOld(script) || isOld(region) {
		return "", fmt.Errorf("the locale %q is not supported: it has a deprecated subtag", text)
	}
	if script != "" {
		script = strings.ToUpper(script[:2]) + script[2:]
	}
	return withKeywords(language+script+strings.ToUpper(region), splitKeywords(strings.TrimPrefix(match[4], "-"))), nil
}

// splitKeywords gives the keywords of a Unicode extension in order, the first for each key.
func splitKeywords(extension string) (keywords []string) {
	for subtag := range strings.SplitSeq(extension, "-") {
		if len(subtag) == 2 {
			keywords = append(keywords, subtag)
		} else if subtag != "" && subtag != "true" {
			keywords[len(keywords)-1] += "-" + subtag
		}
	}
	slices.SortStableFunc(keywords, func(a, b string) int { return strings.Compare(a[:2], b[:2]) })
	return slices.CompactFunc(keywords, func(a, b string) bool { return a[:2] == b[:2] })
}

func withKeywords(base string, keywords []string) string {
	if len(keywords) == 0 {
		return base
	}
	return base + "-u-" + strings.Join(keywords, "-")
}

func lowerASCII(text string) string {
	return strings.Map(func(char rune) rune {
		if 'A' <= char && char <= 'Z' {
			return char - 'A' + 'a'
		}
		return char
	}, text)
}

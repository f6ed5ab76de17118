package intl

import (
	"fmt"
	"strings"

	"golang.org/x/text/language"
)

// CasingLanguage gives the language of the first requested locale if it has its own rules for upper
// and lower case. Every other locale, also one that cannot format, uses Unicode's default rules.
func CasingLanguage(requested []string) (tag language.Tag, special bool, err error) {
	tags, err := CanonicalLocales(requested)
	if len(tags) == 0 {
		return language.Und, false, err
	}
	switch name, _, _ := strings.Cut(tags[0], "-"); name {
	case "az", "el", "tr":
		return language.Make(name), true, nil
	case "lt": // x/text's rules differ from ICU's
		return language.Und, false, fmt.Errorf("changing case in the locale %q is not supported", tags[0])
	}
	return language.Und, false, nil
}

package intl

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

// A collation is how a locale sorts: by its alphabet, and where the letters are the same, by x/text.
type collation struct {
	alphabet *alphabet
	// These hold *collate.Collator, which is costly to make and not safe to share.
	accents, variants sync.Pool
	japanese          bool // hiragana and katakana are equal, and a length mark is a vowel
}

// collations holds those that have been made, by the name of the locale's files.
var collations sync.Map

func collationOf(name string) *collation {
	if found, ok := collations.Load(name); ok {
		return found.(*collation)
	}
	c := &collation{alphabet: rootAlphabet(), japanese: name == "ja"}
	if slices.Contains(load[index]("index").Alphabets, name) {
		c.alphabet = c.alphabet.changed(name)
	}
	// In Canadian French the last accent counts most, which x/text does not know.
	tag := name + "-u-kb-" + strconv.FormatBool(name == "fr-CA")
	c.accents.New = func() any { return collate.New(language.MustParse(tag + "-ks-level2")) }
	c.variants.New = func() any { return collate.New(language.MustParse(tag)) }
	collations.Store(name, c)
	return c
}

// breakTie orders texts that have the same letters.
func (c *collation) breakTie(a, b, sensitivity string) int {
	pool := &c.variants
	switch sensitivity {
	case "base":
		return 0
	case "case":
		return slices.Compare(letterCases(a), letterCases(b))
	case "accent":
		pool = &c.accents
	}
	collator := pool.Get().(*collate.Collator)
	defer pool.Put(collator)
	if c.japanese {
		a, b = strings.Map(hiragana, a), strings.Map(hiragana, b)
		order := collator.CompareString(c.alphabet.spellLengthMarks(a), c.alphabet.spellLengthMarks(b))
		if order != 0 || sensitivity == "accent" {
			return order
		}
	}
	return collator.CompareString(a, b)
}

// letterCases gives the places of a text's capitals, negated so that an earlier capital sorts later.
// x/text's case level will not do, as it also sees accents.
func letterCases(text string) (places []int) {
	place := 0
	for _, char := range norm.NFKD.String(text) {
		if unicode.IsUpper(char) || isFullSizeKana(char) {
			places = append(places, place)
		}
		if unicode.IsLetter(char) {
			place--
		}
	}
	return places
}

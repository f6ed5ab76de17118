package intl

import (
	"cmp"
	"fmt"
	"maps"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// An alphabet is a locale's order of letters, apart from their accents and case. x/text's will not
// do: it dates from Unicode 6.2, misplaces emoji, kanji and "й", and cannot put a locale's script first.
type alphabet struct {
	letters []rune
	ranks   []int32 // by character, from 1; 0 for one that is not a letter
	// spellings gives the letters of other characters, and of some pairs: "ss" for "ß".
	spellings  map[string]string
	startsPair map[rune]bool
}

// alphabetData is an alphabet as changes to a base, which for the root is empty.
type alphabetData struct {
	// Runs lists the letters by pairs of a jump and a length. They count through the base's
	// letters, and past those through Unicode.
	Runs      []int
	Spellings map[string]string
}

// alphabetEnd is the end of Unicode's first two planes. Beyond are only rare Han characters and tags.
const alphabetEnd = 0x20000

var rootAlphabet = sync.OnceValue(func() *alphabet { return new(alphabet).changed("root") })

func (a *alphabet) changed(name string) *alphabet {
	data := load[alphabetData](name + ".alphabet")
	b := &alphabet{ranks: make([]int32, alphabetEnd), spellings: map[string]string{}, startsPair: map[rune]bool{}}
	maps.Copy(b.spellings, a.spellings)
	maps.Copy(b.spellings, data.Spellings)
	for i, at := 0, 0; i < len(data.Runs); i += 2 {
		at += data.Runs[i]
		for end := at + data.Runs[i+1]; at < end; at++ {
			b.letters = append(b.letters, a.letterAt(at))
			b.ranks[a.letterAt(at)] = int32(len(b.letters))
		}
	}
	for text := range b.spellings {
		if first, size := utf8.DecodeRuneInString(text); size < len(text) {
			b.startsPair[first] = true
		}
	}
	return b
}

func (a *alphabet) letterAt(position int) rune {
	if position < len(a.letters) {
		return a.letters[position]
	}
	return rune(position - len(a.letters))
}

// compare orders two texts, which are in NFC, by their letters.
func (a *alphabet) compare(x, y string) (int, error) {
	// Shared ASCII decides nothing, unless it starts a pair with what follows.
	for len(x) > 1 && len(y) > 1 && x[0] == y[0] && x[0]|x[1]|y[1] < utf8.RuneSelf {
		x, y = x[1:], y[1:]
	}
	left, right := speller{alphabet: a, text: x}, speller{alphabet: a, text: y}
	for {
		l, r := left.next(), right.next()
		switch {
		case l == endOfText || r == endOfText:
			return cmp.Compare(l, r), nil
		case l == r:
			continue
		case a.rank(l) == 0:
			return 0, unsortable(l)
		case a.rank(r) == 0:
			return 0, unsortable(r)
		}
		return cmp.Compare(a.rank(l), a.rank(r)), nil
	}
}

func unsortable(char rune) error {
	return fmt.Errorf("sorting by the character %U is not supported", char)
}

func (a *alphabet) rank(char rune) int32 {
	if char >= alphabetEnd {
		return 0
	}
	return a.ranks[char]
}

// A speller gives the letters of a text, one by one.
type speller struct {
	*alphabet
	text    string
	pending string // the rest of a character's spelling
}

const endOfText = -1

func (s *speller) next() rune {
	for s.pending == "" {
		if s.text == "" {
			return endOfText
		}
		spelling, size := s.spellStart()
		s.pending, s.text = spelling, s.text[size:]
	}
	letter, size := utf8.DecodeRuneInString(s.pending)
	s.pending = s.pending[size:]
	return letter
}

// spellStart gives the letters of the text's first character or pair, and the size of that.
func (s *speller) spellStart() (spelling string, size int) {
	char, size := utf8.DecodeRuneInString(s.text)
	if size < len(s.text) && s.text[size] >= utf8.RuneSelf && s.startsPair[char] {
		_, second := utf8.DecodeRuneInString(s.text[size:])
		if spelling, ok := s.spellings[s.text[:size+second]]; ok {
			return spelling, size + second
		}
	}
	if s.rank(char) != 0 {
		return s.text[:size], size
	}
	if spelling, ok := s.spellings[s.text[:size]]; ok {
		return spelling, size
	}
	return norm.NFD.String(s.text[:size]), size // a Hangul syllable, or else a character that is unknown
}

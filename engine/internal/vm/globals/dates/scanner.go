package dates

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type kind uint8

const (
	end kind = iota
	number
	word
	space
	symbol // any other character, or a comment in parentheses
)

type token struct {
	kind  kind
	text  string
	value int // of a number's first significant digits
}

// significantDigits is how many digits of a number are read. The rest are ignored.
const significantDigits = 9

func (t token) isSign() bool { return t.text == "+" || t.text == "-" }

// isLetter tells whether the token is one letter, in either case.
func (t token) isLetter(letter string) bool {
	return t.kind == word && strings.EqualFold(t.text, letter)
}

// milliseconds reads a number as the fraction of a second.
func (t token) milliseconds() int {
	value := t.value * 1000
	for range min(len(t.text), significantDigits) {
		value /= 10
	}
	return value
}

// A scanner splits a date's text into tokens, and looks one ahead.
type scanner struct {
	next token
	rest string
}

func newScanner(text string) scanner {
	s := scanner{rest: text}
	s.take()
	return s
}

// take gives the next token and moves past it.
func (s *scanner) take() token {
	taken := s.next
	s.next = firstToken(s.rest)
	s.rest = s.rest[len(s.next.text):]
	return taken
}

// skip moves past the next token if it is this symbol.
func (s *scanner) skip(text string) bool {
	if s.next.text != text {
		return false
	}
	s.take()
	return true
}

// digits takes the next token if it is a number of this width, from low to high.
func (s *scanner) digits(width, low, high int) (int, bool) {
	next := &s.next
	if next.kind != number || len(next.text) != width || next.value < low || next.value > high {
		return 0, false
	}
	return s.take().value, true
}

func firstToken(text string) token {
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case text == "" || first == 0:
		return token{kind: end}
	case '0' <= first && first <= '9':
		return firstNumber(text)
	case first == '(':
		return token{kind: symbol, text: firstComment(text)}
	case isInWord(first):
		return token{kind: word, text: firstWord(text)}
	case isSpace(first) || first == '\n' || first == '\r':
		return token{kind: space, text: text[:size]}
	}
	return token{kind: symbol, text: text[:size]}
}

func firstNumber(text string) token {
	const full = 100_000_000 // the least number with all its significant digits
	value := 0
	length := 0
	for length < len(text) && '0' <= text[length] && text[length] <= '9' {
		if value < full {
			value = value*10 + int(text[length]-'0')
		}
		length++
	}
	return token{kind: number, text: text[:length], value: value}
}

func firstWord(text string) string {
	for i, character := range text {
		if !isInWord(character) {
			return text[:i]
		}
	}
	return text
}

// firstComment reads up to the matching parenthesis, or else to the end.
func firstComment(text string) string {
	depth := 0
	for i, character := range text {
		switch character {
		case 0:
			return text[:i]
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			return text[:i+1]
		}
	}
	return text
}

// isInWord is true of more than letters: V8 takes brackets and underscores too.
func isInWord(character rune) bool {
	return character >= 'A' && !isSpace(character)
}

func isSpace(character rune) bool {
	if character < utf8.RuneSelf {
		return character == ' ' || character == '\t' || character == '\v' || character == '\f'
	}
	return character == '\uFEFF' || unicode.Is(unicode.Zs, character)
}

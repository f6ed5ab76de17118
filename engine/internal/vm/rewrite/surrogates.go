package rewrite

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/dop251/goja/ast"
)

// Without the u flag a pattern matches halves of surrogate pairs. regexp2, which goja matches with,
// tells a pattern's sets and strings apart by their UTF-8, in which all halves look alike. So
// /[\ud800-\udbff][\udc00-\udfff]/ finds no emoji, and lodash miscounts them.
//
// The cure is to put each half in a set, and to give each such set a mark of its own, made of
// Unicode's noncharacters, which text does not contain.

var (
	// patternToken finds a set, a half or a pair, and any other escape, so as to step over it.
	patternToken = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)\[(?:\\.|[^\]\\])*\]|` + half + `|\\.`)
	})
	hasHalf = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(half) })
)

const half = `\\u[dD][89a-fA-F][[:xdigit:]]{2}|[\x{10000}-\x{10FFFF}]`

// MendPattern gives a pattern that regexp2 reads as JavaScript does.
func MendPattern(pattern, flags string) string {
	mayHaveHalf := strings.Contains(pattern, `\ud`) || strings.Contains(pattern, `\uD`) ||
		strings.ContainsFunc(pattern, func(r rune) bool { return r > 0xFFFF })
	if !mayHaveHalf {
		return pattern
	}
	if pattern = unmarked(pattern); strings.Contains(flags, "u") {
		return pattern
	}
	numbers := map[string]int{}
	marked := func(opening, members string) string {
		if numbers[members] == 0 {
			numbers[members] = len(numbers) + 1
		}
		return opening + mark(numbers[members]) + members + "]"
	}
	return patternToken().ReplaceAllStringFunc(pattern, func(token string) string {
		switch {
		case !hasHalf().MatchString(token):
			return token
		case strings.HasPrefix(token, "[^"):
			return marked("[^", token[2:len(token)-1])
		case token[0] == '[':
			return marked("[", token[1:len(token)-1])
		case strings.HasPrefix(token, `\u`):
			return marked("[", token)
		}
		high, low := utf16.EncodeRune([]rune(strings.TrimPrefix(token, `\`))[0])
		return marked("[", fmt.Sprintf(`\u%x`, high)) + marked("[", fmt.Sprintf(`\u%x`, low))
	})
}

// mark writes a number in binary. It ends in a range, so that a dash after it is a plain dash, and
// so that the set is too large for regexp2 to turn it into a string.
func mark(number int) string {
	var text strings.Builder
	for bit := range 16 {
		if number&(1<<bit) != 0 {
			fmt.Fprintf(&text, `\u%x`, 0xFDD0+bit)
		}
	}
	return text.String() + markEnd
}

const markEnd = `\ufde1-\ufdef`

// unmarked restores a pattern that was built from the source of a mended one.
func unmarked(pattern string) string {
	if !strings.Contains(pattern, markEnd) {
		return pattern
	}
	anyMark := `(?:\\ufdd[0-9a-f])+` + regexp.QuoteMeta(markEnd)
	pattern = regexp.MustCompile(`\[`+anyMark+`(\\u[[:xdigit:]]{4})\]`).ReplaceAllString(pattern, "$1")
	return regexp.MustCompile(anyMark).ReplaceAllString(pattern, "")
}

// mendArguments turns RegExp(pattern, flags) into RegExp(__host.pattern(pattern, RegExp, flags), __host.flags()).
func mendArguments(callee ast.Expression, arguments []ast.Expression) {
	constructor, ok := callee.(*ast.Identifier)
	if !ok || strings.TrimRight(constructor.Name.String(), "0123456789") != "RegExp" || len(arguments) == 0 || len(arguments) > 2 {
		return
	}
	for _, argument := range arguments {
		if _, spread := argument.(*ast.SpreadElement); spread {
			return
		}
	}
	mended := callHost(Pattern, arguments[0], constructor.Idx)
	mended.ArgumentList = append(mended.ArgumentList, constructor)
	if arguments[0] = mended; len(arguments) == 2 {
		mended.ArgumentList = append(mended.ArgumentList, arguments[1])
		flags := callHost(Flags, nil, constructor.Idx)
		flags.ArgumentList, arguments[1] = nil, flags
	}
}

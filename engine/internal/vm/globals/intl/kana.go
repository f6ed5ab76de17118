package intl

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func hiragana(char rune) rune {
	if 'ァ' <= char && char <= 'ヶ' {
		return char - 'ァ' + 'ぁ'
	}
	return char
}

// isFullSizeKana tells the kana that ICU takes for capitals.
func isFullSizeKana(char rune) bool {
	char = hiragana(char)
	return unicode.Is(unicode.Hiragana, char) && !strings.ContainsRune("ぁぃぅぇぉっゃゅょゎゕゖ", char)
}

// spellLengthMarks replaces each "ー" with the vowel that it lengthens.
func (a *alphabet) spellLengthMarks(text string) string {
	var previous rune
	return strings.Map(func(char rune) rune {
		if char == 'ー' {
			if spelling, ok := a.spellings[string(previous)+"ー"]; ok {
				char, _ = utf8.DecodeLastRuneInString(spelling)
			}
		}
		previous = char
		return char
	}, text)
}

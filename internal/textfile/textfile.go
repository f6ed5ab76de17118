// Package textfile turns the bytes of a file that a person saved into text.
package textfile

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads UTF-8, or UTF-16 that starts with a byte order mark. It refuses anything else,
// because a guess at the encoding would change the text in silence.
func Decode(data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", err
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) {
			return "", fmt.Errorf("line %d is not UTF-8: save the file as UTF-8", number)
		}
	}
	return string(data), nil
}

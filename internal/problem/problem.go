// Package problem describes mistakes in users' files, each with its place and its fix.
package problem

import (
	"fmt"
	"strings"
	"unicode/utf16"
)

// A Problem has the fields of engine.Problem, which documents them.
type Problem struct {
	File         string
	Line, Column int
	Source       string
	Message      string
	Fix          string
}

// With gives a problem at the same place.
func (p Problem) With(message, fix string) Problem {
	p.Message, p.Fix = message, fix
	return p
}

// Place gives as much of file:line:column as is known.
func (p Problem) Place() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

func (p Problem) Error() string {
	text := p.Message
	if p.File != "" {
		text = p.Place() + ": " + text
	}
	if p.Fix != "" {
		text += ". " + p.Fix
	}
	return text
}

// A List is an error made of one problem or more.
type List []Problem

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, p := range l {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}

// Err gives the list as an error, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return l
}

// Column counts a byte offset in a line as JavaScript engines do: in UTF-16 units, from 1.
func Column(line string, offset int) int {
	column := 1
	for _, r := range line[:min(offset, len(line))] {
		column += utf16.RuneLen(r)
	}
	return column
}

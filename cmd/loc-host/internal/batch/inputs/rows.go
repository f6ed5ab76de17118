package inputs

import (
	"bytes"
	"slices"
)

// encoding/csv cannot give a row as it stood, nor go on from the line after an unclosed quote.

// A dialect is how a table's rows are written.
type dialect struct {
	delimiter byte
	// padded tells that a space after the delimiter is not part of the field.
	padded bool
}

// A row is one record of a table.
type row struct {
	fields [][]byte
	line   int  // the number of its first
	lines  int  // how many it takes
	broken bool // a quote is not closed where it should be; the row is then only its first line
}

// longestQuoted bounds the search for a closing quote.
const longestQuoted = 16 << 20

// peekRow reads the row that starts a number of lines ahead.
func (d dialect) peekRow(lines *lineReader, ahead int) (r row, ok bool) {
	first, ok := lines.peek(ahead)
	if !ok {
		return r, false
	}
	r = row{line: first.number, lines: 1, fields: make([][]byte, 0, bytes.Count(first.raw, []byte{d.delimiter})+1)}
	for rest, more := first.text(), true; more; {
		var field []byte
		if d.padded {
			rest = bytes.TrimLeft(rest, " ")
		}
		if len(rest) == 0 || rest[0] != '"' {
			field, rest, more = bytes.Cut(rest, []byte{d.delimiter})
		} else {
			plain, before := rest, r.lines
			field, rest, ok = unquote(rest[1:], func() (line, bool) { r.lines++; return lines.peek(ahead + r.lines - 1) })
			rest = bytes.TrimLeft(rest, " ")
			if rest, more = bytes.CutPrefix(rest, []byte{d.delimiter}); !ok || !more && len(rest) > 0 {
				if d.delimiter != '\t' {
					return row{line: first.number, lines: 1, broken: true}, true
				}
				field, rest, more = bytes.Cut(plain, []byte{d.delimiter}) // plain TSV has no quoting
				r.lines = before
			}
		}
		r.fields = append(r.fields, field)
	}
	return r, true
}

// unquote reads up to a closing quote, over as many lines as that takes.
func unquote(text []byte, nextLine func() (line, bool)) (field, rest []byte, closed bool) {
	for len(field) < longestQuoted {
		before, after, found := bytes.Cut(text, []byte{'"'})
		field = append(field, before...)
		switch {
		case found && bytes.HasPrefix(after, []byte{'"'}):
			field, text = append(field, '"'), after[1:]
		case found:
			return field, after, true
		default:
			next, ok := nextLine()
			if !ok {
				return nil, nil, false
			}
			field, text = append(field, '\n'), next.text()
		}
	}
	return nil, nil, false
}

// width counts the fields up to the last that is not empty.
func (r row) width() int {
	width := len(r.fields)
	for width > 0 && isEmpty(r.fields[width-1]) {
		width--
	}
	return width
}

func (r row) isBlank() bool { return !r.broken && r.width() == 0 }

// filled counts the fields that are not empty.
func (r row) filled() int {
	return len(slices.DeleteFunc(slices.Clone(r.fields), isEmpty))
}

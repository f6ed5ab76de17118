package inputs

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
)

// findHeader gives the place of the header among the rows, given that of the first which is not blank.
func (s sample) findHeader(first int) (int, error) {
	// A header names every column, but perhaps the first; so it is no narrower than most rows.
	full := slices.IndexFunc(s.rows, func(r row) bool {
		return r.width() > 0 && r.width() >= s.usualWidth() && !slices.ContainsFunc(r.fields[1:r.width()], isEmpty)
	})
	top := s.rows[first]
	either := func(other int) (int, error) {
		line := s.rows[other].line
		return 0, fmt.Errorf("either line %d or line %d could be the header: say --skip %d or --skip %d, or check --delimiter", top.line, line, top.line-1, line-1)
	}
	switch rival := s.rival(first); {
	case full > first && s.rows[full].hasNames():
		if s.isTitle(first, full) && s.rival(full) < 0 {
			return full, nil
		}
		return either(full)
	case rival >= 0:
		return either(rival)
	case full > first && top.filled() == 1:
		return 0, fmt.Errorf("line %d has one field and most have %d, but line %d does not look like a header: say --skip or --delimiter", top.line, s.width, s.rows[full].line)
	case slices.ContainsFunc(top.fields, isNumber):
		return 0, fmt.Errorf("line %d has a number where a column's name should be: add a header, or if this is one, say --skip %d", top.line, top.line-1)
	}
	return first, nil
}

// isTitle tells whether the rows above a header can be nothing but a title.
func (s sample) isTitle(first, header int) bool {
	above := s.rows[first:header]
	if s.rows[header-1].isBlank() {
		return !slices.ContainsFunc(above, func(r row) bool { return r.filled() > 1 && r.width() >= s.rows[header].width() })
	}
	// A single word may as well name the only column, whose values have the delimiter in them.
	isWord := len(above) == 1 && len(above[0].fields) == 1 && !bytes.Contains(above[0].fields[0], []byte(" "))
	return !s.padded && !slices.ContainsFunc(above, func(r row) bool { return r.filled() > 1 }) && (!isWord || s.namesNumbers(header, 1))
}

// rival finds a row soon after the header that looks like one too, or gives -1.
func (s sample) rival(header int) int {
	const near = 12
	for i := header + 1; i < min(header+near, len(s.rows)); i++ {
		apart := s.rows[i-1].isBlank()
		if s.rows[i].filled() == s.width && (apart && s.namesNumbers(i, 1) || i == header+1 && s.namesNumbers(i, 2)) {
			return i
		}
	}
	if rest := s.rows[header+1:]; s.width == 1 && len(rest) > 2 && rest[0].isBlank() && !rest[1].isBlank() && !rest[2].isBlank() {
		return header + 2
	}
	return -1
}

// namesNumbers tells whether a row has no number, although a column has one in each of the rows below
// it, of which there are at least some.
func (s sample) namesNumbers(at, some int) bool {
	below := slices.DeleteFunc(slices.Clone(s.rows[at+1:]), row.isBlank)
	if !s.rows[at].hasNames() || len(below) < some {
		return false
	}
	for column := range s.rows[at].fields {
		if !slices.ContainsFunc(below, func(r row) bool { return column >= len(r.fields) || !isNumber(r.fields[column]) }) {
			return true
		}
	}
	return false
}

// usualWidth is the width that half of the rows reach.
func (s sample) usualWidth() int {
	var widths []int
	for _, r := range s.rows {
		if r.width() > 0 {
			widths = append(widths, r.width())
		}
	}
	slices.Sort(widths)
	return min(widths[len(widths)/2], s.width)
}

func (r row) hasNames() bool { return !slices.ContainsFunc(r.fields, isNumber) }

func isNumber(field []byte) bool {
	field = bytes.TrimSpace(field)
	_, err := strconv.ParseFloat(string(bytes.ReplaceAll(field, []byte(","), nil)), 64)
	return err == nil && bytes.ContainsAny(field, "0123456789")
}

package inputs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
)

// A layout is what a table's first rows show of it.
type layout struct {
	dialect
	header    row
	headerEnd int // how many lines ahead the header ends
	note      string
}

// A sample is the first rows of a table, as one dialect reads them.
type sample struct {
	dialect
	rows []row // blank ones too
	// width is the commonest number of fields, and regular how many rows have it.
	width, regular int
}

func takeSample(lines *lineReader, from int, d dialect) sample {
	const size = 100
	// A few very long rows must do, as all of the sample is in memory.
	const mostBytes = 8 << 20
	held := 0
	s := sample{dialect: d}
	counts := map[int]int{}
	for filled := 0; filled < size && (filled < 3 || held < mostBytes); {
		next, ok := d.peekRow(lines, from)
		if !ok {
			break
		}
		s.rows, from = append(s.rows, next), from+next.lines
		for _, field := range next.fields {
			held += len(field)
		}
		if !next.isBlank() && !next.tooLarge {
			filled++
			counts[len(next.fields)]++
		}
	}
	for width, count := range counts {
		if count > s.regular || count == s.regular && width > s.width {
			s.width, s.regular = width, count
		}
	}
	return s
}

var errNoHeader = errors.New("the file has no header: with no inputs, it would still name its columns")

func findLayout(lines *lineReader, options Options) (found layout, err error) {
	delimiter := options.Delimiter
	if first, _ := lines.peek(0); regexp.MustCompile(`^"?sep=[ -~\t]"?$`).Match(first.text()) { // Excel's hint
		if found.headerEnd = 1; delimiter == 0 {
			delimiter = first.text()[bytes.IndexByte(first.raw, '=')+1]
		}
	}
	if delimiter == 0 && options.Format == TSV {
		delimiter = '\t'
	} else if delimiter == 0 {
		if delimiter, err = findDelimiter(lines); err != nil {
			return found, err
		}
	}

	s := bestSample(lines, found.headerEnd, delimiter)
	at := slices.IndexFunc(s.rows, func(r row) bool { return !r.isBlank() })
	if at < 0 { // the sample has gone as far as the file can be read
		if errors.Is(lines.err, io.EOF) {
			return found, errNoHeader
		}
		return found, lines.err
	}
	if s.rows[at].tooLarge {
		return found, errors.New("the header cannot be read: " + s.rows[at].broken)
	}
	if first := at; options.Skip == nil {
		if at, err = s.findHeader(first); err != nil {
			return found, err
		} else if at > first {
			found.note = fmt.Sprintf("line %d is taken for the header, and what is above it for a title", s.rows[at].line)
		}
	}
	if found.header = s.rows[at]; found.header.broken != "" {
		return found, fmt.Errorf("line %d, the header, has a quote that is not closed at the end of its field: check --delimiter", found.header.line)
	}
	for _, r := range s.rows[:at+1] {
		found.headerEnd += r.lines
	}
	found.dialect = s.dialect
	return found, nil
}

// bestSample reads a table as padded if its first full row has a space after every delimiter.
func bestSample(lines *lineReader, from int, delimiter byte) sample {
	s := takeSample(lines, from, dialect{delimiter: delimiter})
	padded := takeSample(lines, from, dialect{delimiter, true})
	if i := slices.IndexFunc(s.rows, func(r row) bool { return r.width() >= max(padded.width, 2) }); i >= 0 {
		if !slices.ContainsFunc(s.rows[i].fields[1:], func(field []byte) bool { return !bytes.HasPrefix(field, []byte(" ")) }) {
			return padded
		}
	}
	return s
}

// findDelimiter gives the one that splits most rows into the same number of fields.
func findDelimiter(lines *lineReader) (byte, error) {
	best, rival := sample{dialect: dialect{delimiter: ','}}, sample{}
	for _, delimiter := range []byte(",;\t|") {
		switch s := bestSample(lines, 0, delimiter); {
		case s.width < 2:
		case s.regular > best.regular:
			best, rival = s, sample{}
		case s.regular == best.regular:
			rival = s
		}
	}
	if rival.regular > 0 {
		return 0, fmt.Errorf("both %q and %q could separate the fields: say which with --delimiter", best.delimiter, rival.delimiter)
	}
	return best.delimiter, nil
}

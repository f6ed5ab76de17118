package inputs

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/loc-host/loc-host/internal/suggest"
)

// A table gives each row of a CSV or TSV file as an object of strings.
type table struct {
	lines *lineReader
	dialect
	keys   [][]byte // each column's name, as it starts a member of an object
	keyCol int
}

func (r *Reader) startTable(lines *lineReader, options Options) error {
	layout, err := findLayout(lines, options)
	if err != nil {
		return err
	}
	t := &table{lines: lines, dialect: layout.dialect}
	r.next, r.Note = t.next, layout.note
	r.Frame.Head += string(lines.take(layout.headerEnd))
	r.Frame.Delimiter, r.Frame.Skip = layout.delimiter, layout.header.line-1

	var names []string
	for _, field := range layout.header.fields[:layout.header.width()] {
		name := string(bytes.TrimSpace(field))
		if slices.Contains(names, name) {
			return fmt.Errorf("line %d: two columns are named %q: rename one, or if this line is not the header, count the lines above that with --skip", layout.header.line, name)
		}
		names = append(names, name)
		t.keys = append(t.keys, append(appendString([]byte{','}, []byte(name)), ':'))
	}
	if t.keyCol = -1; options.Key != "" {
		if t.keyCol = slices.Index(names, options.Key); t.keyCol < 0 {
			return fmt.Errorf("--key: no column is named %q (there are %s)", options.Key, suggest.List(names))
		}
	}
	return nil
}

func (t *table) next() (Input, error) {
	for {
		next, ok := t.peekRow(t.lines, 0)
		if !ok {
			return Input{}, t.lines.err
		}
		if raw := t.lines.take(next.lines); !next.isBlank() {
			return t.input(next, raw), nil
		}
	}
}

func (t *table) input(r row, raw []byte) Input {
	input := Input{Raw: raw}
	switch {
	case r.broken != "":
		input.Malformed = r.broken
	case len(r.fields) < len(t.keys) || r.width() > len(t.keys):
		input.Malformed = fmt.Sprintf("line %d has %s, but the header has %d", r.line, english.Plural(len(r.fields), "field", ""), len(t.keys))
	default:
		body := make([]byte, 0, len(raw)+24*len(t.keys))
		for i, key := range t.keys {
			body = appendString(append(body, key...), r.fields[i])
		}
		body[0] = '{'
		input.Body = append(body, '}') //nolint:gocritic // body is not used again
		if t.keyCol >= 0 {
			input.Key = appendString(nil, r.fields[t.keyCol])
		}
	}
	return input
}

package trace

import (
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/go-sourcemap/sourcemap"

	"github.com/loc-host/loc-host/engine/internal/bundle"
	"github.com/loc-host/loc-host/internal/problem"
)

// Name is the file name under which a bundle must be compiled.
const Name = "[bundle]"

// A Map leads from a bundle back to its sources. It is decoded when first needed, and is safe for
// concurrent use.
type Map struct {
	names   map[string]string
	offset  int
	decoded func() decoded
}

type decoded struct {
	lines    []string
	consumer *sourcemap.Consumer
}

// NewMap maps the script that was compiled, in which the bundle starts after offset lines. names has
// the original name of each function that the bundler renamed.
func NewMap(script string, offset int, sourceMap []byte, names map[string]string) *Map {
	return &Map{names: names, offset: offset, decoded: sync.OnceValue(func() decoded {
		consumer, err := sourcemap.Parse("", sourceMap)
		if err != nil {
			consumer = &sourcemap.Consumer{} // it maps nothing, and errors name only their logic
		}
		return decoded{Lines(script), consumer}
	})}
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n")

// Lines splits a source where JavaScript ends a line.
func Lines(source string) []string {
	return strings.Split(lineBreaks.Replace(source), "\n")
}

// Source gives the text of one of the user's files as it was bundled.
func (m *Map) Source(file string) (string, bool) {
	for _, module := range bundle.Modules(file) {
		for _, name := range []string{module, (&url.URL{Path: module}).EscapedPath()} {
			if source := m.decoded().consumer.SourceContent(name); source != "" {
				return source, true
			}
		}
	}
	return "", false
}

// Original maps a line of the script, from 1, and a byte offset in it.
func (m *Map) Original(line, offset int) (Frame, bool) {
	return m.original(m.place(line, offset))
}

func (m *Map) original(at place) (Frame, bool) {
	module, _, line, column, ok := m.decoded().consumer.Source(at.line-m.offset, problem.Column(at.text(), at.offset)-1)
	if unescaped, err := url.PathUnescape(module); err == nil {
		module = unescaped
	}
	file, isUsers := bundle.UserFile(module)
	if before := at.before(); strings.HasPrefix(at.after(), "(") && (strings.HasSuffix(before, ")") || strings.HasSuffix(before, "]")) {
		column++ // for a callee with no name V8 gives the parenthesis, and esbuild what precedes it
	}
	return Frame{File: file, Line: line, Column: column + 1}, ok && isUsers && file != ""
}

// A place is a position in the script.
type place struct {
	lines        []string
	line, offset int
}

func (m *Map) place(line, offset int) place {
	at := place{lines: m.decoded().lines}
	at.line = min(max(line, 1), len(at.lines))
	at.offset = min(max(offset, 0), len(at.text()))
	return at
}

func (p place) text() string   { return p.lines[p.line-1] }
func (p place) before() string { return p.text()[:p.offset] }
func (p place) after() string  { return p.text()[p.offset:] }

// atProperty moves to the property that a message says could not be read. goja keeps no position
// for reading a method that is about to be called, and blames the object instead.
func (p place) atProperty(message string) place {
	name, ok := strings.CutPrefix(message, "Cannot read property '")
	if name, _, _ = strings.Cut(name, "'"); !ok {
		return p
	}
	method := regexp.MustCompile(`^[\w$]*(?:\(.*?\)|\[.*?\])??\.(` + regexp.QuoteMeta(name) + `)\(`)
	if match := method.FindStringSubmatchIndex(p.after()); match != nil {
		p.offset += match[2]
	}
	return p
}

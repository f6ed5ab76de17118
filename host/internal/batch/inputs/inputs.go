// Package inputs reads the inputs of a batch from files, as people really save them.
package inputs

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
)

// An Input is one record of a file.
type Input struct {
	// Body is the record as JSON.
	Body []byte
	// Raw is the record as it stands in the file, with its line end if it has one.
	Raw []byte
	// Key is the value of the key field as JSON, or nil.
	Key json.RawMessage
	// Malformed says what is wrong with the record, and on which line. It then has only Raw.
	Malformed string
}

// A Format is a kind of file.
type Format string

// The formats, by the names that --format takes.
const (
	JSONLines Format = "jsonl"
	JSON      Format = "json"
	CSV       Format = "csv"
	TSV       Format = "tsv"
	Lines     Format = "lines"
)

// FormatOf gives the format that a file's extension stands for.
func FormatOf(name string) (Format, bool) {
	format, ok := map[string]Format{
		".jsonl": JSONLines, ".ndjson": JSONLines, ".json": JSON, ".csv": CSV, ".tsv": TSV, ".tab": TSV, ".txt": Lines,
	}[strings.ToLower(filepath.Ext(name))]
	return format, ok
}

// Options say how to read a file.
type Options struct {
	Format Format
	// FormatGuessed tells that no one asked for the format, so a file that looks like another is refused.
	FormatGuessed bool
	// Encoding is a name such as windows-1252. A byte order mark comes before it, and UTF-8 after.
	Encoding string
	// Delimiter separates the fields of a table. If it is 0, it is found from the first rows.
	Delimiter byte
	// Skip is how many lines come before the header or the first input. If it is nil, a table's title
	// is found from the first rows.
	Skip *int
	// Key names the field whose value is an input's key.
	Key string
	// MaxPayload raises the limit for the length of a line, if it is above that.
	MaxPayload int64
}

// longestRecord is the limit for a line, or an element of an array. It bounds the memory that reading takes.
func (o Options) longestRecord() int {
	if o.Format == Spooled { // each of its rows has been in memory already
		return math.MaxInt32
	}
	return int(min(max(o.MaxPayload, leastRecordLimit), math.MaxInt32))
}

const (
	leastRecordLimit = 32 << 20
	recordLimits     = "the limit is 32 MiB, or --max-payload if that is more"
)

// A Frame is what makes some of a file's raw records a file of the same kind again.
type Frame struct {
	Extension           string
	Head, Between, Tail string
	// Delimiter and Skip are the options that a table turned out to have.
	Delimiter byte
	Skip      int
}

// A Reader streams the inputs of a file.
type Reader struct {
	Frame Frame
	// Note says what was taken for granted about the file, if a person should know.
	Note string

	file *os.File
	next func() (Input, error)
}

// open reads as far as the first input. An error means that the file cannot be read as a whole
// without a guess.
func open(name string, options Options, check func(digest) error) (_ *Reader, err error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	r := &Reader{file: file, Frame: Frame{Extension: "." + string(options.Format)}}
	if err := r.start(&blockReader{file: file, check: check, block: make([]byte, blockSize)}, options); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return r, nil
}

func (r *Reader) start(file io.Reader, options Options) error {
	text, isPlain, err := decode(bufio.NewReader(file), options.Encoding)
	if err != nil {
		return err
	}
	if !isPlain {
		r.Frame.Head = byteOrderMark // the records are now UTF-8, whatever --encoding says next time
	}
	if options.Format == JSON {
		return r.startArray(text, options)
	}
	lines := newLineReader(text, options.Encoding, options.longestRecord())
	if options.Skip != nil {
		r.Frame.Head += string(lines.take(*options.Skip))
	}
	switch options.Format {
	case CSV, TSV:
		return r.startTable(lines, options)
	case Spooled:
		r.next = func() (Input, error) { return nextSpooled(lines) }
	case Lines:
		r.Frame.Extension = ".txt"
		r.next = func() (Input, error) { return nextText(lines) }
	default:
		if options.FormatGuessed && startsArray(lines) {
			return errors.New("the file is a JSON array, not one value on each line: say --format json")
		}
		r.next = func() (Input, error) { return nextJSONLine(lines, options.Key) }
	}
	return nil
}

// Next gives the next input, or io.EOF.
func (r *Reader) Next() (Input, error) { return r.next() }

// Close closes the file.
func (r *Reader) Close() error { return r.file.Close() }

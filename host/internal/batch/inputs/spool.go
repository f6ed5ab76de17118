package inputs

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/loc-host/loc-host/agents/database"
)

// Spooled is the format of a file that [Spool] wrote: on each line a row's position, its key
// and the row, with tabs between them.
const Spooled Format = "spooled"

// Spool copies the rows of a query to a file, so that a batch holds no connection while its tasks
// run. It keeps the first rows that the file has, and selects those after them.
func Spool(name string, keep int64, rows func(after database.Position) iter.Seq2[database.Row, error]) (err error) {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	var last []byte
	var size int64
	for kept := bufio.NewReader(file); keep > 0; keep-- {
		if last, err = kept.ReadBytes('\n'); errors.Is(err, io.EOF) {
			return errors.New(name + " has lost rows that were already run")
		} else if err != nil {
			return err
		}
		size += int64(len(last))
	}
	if err := os.Truncate(name, size); err != nil {
		return err
	}

	after, _, _ := bytes.Cut(last, []byte{'\t'})
	out := bufio.NewWriterSize(file, 1<<16)
	for row, err := range rows(database.Position(after)) {
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(out, "%s\t%s\t%s\n", row.Position, []byte(row.Key), []byte(row.JSON)); err != nil {
			return err
		}
	}
	return errors.Join(out.Flush(), file.Sync())
}

func nextSpooled(lines *lineReader) (Input, error) {
	next, err := lines.nextFilled()
	_, rest, _ := bytes.Cut(next.text(), []byte{'\t'})
	key, body, _ := bytes.Cut(rest, []byte{'\t'})
	return Input{Body: body, Raw: body, Key: key}, err
}

// FrameOfSpool is the frame of every spooled file: its failed rows are JSON Lines.
var FrameOfSpool = Frame{Extension: ".jsonl"}

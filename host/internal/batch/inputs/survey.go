package inputs

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A Survey is what reading a whole file showed.
type Survey struct {
	Count int64
	Frame Frame

	blocks []digest
}

type digest = [sha256.Size]byte

// Scan reads a file through, so that one which cannot be read is refused before any input runs.
func Scan(ctx context.Context, name string, options Options) (survey Survey, err error) {
	r, err := open(name, options, func(block digest) error {
		survey.blocks = append(survey.blocks, block)
		return nil
	})
	if err != nil {
		return survey, err
	}
	defer r.Close()
	wellFormed, keyed := false, false
	for ctx.Err() == nil {
		input, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return survey, err
		}
		survey.Count++
		wellFormed, keyed = wellFormed || input.Malformed == "", keyed || input.Key != nil
	}
	if options.Key != "" && wellFormed && !keyed {
		return survey, fmt.Errorf("no input has the field %q that --key names", options.Key)
	}
	survey.Frame = r.Frame
	return survey, context.Cause(ctx)
}

// Digest identifies the file's bytes.
func (s Survey) Digest() string {
	all := sha256.New()
	for block := range slices.Values(s.blocks) {
		all.Write(block[:])
	}
	return fmt.Sprintf("%x", all.Sum(nil))
}

// ErrChanged means that a file is no longer the one that was scanned.
var ErrChanged = errors.New("the input has changed since the batch began: put it back as it was")

// Open reads the file again. No input is given from bytes that have changed since.
func (s Survey) Open(name string, options Options) (*Reader, error) {
	expected := s.blocks
	return open(name, options, func(block digest) error {
		if len(expected) == 0 || block != expected[0] {
			return ErrChanged
		}
		expected = expected[1:]
		return nil
	})
}

// A blockReader gives no byte of a block until its digest has passed. The last block is short, or empty.
type blockReader struct {
	file          io.Reader
	check         func(digest) error
	block, unread []byte
	err           error
}

const blockSize = 256 << 10

func (b *blockReader) Read(data []byte) (int, error) {
	if len(b.unread) == 0 && b.err == nil {
		size, err := io.ReadFull(b.file, b.block)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = io.EOF
		}
		if b.err = err; err == nil || errors.Is(err, io.EOF) {
			if refusal := b.check(sha256.Sum256(b.block[:size])); refusal != nil {
				b.err = refusal
			} else {
				b.unread = b.block[:size]
			}
		}
	}
	if len(b.unread) == 0 {
		return 0, b.err
	}
	count := copy(data, b.unread)
	b.unread = b.unread[count:]
	return count, nil
}

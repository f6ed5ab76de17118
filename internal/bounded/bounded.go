// Package bounded reads what may be too large to hold.
package bounded

import (
	"bytes"
	"errors"
	"io"
)

// ErrTooLarge is the error for more than the limit.
var ErrTooLarge = errors.New("too large")

const minPiece, maxPiece = 512, 4 << 20

// ReadAll reads at most limit bytes. It copies nothing if size is right; that may also be wrong, or
// negative. It reads in pieces, since a buffer that doubles takes many times the limit to refuse.
func ReadAll(r io.Reader, size, limit int64) ([]byte, error) {
	if size > limit {
		return nil, ErrTooLarge
	}
	var full [][]byte
	piece := make([]byte, 0, max(size, 0)+minPiece)
	for total := int64(0); ; {
		n, err := r.Read(piece[len(piece):cap(piece)])
		piece, total = piece[:len(piece)+n], total+int64(n)
		switch {
		case total > limit:
			return nil, ErrTooLarge
		case err == io.EOF && full == nil:
			return piece, nil
		case err == io.EOF:
			return bytes.Join(append(full, piece), nil), nil
		case err != nil:
			return nil, err
		case len(piece) == cap(piece):
			full, piece = append(full, piece), make([]byte, 0, min(total, maxPiece))
		}
	}
}

package server

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"
)

// transferTime is how long a client has to send its body, and again to take its answer.
const transferTime = time.Minute

// firstBuffer is the most that is set aside for a body of which nothing has arrived.
const firstBuffer = 8 << 10

// readBody reads and decodes a request's body. It claims room as the bytes come, so a slow client
// holds only what it has sent.
func readBody(w http.ResponseWriter, r *http.Request, limit int64, claim requestClaim) ([]byte, error) {
	tooLarge := func() error {
		return &refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the payload is larger than the limit of %d bytes", limit)}
	}
	if r.ContentLength > limit {
		return nil, tooLarge()
	}
	if r.ContentLength == 0 {
		return nil, nil
	}
	deadlines := http.NewResponseController(w)
	_ = deadlines.SetReadDeadline(time.Now().Add(transferTime)) // an embedder's writer may have no deadlines
	source, err := decoded(r, http.MaxBytesReader(w, r.Body, limit))
	if err != nil {
		return nil, err
	}

	body := make([]byte, 0, min(max(r.ContentLength, 512)+1, firstBuffer))
	for {
		body = slices.Grow(body, 1)
		count, err := source.Read(body[len(body):cap(body)])
		body = body[:len(body)+count]
		if int64(len(body)) > limit || errors.As(err, new(*http.MaxBytesError)) {
			return nil, tooLarge()
		}
		if err := claim.addBytes(count); err != nil {
			return nil, err
		}
		switch {
		case errors.Is(err, io.EOF):
			_ = deadlines.SetReadDeadline(time.Time{})
			return body, nil
		case errors.Is(err, os.ErrDeadlineExceeded):
			return nil, &refusal{http.StatusRequestTimeout, "the body took longer than " + transferTime.String()}
		case err != nil:
			return nil, &refusal{http.StatusBadRequest, "the body cannot be read: " + err.Error()}
		}
	}
}

// decoded undoes a body's content encoding, and removes the headers that would then be untrue.
func decoded(r *http.Request, body io.Reader) (io.Reader, error) {
	switch encoding := strings.ToLower(strings.Join(r.Header["Content-Encoding"], ",")); encoding {
	case "", "identity":
		return body, nil
	case "gzip", "x-gzip":
		r.Header.Del("Content-Encoding")
		r.Header.Del("Content-Length")
		plain, err := gzip.NewReader(body)
		if err != nil {
			return nil, &refusal{http.StatusBadRequest, "the body is not gzip"}
		}
		return plain, nil
	default:
		return nil, &refusal{http.StatusUnsupportedMediaType, "the only content encoding that is understood is gzip"}
	}
}

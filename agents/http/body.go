package http

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/zstd"

	"github.com/loc-host/loc-host/internal/bounded"
)

const (
	// maxEncodings bounds the work for one answer, as each layer may be as large as the limit.
	maxEncodings = 5
	// maxZstdWindow is the most that RFC 9659 allows in HTTP.
	maxZstdWindow = 8 << 20
)

// A decoder undoes one content coding.
type decoder func(encoded []byte) (io.ReadCloser, error)

var decoders = map[string]decoder{
	"gzip":       openGzip,
	"x-gzip":     openGzip,
	"deflate":    openDeflate,
	"br":         openBrotli,
	"zstd":       openZstd,
	"compress":   refuseCompress,
	"x-compress": refuseCompress,
}

// setAcceptEncoding also keeps http.Transport from decoding an answer itself.
func setAcceptEncoding(header http.Header) {
	if header["Range"] != nil {
		header.Set("Accept-Encoding", "identity") // a part of a compressed stream cannot be decoded
	} else if header.Get("Accept-Encoding") == "" {
		header.Set("Accept-Encoding", "gzip")
	}
}

type tooLarge int64

func (limit tooLarge) Error() string {
	return fmt.Sprintf("it is larger than %s, the most that the memory limit allows for one value", humanize.IBytes(uint64(limit)))
}

// readBody reads and decodes a body. The limit holds for what arrives and for each layer of it.
func readBody(ctx context.Context, method string, response *http.Response, limit int64) ([]byte, error) {
	if method == http.MethodHead || response.StatusCode == http.StatusNotModified || response.Body == http.NoBody {
		return []byte{}, nil
	}
	body, err := readAll(ctx, response.Body, response.ContentLength, limit)
	if err != nil || len(body) == 0 {
		return body, err
	}
	encodings := encodingsOf(response.Header)
	if len(encodings) > maxEncodings {
		return nil, fmt.Errorf("it is compressed %d times over, and at most %d are decoded", len(encodings), maxEncodings)
	}
	for _, encoding := range slices.Backward(encodings) {
		body, err = decode(ctx, decoders[encoding], body, limit)
		if err != nil {
			return nil, fmt.Errorf("decoding %s: %w", encoding, err)
		}
	}
	return body, nil
}

// encodingsOf gives the codings in the order in which they were applied. It passes over other
// words, such as identity, or the UTF-8 that some servers put there.
func encodingsOf(header http.Header) []string {
	var encodings []string
	for _, line := range header.Values("Content-Encoding") {
		for name := range strings.SplitSeq(line, ",") {
			name = strings.ToLower(strings.TrimSpace(name))
			if decoders[name] != nil {
				encodings = append(encodings, name)
			}
		}
	}
	return encodings
}

func decode(ctx context.Context, open decoder, encoded []byte, limit int64) ([]byte, error) {
	decoded, err := open(encoded)
	if err != nil {
		return nil, err
	}
	defer decoded.Close()
	return readAll(ctx, decoded, int64(len(encoded)), limit)
}

func readAll(ctx context.Context, from io.Reader, size, limit int64) ([]byte, error) {
	data, err := bounded.ReadAll(ctx, from, size, limit)
	if errors.Is(err, bounded.ErrTooLarge) {
		return nil, tooLarge(limit)
	}
	return data, err
}

func openGzip(encoded []byte) (io.ReadCloser, error) {
	return gzip.NewReader(bytes.NewReader(encoded))
}

// openDeflate takes the zlib format that the standard means, and the bare stream that some servers send.
func openDeflate(encoded []byte) (io.ReadCloser, error) {
	decoded, err := zlib.NewReader(bytes.NewReader(encoded))
	if errors.Is(err, zlib.ErrHeader) {
		return flate.NewReader(bytes.NewReader(encoded)), nil
	}
	return decoded, err
}

func openBrotli(encoded []byte) (io.ReadCloser, error) {
	return io.NopCloser(brotli.NewReader(bytes.NewReader(encoded))), nil
}

func openZstd(encoded []byte) (io.ReadCloser, error) {
	decoded, err := zstd.NewReader(bytes.NewReader(encoded), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	if err != nil {
		return nil, err
	}
	return decoded.IOReadCloser(), nil
}

func refuseCompress([]byte) (io.ReadCloser, error) {
	return nil, errors.New("only gzip, deflate, br and zstd are supported")
}

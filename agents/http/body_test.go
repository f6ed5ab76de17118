package http_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

// formats are the ways to compress. "raw" is deflate without zlib's header.
var formats = []string{"gzip", "deflate", "raw", "br", "zstd"}

func compress(format string, data []byte) []byte {
	var packed bytes.Buffer
	var writer io.WriteCloser
	switch format {
	case "gzip":
		writer, _ = gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	case "deflate":
		writer, _ = zlib.NewWriterLevel(&packed, zlib.BestSpeed)
	case "raw":
		writer, _ = flate.NewWriter(&packed, flate.BestSpeed)
	case "br":
		writer = brotli.NewWriterLevel(&packed, brotli.BestSpeed)
	case "zstd":
		writer, _ = zstd.NewWriter(&packed, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	}
	_, _ = writer.Write(data)
	_ = writer.Close()
	return packed.Bytes()
}

// answerWith has the server give every request this body, with a Content-Encoding line for each encoding.
func (f *fixture) answerWith(body []byte, encodings ...string) {
	f.connection.URL = serve(f, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for _, encoding := range encodings {
			w.Header().Add("Content-Encoding", strings.ReplaceAll(encoding, "raw", "deflate"))
		}
		_, _ = w.Write(body)
	})).URL
}

func TestAnyLayersOfCompressionAreDecoded(t *testing.T) {
	f := newFixture(t)
	read := f.Compile(`return (await api.fetch("")).text()`)
	testenv.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[a-zé ]{0,200}`).Draw(t, "text")
		layers := rapid.SliceOfN(rapid.SampledFrom(formats), 1, 3).Draw(t, "layers")
		body := []byte(text)
		for _, format := range layers {
			body = compress(format, body)
		}
		if rapid.Bool().Draw(t, "on one line") {
			layers = []string{strings.Join(layers, ", ")}
		}
		f.answerWith(body, layers...)
		if task := f.Run(read); string(task.Result) != `"`+text+`"` {
			t.Fatalf("got %s, %v", task.Result, task.Error)
		}
	})
}

func TestOddEncodings(t *testing.T) {
	f := newFixture(t)
	f.gives(`return (await sent("")).headers["accept-encoding"]`, `"gzip"`)
	f.gives(`return (await sent("", { headers: { range: "bytes=1-" } })).headers["accept-encoding"]`, `"identity"`)
	f.connection.Header.Set("Accept-Encoding", "br")
	f.gives(`return (await sent("")).headers["accept-encoding"]`, `"br"`)

	const read = `return (await api.fetch("")).text()`
	f.answerWith([]byte("plain"), "UTF-8")
	f.gives(read, `"plain"`)
	f.answerWith(compress("gzip", []byte("packed")), "identity,X-GZIP")
	f.gives(read, `"packed"`)
	f.gives(`return (await api.fetch("", { method: "HEAD" })).text()`, `""`)
	f.answerWith(nil, "br")
	f.gives(read, `""`)
	f.answerWith([]byte("x"), "compress")
	f.fails(`api.fetch("")`, "decoding compress: only gzip")
	f.answerWith([]byte("x"), slices.Repeat([]string{"gzip"}, 6)...)
	f.fails(`api.fetch("")`, "compressed 6 times over")
}

func TestHalfACompressedAnswerIsAnError(t *testing.T) {
	f := newFixture(t)
	for _, format := range formats {
		packed := compress(format, bytes.Repeat([]byte("some rows, "), 1000))
		f.answerWith(packed[:len(packed)/2], format)
		f.fails(`api.fetch("", { method: "POST" })`, "decoding")
	}
}

func TestTheLimitHoldsForEachLayer(t *testing.T) {
	if testing.Short() {
		t.Skip("this test compresses 200 MB")
	}
	f := newFixture(t)
	f.MaxMemory = 128 << 20
	zeros := make([]byte, 33<<20)
	for _, format := range formats {
		f.answerWith(compress(format, zeros), format)
		f.fails(`api.fetch("")`, "larger than 32 MiB", `"code":"TOO_LARGE"`)
	}
	f.answerWith(compress("br", zeros), "gzip, br")
	f.fails(`api.fetch("")`, "decoding br", `"code":"TOO_LARGE"`)
}

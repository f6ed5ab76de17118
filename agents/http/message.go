package http

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/charmap"

	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/bounded"
)

// headerOf reads pairs of a name and a value, which the Fetch API has checked to be Latin-1.
func headerOf(pairs []any) http.Header {
	header := make(http.Header, len(pairs)+2)
	for _, pair := range pairs {
		if pair, _ := pair.([]any); len(pair) == 2 {
			value, _ := charmap.ISO8859_1.NewEncoder().String(fmt.Sprint(pair[1]))
			header.Add(fmt.Sprint(pair[0]), value)
		}
	}
	if header["Accept-Encoding"] = []string{"gzip"}; header["Range"] != nil {
		header["Accept-Encoding"][0] = "identity" // a part of a gzip stream cannot be decoded
	}
	return header
}

func answerOf(response *http.Response, body []byte, secret query) agent.Fields {
	headers := make([]any, 0, len(response.Header))
	for name, values := range response.Header {
		for _, value := range values {
			headers = append(headers, []any{name, fromLatin1(value)})
		}
	}
	final := *response.Request.URL
	final.User, final.Fragment, final.RawQuery = nil, "", secret.removeFrom(final.RawQuery)
	_, statusText, _ := strings.Cut(response.Status, " ")
	return agent.Fields{
		{Key: "status", Value: response.StatusCode}, {Key: "statusText", Value: fromLatin1(statusText)},
		{Key: "url", Value: final.String()}, {Key: "redirected", Value: response.Request.Response != nil},
		{Key: "headers", Value: headers}, {Key: "body", Value: body},
	}
}

func fromLatin1(text string) string {
	decoded, _ := charmap.ISO8859_1.NewDecoder().String(text) // every byte is a character
	return decoded
}

type tooLarge int64

func (limit tooLarge) Error() string {
	return fmt.Sprintf("it is larger than %s, the most that the memory limit allows for one value", humanize.IBytes(uint64(limit)))
}

func readBody(response *http.Response, limit int64) ([]byte, error) {
	if response.Request.Method == http.MethodHead || response.Body == http.NoBody {
		return []byte{}, nil
	}
	decoded, err := decode(response)
	if err != nil {
		return nil, err
	}
	body, err := bounded.ReadAll(decoded, response.ContentLength, limit)
	if errors.Is(err, bounded.ErrTooLarge) {
		return nil, tooLarge(limit)
	}
	return body, err
}

func decode(response *http.Response) (io.Reader, error) {
	switch encoding := strings.ToLower(response.Header.Get("Content-Encoding")); encoding {
	case "gzip", "x-gzip":
		decoded, err := gzip.NewReader(response.Body)
		if errors.Is(err, io.EOF) {
			return http.NoBody, nil
		}
		return decoded, err
	case "br", "deflate", "zstd", "compress":
		return nil, fmt.Errorf("it is compressed with %s, though only gzip was asked for", encoding)
	}
	return response.Body, nil
}

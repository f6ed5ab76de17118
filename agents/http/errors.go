package http

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"

	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/netfault"
)

// failure is a TypeError, as the Fetch standard has it. It leaves out the query, which may hold a token.
func (e *exchange) failure(connection string, err error) error {
	path, _, _ := strings.Cut(e.path, "?")
	if whole, bad := url.Parse(path); bad == nil && whole.User != nil {
		path = whole.Redacted()
	}
	cause := err.Error()
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		cause = quoting.Err.Error()
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		cause = "the server closed the connection early (" + cause + ")"
	}
	failed := &agent.Error{Name: "TypeError", Code: codeOf(err)}
	if e.connected.Load() {
		cause += "; the server may have acted on the request"
		failed.Fields = netfault.InDoubt()
	}
	failed.Err = fmt.Errorf("%s %.200q on %q: %s", e.method, path, connection, cause)
	return failed
}

func codeOf(err error) string {
	if _, tooBig := errors.AsType[tooLarge](err); tooBig {
		return "TOO_LARGE"
	}
	return netfault.Code(err)
}

// isPassing tells whether another try may go better.
func isPassing(err error) bool {
	_, onSocket := errors.AsType[*net.OpError](err)
	return onSocket || codeOf(err) == netfault.Reset
}

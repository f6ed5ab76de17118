package http

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"syscall"

	"github.com/loc-host/loc-host/engine/agent"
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
		failed.Fields = agent.Fields{{Key: "inDoubt", Value: true}}
	}
	failed.Err = fmt.Errorf("%s %.200q on %q: %s", e.method, path, connection, cause)
	return failed
}

// codeOf gives the code that Node.js has for the same failure, where it has one.
func codeOf(err error) string {
	_, tooBig := errors.AsType[tooLarge](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unresolved := errors.AsType[*net.DNSError](err)
	network, _ := errors.AsType[net.Error](err)
	switch {
	case tooBig:
		return "TOO_LARGE"
	case untrusted:
		return "CERT_UNTRUSTED"
	case unresolved:
		return "ENOTFOUND"
	case errors.Is(err, context.Canceled):
		return "ABORT_ERR"
	case network != nil && network.Timeout():
		return "ETIMEDOUT"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "ECONNREFUSED"
	case errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "ECONNRESET"
	}
	return ""
}

// isPassing tells whether another try may go better.
func isPassing(err error) bool {
	_, onSocket := errors.AsType[*net.OpError](err)
	return onSocket || codeOf(err) == "ECONNRESET"
}

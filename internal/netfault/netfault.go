// Package netfault names the ways in which a network fails, alike for every agent.
package netfault

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"syscall"

	"github.com/loc-host/loc-host/engine/agent"
)

// The codes for a server that hung up, and for one that did not answer.
const (
	Reset    = "ECONNRESET"
	TimedOut = "ETIMEDOUT"
)

// Code gives the code that Node.js has for the same failure, where it has one.
func Code(err error) string {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unresolved := errors.AsType[*net.DNSError](err)
	network, _ := errors.AsType[net.Error](err)
	switch {
	case untrusted:
		return "CERT_UNTRUSTED"
	case unresolved:
		return "ENOTFOUND"
	case errors.Is(err, context.Canceled):
		return "ABORT_ERR"
	case network != nil && network.Timeout():
		return TimedOut
	case errors.Is(err, syscall.ECONNREFUSED):
		return "ECONNREFUSED"
	case errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return Reset
	}
	return ""
}

// InDoubt gives the fields of an error after which the server may or may not have acted.
func InDoubt() agent.Fields { return agent.Fields{{Key: "inDoubt", Value: true}} }

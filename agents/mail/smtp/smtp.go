// Package smtp hands the MailAgent's mail to an SMTP server.
package smtp

import (
	"context"
	"crypto/tls"
	"net"
	"time"

	"github.com/loc-host/loc-host/agents/mail"
	"github.com/loc-host/loc-host/internal/netpool"
)

// A Config describes a server.
type Config struct {
	// Address is a host and a port.
	Address string
	// User and Password log in, unless User is empty.
	User, Password string
	Security       Security
	// TLS may bring certificate authorities, or a client's certificate.
	TLS *tls.Config
	// Hello is the name by which this host introduces itself: the system's, if empty.
	Hello string
	// Pool is the most connections at once, 4 if zero.
	Pool int
	// Timeout bounds all of connecting, 10 s if zero.
	Timeout time.Duration
	// Dial replaces a plain TCP connection, as for a proxy.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Security says how a connection is encrypted. A certificate is always verified.
type Security int

const (
	// Automatic is StartTLS, or Plain if the host is localhost or a loopback address.
	Automatic Security = iota
	// StartTLS requires the server to switch to TLS before anything is sent.
	StartTLS
	// TLS speaks TLS from the start, as on port 465.
	TLS
	// Plain sends mail and password unencrypted.
	Plain
)

// A Sender is a [mail.Sender] with a pool of connections.
type Sender struct{ pool *netpool.Pool[*session] }

// New makes a sender, which connects when it is used.
func New(config Config) *Sender {
	server := netpool.Server{Address: config.Address, Timeout: config.Timeout, Dial: config.Dial}
	return &Sender{netpool.New(config.Pool, func(ctx context.Context) (*session, error) {
		return netpool.Connect(ctx, server, config.greet)
	})}
}

// Send sends the message to all of its recipients, or to none if the server refuses one.
func (s *Sender) Send(ctx context.Context, message mail.Message) error {
	letter, err := compose(message)
	if err != nil {
		return err
	}
	return s.pool.Do(ctx, func(session *session) error { return session.send(letter) })
}

// Close waits for the mail that is being sent, and closes the connections.
func (s *Sender) Close() error {
	s.pool.Close()
	return nil
}

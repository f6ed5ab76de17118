package netpool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/netfault"
)

// DefaultTimeout is for a [Server] that has no Timeout.
const DefaultTimeout = 10 * time.Second

// A Server is where and how to connect.
type Server struct {
	Address string
	// Timeout bounds dialling and greeting together. Zero means 10 s.
	Timeout time.Duration
	// Dial replaces a plain TCP connection.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Connect dials the server and has greet make a session of the socket.
func Connect[S Session](ctx context.Context, server Server, greet func(net.Conn) (S, error)) (S, error) {
	timeout := cmp.Or(server.Timeout, DefaultTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	session, err := connect(ctx, server, greet)
	if err == nil {
		return session, nil
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("no answer within %v: %w", timeout, ctx.Err())
	}
	code := netfault.Code(err)
	if own, ok := errors.AsType[*agent.Error](err); ok {
		code = own.Code
	} else if code == netfault.Reset {
		err = fmt.Errorf("the server hung up (%w)", err)
	}
	return session, &agent.Error{Code: code, Err: fmt.Errorf("connecting to %s: %w", server.Address, err)}
}

func connect[S Session](ctx context.Context, server Server, greet func(net.Conn) (S, error)) (session S, err error) {
	if server.Dial == nil {
		server.Dial = new(net.Dialer).DialContext
	}
	socket, err := server.Dial(ctx, "tcp", server.Address)
	if err != nil {
		return session, err
	}
	stop := context.AfterFunc(ctx, func() { _ = socket.Close() })
	session, err = greet(socket)
	if !stop() || err != nil {
		_ = socket.Close()
		return session, cmp.Or(err, ctx.Err())
	}
	return session, nil
}

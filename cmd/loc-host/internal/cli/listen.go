package cli

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/report"
)

// openListeners gives that of the routes, and that of the console unless it is off.
func (s *serveCommand) openListeners() ([]net.Listener, error) {
	routes, err := listen(s.listen)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	if s.console == "off" {
		return []net.Listener{routes}, nil
	}
	console, err := listen(s.console)
	if err != nil {
		return nil, fmt.Errorf("--console: %w (choose another address, or off)", err)
	}
	if !isLoopback(console) && s.options.ConsoleToken == "" {
		return nil, errors.New("a console that other machines can reach needs --console-token: it shows payloads, and runs tasks")
	}
	return []net.Listener{routes, console}, nil
}

func listen(address string) (net.Listener, error) {
	if !strings.Contains(address, ":") {
		return nil, fmt.Errorf("%q is no address: write a host and a port, as in 127.0.0.1:8080", address)
	}
	return net.Listen("tcp", address)
}

func isLoopback(listener net.Listener) bool { return listener.Addr().(*net.TCPAddr).IP.IsLoopback() }

func announce(printer *report.Printer, listeners []net.Listener) {
	message := "serving on http://" + listeners[0].Addr().String()
	if len(listeners) > 1 {
		message += ", with the console on http://" + listeners[1].Addr().String()
	}
	printer.Info(message)
}

// serveAll serves each listener with its handler. drain stops accepting, and waits for the requests
// that are being answered.
func serveAll(listeners []net.Listener, handlers []http.Handler, printer *report.Printer, stop context.CancelCauseFunc) (drain func()) {
	var servers []*http.Server
	for i, listener := range listeners {
		one := &http.Server{
			Handler: handlers[i], ErrorLog: log.New(printer, "", 0), MaxHeaderBytes: 64 << 10,
			ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
		}
		servers = append(servers, one)
		go func() { stop(one.Serve(listener)) }()
	}
	return func() {
		var draining sync.WaitGroup
		for _, one := range servers {
			draining.Go(func() { _ = one.Shutdown(context.Background()) }) // it fails only to close a listener
		}
		draining.Wait()
	}
}

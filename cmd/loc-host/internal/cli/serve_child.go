package cli

import (
	"context"
	"errors"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/loader"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/report"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/server"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/supervisor"
)

var errReplace = errors.New("a task cannot be interrupted, so the host is being replaced")

// work serves under a supervisor, until it is asked to stop or must be replaced.
func (s *serveCommand) work(command *cobra.Command, dir string, child supervisor.Child) error {
	ctx, scratch := supervised(child)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	printer := s.flags.printer(command.ErrOrStderr())
	listeners, err := child.Listeners()
	if err != nil {
		return err
	}

	if s.watch {
		stopWatching, err := s.flags.startWatching(printer)
		if err != nil {
			return err
		}
		defer stopWatching()
	}
	sites := s.flags.loader.Sites(dir, filepath.Join(scratch, "site"))
	defer sites.Close()
	host, err := s.start(ctx, child, sites, listeners[0].Addr(), printer, func() { stop(errReplace) })
	if err != nil {
		return err
	}

	debug.FreeOSMemory() // compiling leaves garbage, which an idle server would keep for minutes

	reloads := &reloader{sites: sites, host: host, printer: printer}
	if s.watch {
		if child.Restarted { // changes since the crash were not seen
			reloads.reload(ctx)
		}
		go reloads.follow(ctx, s.flags.loader.Watcher)
	}
	drain := serveAll(listeners, []http.Handler{host, host.Console(s.consoleToken, reloads.problem)}, printer, stop)
	if err := os.WriteFile(readyFile(scratch), nil, 0o600); err != nil {
		stop(err)
	} else if !child.Restarted {
		announce(printer, listeners)
	}

	<-ctx.Done()
	return stopServing(host, drain, printer, context.Cause(ctx))
}

// start puts the first site in service, for requests that will come to an address.
func (s *serveCommand) start(ctx context.Context, child supervisor.Child, sites *loader.Sites, address net.Addr, printer *report.Printer, stuck func()) (*server.Server, error) {
	site, err := sites.First(ctx, child.Restarted)
	if err != nil {
		return nil, err
	}
	db, err := s.flags.openState(ctx, child)
	if err != nil {
		return nil, err
	}
	running, ranAtCrash, err := server.OpenRunning(filepath.Join(scratchFolder(), "running"))
	if err != nil {
		return nil, err
	}
	host, err := server.Start(context.WithoutCancel(ctx), server.Options{
		State: db, Retention: s.retention, Running: running,
		Node: child.Node, Crash: server.Crash{Cause: child.Crash, Running: ranAtCrash},
		Variables: s.flags.loader.Variables, OnLog: printer.Log, Failed: printer.Failed,
		Warn: func(err error) { printer.Note(err.Error()) }, Stuck: stuck,
		MaxPayload: s.flags.loader.MaxPayload, MaxMemory: s.flags.loader.Memory, Loopback: isLoopback(address), Hosts: s.hosts,
	}, site)
	if err != nil {
		return nil, err
	}
	if err := sites.Save(site); err != nil {
		return nil, errors.Join(err, host.Stop(func() {}))
	}
	return host, nil
}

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

func stopServing(host *server.Server, drain func(), printer *report.Printer, cause error) error {
	asked := errors.Is(cause, supervisor.ErrStop)
	if asked {
		printer.Info("stopping when the running tasks have finished")
	} else {
		printer.Note(cause.Error())
	}
	switch err := host.Stop(drain); {
	case errors.Is(cause, errReplace):
		if err != nil {
			printer.Error(err)
		}
		return exitCode(supervisor.ExitReplace)
	case err != nil:
		printer.Error(err)
	case asked:
		return nil
	}
	return exitSystemError
}

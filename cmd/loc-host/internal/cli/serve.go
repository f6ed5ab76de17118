package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/history"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/supervisor"
)

// A serveCommand runs twice: as the supervisor, and with the same arguments as its child.
type serveCommand struct {
	flags                 *commonFlags
	listen                string
	console, consoleToken string
	hosts                 []string
	watch                 bool
	retention             history.Options
}

const consoleTokenVariable = "LOC_HOST_CONSOLE_TOKEN"

func newServeCommand(flags *commonFlags) *cobra.Command {
	serve := &serveCommand{flags: flags}
	command := &cobra.Command{
		Use:   "serve [DIR]",
		Short: "Serve a workspace's routes and schedules, with a history and a console",
		Long: `Serve the processes of a workspace on the routes and schedules of its loc.yaml.
With neither, each process answers GET and POST at /<name>.

Every task is kept in a history, and a web console shows where each one failed.`,
		Example: `  loc-host serve ./shop --watch
  loc-host serve --listen :8080 --console off --state /var/lib/loc-host`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			serve.consoleToken = cmp.Or(serve.consoleToken, os.Getenv(consoleTokenVariable))
			if child, ok := supervisor.Current(); ok {
				return serve.work(command, append(args, ".")[0], child)
			}
			return serve.supervise(command)
		},
	}
	set := command.Flags()
	set.SortFlags = false
	set.StringVar(&serve.listen, "listen", "127.0.0.1:8080", "the `ADDRESS` of the routes")
	set.StringArrayVar(&serve.hosts, "allow-host", nil, "a host `NAME` under which a proxy passes requests on to loopback")
	set.StringVar(&serve.console, "console", "127.0.0.1:8081", "the `ADDRESS` of the console, or off")
	set.StringVar(&serve.consoleToken, "console-token", "", "the `TOKEN` that the console asks for (default: $"+consoleTokenVariable+")")
	set.BoolVar(&serve.watch, "watch", false, "load the code and loc.yaml again when they change")
	set.Func("history-age", "the `TIME` for which tasks are kept (default 168h)", durationSetter(&serve.retention.MaxAge))
	set.Func("history-size", "the `SIZE` of history that is kept (default 1GiB)", sizeSetter(&serve.retention.MaxSize))
	return command
}

func isLoopback(address net.Addr) bool { return address.(*net.TCPAddr).IP.IsLoopback() }

// readyFile is made by a child once it serves. One that crashes sooner would do so again.
func readyFile(scratch string) string { return filepath.Join(scratch, "ready") }

// supervise holds the listeners, and keeps a child serving on them.
func (s *serveCommand) supervise(command *cobra.Command) error {
	listeners, err := s.openListeners()
	if err != nil {
		return err
	}
	return superviseService(command, s.flags, listeners)
}

// superviseService keeps a child running until a signal comes.
func superviseService(command *cobra.Command, flags *commonFlags, listeners []*supervisor.Listener) error {
	err := supervise(command, flags, func(scratch string) (supervision, error) {
		crashed := func(cause string) error {
			if os.Remove(readyFile(scratch)) != nil {
				return fmt.Errorf("the host crashed while it was starting (%s)", cause)
			}
			return nil
		}
		return supervision{Options: supervisor.Options{Listeners: listeners, Crashed: crashed}}, nil
	})
	if code, ok := errors.AsType[exitCode](err); ok {
		return despiteSignal(code) // a signal is how a server ends, so what counts is how that went
	}
	if err != nil && errors.Is(err, context.Cause(command.Context())) { // the child was leaving in good order anyway
		return despiteSignal(0)
	}
	return err
}

func (s *serveCommand) openListeners() ([]*supervisor.Listener, error) {
	routes, err := supervisor.Listen(s.listen)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	if s.console == "off" {
		return []*supervisor.Listener{routes}, nil
	}
	console, err := supervisor.Listen(s.console)
	if err != nil {
		return nil, fmt.Errorf("--console: %w (choose another address, or off)", err)
	}
	if !isLoopback(console.Address) && s.consoleToken == "" {
		return nil, errors.New("a console that other machines can reach needs --console-token: it shows payloads, and runs tasks")
	}
	return []*supervisor.Listener{routes, console}, nil
}

package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/connect"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/report"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/state"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/watch"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
)

// commonFlags are the flags of every command.
type commonFlags struct {
	connect    []string
	variables  map[string]string
	timeout    time.Duration
	memory     int64
	maxPayload int64
	state      string
	stateDB    *state.Lazy
	logLevel   agent.Level
	logJSON    bool

	watcher *watch.Watcher // nil without --watch
}

func newCommonFlags() *commonFlags {
	return &commonFlags{variables: map[string]string{}, memory: 1 << 30, maxPayload: engine.DefaultMaxPayload, logLevel: agent.LevelInfo}
}

func (f *commonFlags) addTo(command *cobra.Command) {
	set := command.PersistentFlags()
	// --connect is checked later, because an error from here would quote it, with its password.
	set.StringArrayVar(&f.connect, "connect", nil, "add or replace a connection, as `NAME=URL`")
	set.Func("var", "set a logic variable, as `NAME=VALUE`", f.setVariable)
	set.Func("timeout", "the `TIME` that a task may take (default: the process's, else 180s)", durationSetter(&f.timeout))
	set.Func("memory", "the `SIZE` of memory past which a task is stopped (default 1GiB)", sizeSetter(&f.memory))
	set.Func("max-payload", "the largest `SIZE` of a payload (default 16MiB)", sizeSetter(&f.maxPayload))
	set.StringVar(&f.state, "state", "", "the `DIR` or URL of the state database (default: the workspace's .loc-host)")
	set.Func("log-level", "the least `LEVEL` to show: trace, debug, info, warn or error (default info)", func(text string) error {
		return f.logLevel.UnmarshalText([]byte(text))
	})
	set.Func("log-format", "the `FORMAT` of standard error: text or json (default text)", f.setLogFormat)

	complete := func(flag string, values ...string) {
		_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
	}
	complete("log-level", "trace", "debug", "info", "warn", "error")
	complete("log-format", "text", "json")
}

func (f *commonFlags) setVariable(text string) error {
	name, value, ok := strings.Cut(text, "=")
	if !ok || name == "" {
		return errors.New("write NAME=VALUE")
	}
	f.variables[name] = value
	return nil
}

func durationSetter(duration *time.Duration) func(string) error {
	return func(text string) (err error) {
		if *duration, err = time.ParseDuration(text); err != nil || *duration <= 0 {
			return errors.New("write a time above zero with its unit, such as 30s, 5m or 48h")
		}
		return nil
	}
}

func (f *commonFlags) setLogFormat(text string) error {
	if f.logJSON = text == "json"; !f.logJSON && text != "text" {
		return errors.New("write text or json")
	}
	return nil
}

func sizeSetter(size *int64) func(string) error {
	return func(text string) error {
		bytes, err := humanize.ParseBytes(text)
		if err != nil || bytes == 0 || bytes >= math.MaxInt64 {
			return errors.New("write a size above zero, such as 512MiB")
		}
		*size = int64(bytes)
		return nil
	}
}

// connections gives the URL of each --connect.
func (f *commonFlags) connections() (map[string]string, error) {
	urls := map[string]string{}
	for _, text := range f.connect {
		name, url, ok := strings.Cut(text, "=")
		if !ok || name == "" || strings.Contains(name, ":") {
			return nil, errors.New("--connect needs NAME=URL, such as shop=sqlite:shop.db")
		}
		if err := connect.CheckURL(url); err != nil {
			return nil, fmt.Errorf("--connect %s: %w", name, err)
		}
		urls[name] = url
	}
	return urls, nil
}

func (f *commonFlags) printer(out io.Writer) *report.Printer {
	colour := isTerminal(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return &report.Printer{Out: out, Colour: colour, JSON: f.logJSON, Level: f.logLevel}
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/loader"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/logictest"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/report"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/supervisor"
)

type testCommand struct {
	flags   *commonFlags
	pattern *regexp.Regexp
	junit   string
	watch   bool

	journal *logictest.Journal // nil without a supervisor
	// passed has the files whose tests have passed, and that no change has touched since.
	passed map[string]*logictest.File
}

func newTestCommand(flags *commonFlags) *cobra.Command {
	test := &testCommand{flags: flags, passed: map[string]*logictest.File{}}
	command := &cobra.Command{
		Use:   "test [DIR | FILE]...",
		Short: "Run the tests of your logic, with every agent mocked",
		Long: `Run the *.test.js and *.test.ts files in and below a folder, by default this one.

Tests import test, expect, runProcess and runLogic from "loc-host/test". They reach
no connection unless --connect names it: as NAME for the one in loc.yaml, or as
NAME=URL. Each may take 5s, or as long as --timeout says.

Exit codes: 0 all passed, 1 a test failed, 2 no test was found or could run.`,
		Example: `  loc-host test
  loc-host test ./order --run 'out of stock' --watch
  loc-host test --junit report.xml --connect shop=postgres://localhost/shop_test`,
		RunE: test.run,
	}
	command.Flags().Func("run", "run only the tests whose names match the regular expression `PATTERN`", func(text string) (err error) {
		test.pattern, err = regexp.Compile(text)
		return err
	})
	command.Flags().StringVar(&test.junit, "junit", "", "also write the results to a `FILE` as JUnit XML")
	command.Flags().BoolVar(&test.watch, "watch", false, "after each change, run the tests that it touches and those that failed")
	return command
}

func (t *testCommand) run(command *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	real, err := t.flags.loader.RealConnections()
	if err != nil {
		return err
	}
	work := func() error { return t.runOnce(command, paths, real) }
	if t.watch {
		work = func() error { return t.runAtEachChange(command, paths, real) }
	}
	if child, ok := supervisor.Current(); ok {
		return t.asChild(command, child, work)
	}
	if supervisor.CanPassOutput {
		return t.supervise(command)
	}
	return work()
}

func (t *testCommand) runAtEachChange(command *cobra.Command, paths []string, real loader.RealConnections) error {
	return rerun(command, t.flags, func() error {
		defer t.journal.Reset()
		changed := t.flags.loader.Watcher.TakeChanged()
		maps.DeleteFunc(t.passed, func(_ string, file *logictest.File) bool { return changed.Touches(file.Reads) })
		for _, path := range paths {
			t.flags.loader.Watcher.AddTree(path)
			t.flags.loader.WatchSettings(path)
		}
		return t.runOnce(command, paths, real)
	})
}

func (t *testCommand) runOnce(command *cobra.Command, paths []string, real loader.RealConnections) error {
	ctx, started := command.Context(), time.Now()
	found, err := logictest.Find(paths)
	if err != nil {
		return err
	}
	host := t.flags.loader.TestHost(real)
	defer host.Close()
	results := t.flags.printer(command.OutOrStdout())
	results.JSON = false // that is a format of standard error

	files, found := t.withoutPassed(found)
	if len(files) > 0 {
		t.flags.printer(command.ErrOrStderr()).Info("keeping the results of " + english.Plural(len(files), "untouched file", ""))
	}
	for file := range logictest.Run(ctx, host, found, logictest.Options{
		Pattern: t.pattern, Timeout: t.flags.loader.Timeout, Variables: t.flags.loader.Variables, Serial: len(real.Names) > 0,
		OnLog: t.flags.printer(command.ErrOrStderr()).Log, Journal: t.journal,
	}) {
		if t.journal.Show(file.Path) {
			results.TestFile(file)
		}
		if totals := logictest.Count(file); totals.Failed+totals.Broken == 0 {
			t.passed[file.Path] = file
		}
		files = append(files, file)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return t.conclude(results, files, time.Since(started))
}

// withoutPassed gives the results that still hold, and the files that must run.
func (t *testCommand) withoutPassed(paths []string) (kept []*logictest.File, others []string) {
	for _, path := range paths {
		if file := t.passed[path]; file != nil {
			kept = append(kept, file)
		} else {
			others = append(others, path)
		}
	}
	return kept, others
}

func (t *testCommand) conclude(results *report.Printer, files []*logictest.File, duration time.Duration) error {
	totals := logictest.Count(files...)
	if totals == (logictest.Totals{}) {
		return errors.Join(fmt.Errorf("no test has a name that matches --run %s", t.pattern), t.writeJUnit(files, duration))
	}
	results.TestSummary(files, duration)
	switch err := t.writeJUnit(files, duration); {
	case err != nil:
		return fmt.Errorf("--junit: %w", err)
	case totals.Tests() == 0:
		return exitNothingRan
	case totals.Failed+totals.Broken > 0:
		return exitFailed
	}
	return nil
}

func (t *testCommand) writeJUnit(files []*logictest.File, duration time.Duration) error {
	if t.junit == "" {
		return nil
	}
	text, err := logictest.JUnit(files, duration, func(failure *logictest.Failure) string {
		var details strings.Builder
		(&report.Printer{Out: &details, Level: t.flags.logLevel}).TestFailure(failure)
		return details.String()
	})
	if err = cmp.Or(err, os.MkdirAll(filepath.Dir(t.junit), 0o777)); err != nil {
		return err
	}
	return os.WriteFile(t.junit, text, 0o666)
}

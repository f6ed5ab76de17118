// Package check finds the mistakes in a tree of workspaces and processes, and runs nothing.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/loader"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/report"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/server"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/workspace"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/problem"
)

// ErrProblems means that there were problems, and that they have been printed.
var ErrProblems = errors.New("the check found problems")

// A checker collects the problems of workspaces and processes.
type checker struct {
	loader   *loader.Loader
	host     *engine.Host
	railways *report.Printer
	notes    *report.Printer

	seen     map[string]bool // by path
	problems problem.List
}

// Folder checks all that is in and below a folder. It prints each process's order to railways, and the problems to notes.
func Folder(ctx context.Context, l *loader.Loader, dir string, railways, notes *report.Printer) error {
	if _, err := l.Connections(); err != nil {
		return err
	}
	if err := workspace.NeedFolder(dir); err != nil {
		return err
	}
	c := &checker{loader: l, host: l.Unconnected(), railways: railways, notes: notes, seen: map[string]bool{}}
	c.workspace(ctx, dir)
	if len(c.seen)+len(c.problems) == 0 {
		// Nothing here looks like a logic. If there are files that should, building them says why.
		target, err := workspace.Resolve([]string{dir})
		if c.add(err); err == nil {
			c.process(ctx, target)
		}
		if len(c.problems) == 1 && c.problems[0].File == "" {
			return c.problems
		}
	}
	return cmp.Or(ctx.Err(), c.finish())
}

// workspace checks a folder with the settings that apply to it, and all that is below it.
func (c *checker) workspace(ctx context.Context, dir string) {
	w, err := workspace.Find(dir)
	if c.add(err); w == nil {
		w = &workspace.Workspace{Dir: dir} // the logics can be checked without their settings
	}
	unread, _ := errors.AsType[problem.List](err)
	if err == nil {
		c.add(w.CheckConnections())
	}
	served, err := w.Served(dir)
	c.add(err)
	c.triggers(w, served, unread)

	below := workspace.Below(dir)
	for _, name := range slices.Sorted(maps.Keys(served)) {
		if !slices.Contains(below.Workspaces, served[name].Folder()) {
			c.process(ctx, served[name])
		}
	}
	for _, folder := range below.Processes {
		target, err := w.Process(folder)
		if c.add(err); err == nil {
			c.process(ctx, target)
		}
	}
	for _, folder := range below.Workspaces {
		c.workspace(ctx, folder)
	}
	for _, folder := range below.Embedded {
		c.notes.Note(folder + " is left out: it is below a Go package, which may have agents of its own")
	}
}

// triggers checks the routes and schedules, but for those in which reading has found a mistake already.
func (c *checker) triggers(w *workspace.Workspace, served map[string]*workspace.Target, unread problem.List) {
	routes, err := w.Routes()
	c.add(err)
	site := server.Site{Routes: routes, Schedules: w.Schedules(), Processes: map[string]server.Process{}}
	if len(site.Routes)+len(site.Schedules) == 0 {
		return // the folder may never be served
	}
	for name := range served {
		site.Processes[name] = server.Process{}
	}
	for _, found := range site.Check() {
		if !slices.ContainsFunc(unread, func(p problem.Problem) bool { return p.Line == found.Line }) {
			if unread == nil {
				found.Source = w.TriggerLine(found.Line)
			}
			c.problems = append(c.problems, found)
		}
	}
}

func (c *checker) process(ctx context.Context, target *workspace.Target) {
	if c.seen[target.Path()] {
		return
	}
	c.seen[target.Path()] = true
	source, _, err := c.loader.Source(target)
	c.add(err)

	// A listed file that is missing has been reported, with its line.
	listed := len(source.Logics)
	source.Logics = slices.DeleteFunc(source.Logics, func(logic engine.Logic) bool {
		_, err := os.Stat(filepath.Join(source.Dir, logic.File))
		return err != nil || logic.File == "."
	})
	if listed > 0 && len(source.Logics) == 0 {
		return
	}
	process, err := c.host.Check(ctx, source)
	if c.add(loader.InFolder(source.Dir, err)); process != nil && len(source.Logics) == listed {
		c.railways.Order(target.Label(), process.Logics())
	}
}

func (c *checker) add(err error) {
	if problems, ok := errors.AsType[problem.List](err); ok {
		c.problems = append(c.problems, problems...)
	} else if err != nil {
		c.problems = append(c.problems, problem.Problem{Message: err.Error()})
	}
}

func (c *checker) finish() error {
	var problems problem.List
	for _, found := range c.problems.Sorted() {
		// A check often runs where the secrets are not, as in CI.
		if workspace.IsUnset(found) {
			c.notes.Note(found.Place() + ": " + found.Message + " here, and must be wherever this runs")
		} else {
			problems = append(problems, found)
		}
	}
	processes := english.Plural(len(c.seen), "process", "processes")
	if problems == nil {
		c.notes.Info("no problems in " + processes)
		return nil
	}
	c.notes.Error(problems)
	c.notes.Note(fmt.Sprint(english.Plural(len(problems), "problem", ""), " in ", processes))
	return ErrProblems
}

// Package loader joins a workspace, the command's flags, the agents and the engine. Every command gets
// its compiled processes here: one, all of a site, or those of a test.
package loader

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/connect"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/state"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/watch"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/workspace"
	"github.com/loc-host/loc-host/engine"
)

// A Loader compiles processes as the flags of every command say. It must be closed.
type Loader struct {
	// Connect has each --connect as it was written, and StateLocation is --state.
	Connect       []string
	StateLocation string
	// Variables and Timeout, if it is not zero, override those of the workspace.
	Variables          map[string]string
	Timeout            time.Duration
	Memory, MaxPayload int64
	// Watcher, if there is one, follows all that is loaded.
	Watcher *watch.Watcher

	state *state.Lazy
}

// Connections gives the URL of each --connect.
func (l *Loader) Connections() (map[string]string, error) {
	urls := map[string]string{}
	for _, text := range l.Connect {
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

// Source gives a process as its settings and the flags have it, and its workspace's variables.
func (l *Loader) Source(target *workspace.Target) (source engine.Source, variables map[string]string, err error) {
	source, variables, err = target.Source(l.Variables)
	source.Timeout = cmp.Or(l.Timeout, source.Timeout)
	if l.Watcher != nil {
		source.OnRead = l.Watcher.Add
		for _, logic := range source.Logics { // one may be missing, so that nothing is compiled
			l.Watcher.Add(filepath.Join(source.Dir, logic.File))
		}
	}
	return source, variables, err
}

// WatchSettings follows the files that decide the workspace of a folder, also if they are wrong or missing.
func (l *Loader) WatchSettings(dir string) {
	if l.Watcher == nil {
		return
	}
	for _, name := range workspace.SettingsFiles(dir) {
		l.Watcher.Add(name)
	}
}

// UseState chooses the state database, which then stays the same until the command ends.
func (l *Loader) UseState(w *workspace.Workspace) {
	if l.state == nil {
		l.state = state.NewLazy(w.State(l.StateLocation))
	}
}

// State gives the state database of the workspace that was loaded first.
func (l *Loader) State() *state.Lazy { return l.state }

// Close follows the end of every task, so nothing can be lost.
func (l *Loader) Close() {
	if l.state != nil {
		_ = l.state.Close()
	}
}

// Package watch tells when the sources or settings in a folder have changed.
package watch

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

// quiet is how long a folder must rest, as an editor saves in several steps.
const quiet = 50 * time.Millisecond

// Start watches a folder, those below it, and those that others lists after each change, until ctx ends.
// Calls of changed do not overlap.
func Start(ctx context.Context, dir string, others func() []string, changed func()) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	if err := addTree(watcher, dir); err != nil {
		_ = watcher.Close()
		return err
	}
	addOthers := func() {
		for _, other := range others() {
			_ = watcher.Add(other) // it may be gone again already
		}
	}
	addOthers()
	go func() {
		defer watcher.Close()
		var rested <-chan time.Time
		for {
			select {
			case <-ctx.Done():
				return
			case <-rested:
				_ = addTree(watcher, dir) // a folder may be gone again already
				changed()
				addOthers()
			case <-watcher.Errors: // events were lost
				rested = time.After(quiet)
			case event := <-watcher.Events:
				if matters(event) {
					rested = time.After(quiet)
				}
			}
		}
	}()
	return nil
}

// addTree watches folders, not files, which an editor may replace by renaming.
func addTree(watcher *fsnotify.Watcher, root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return err
		case path != root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		}
		return watcher.Add(path)
	})
}

// matters leaves out what logic itself writes, such as a SQLite file.
func matters(event fsnotify.Event) bool {
	extension := strings.ToLower(filepath.Ext(event.Name))
	if slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".json", ".txt", ".yaml", ".env"}, extension) {
		return event.Op != fsnotify.Chmod
	}
	info, err := os.Stat(event.Name)
	return err == nil && info.IsDir() && event.Has(fsnotify.Create) || err != nil && extension == ""
}

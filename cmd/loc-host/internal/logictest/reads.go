package logictest

import (
	"maps"
	"slices"
	"sync"
)

// reads are the files and folders that something was built from. They are safe for concurrent use.
type reads struct {
	mu    sync.Mutex
	names map[string]bool
}

func (r *reads) add(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.names == nil {
		r.names = map[string]bool{}
	}
	r.names[name] = true
}

// observer gives a function that notes each read and tells the watcher of it, or nil if nothing is watched.
func (r *reads) observer(watcher func(string)) func(string) {
	if watcher == nil {
		return nil
	}
	return func(name string) {
		watcher(name)
		r.add(name)
	}
}

func (r *reads) list() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.names))
}

package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/loc-host/loc-host/engine"
)

// A Tree has the folders of note below a folder.
type Tree struct {
	// Workspaces have a loc.yaml of their own. What is below them is not listed.
	Workspaces []string
	Processes  []string
	// Embedded are processes below a Go package. They have the agents of the program that embeds them.
	Embedded []string
}

// Below looks through all the folders under a folder.
func Below(root string) (tree Tree) {
	tree.walk(root, false)
	return tree
}

func (t *Tree) walk(parent string, inGoPackage bool) {
	entries, _ := os.ReadDir(parent) // what cannot be read cannot be run either
	for _, entry := range entries {
		dir := filepath.Join(parent, entry.Name())
		if !entry.IsDir() || IsIgnored(entry.Name()) || entry.Name() == "generic-logic" {
			continue
		}
		switch {
		case isRoot(dir):
			t.Workspaces = append(t.Workspaces, dir)
			continue
		case !engine.HasLogics(engine.Source{Dir: dir}):
		case inGoPackage:
			t.Embedded = append(t.Embedded, dir)
		default:
			t.Processes = append(t.Processes, dir)
		}
		t.walk(dir, inGoPackage || isGoPackage(dir))
	}
}

func isGoPackage(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return filepath.Ext(entry.Name()) == ".go" })
}

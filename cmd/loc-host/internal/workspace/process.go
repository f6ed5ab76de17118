package workspace

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/problem"
	"github.com/loc-host/loc-host/internal/suggest"
)

// A Target is a process, and the workspace that it belongs to.
type Target struct {
	*Workspace
	dir     string
	process process
}

// Folder is the one that the process's files are named from.
func (t *Target) Folder() string { return t.dir }

// ListsLogics tells whether loc.yaml names the process's logics, so that they are not found in its folder.
func (t *Target) ListsLogics() bool { return len(t.process.logics) > 0 }

// Path tells the process from all others: it is its folder's, or if it has none, its key after the workspace's.
func (t *Target) Path() string { return filepath.Join(relative(t.dir), t.process.folderless) }

// Label is the path as a person reads it.
func (t *Target) Label() string {
	if t.Path() == "." {
		return folderName(t.dir)
	}
	return t.Path()
}

// Resolve finds what a command line names: a folder, a process in loc.yaml, or logic files in order.
func Resolve(args []string) (*Target, error) {
	switch first := args[0]; {
	case len(args) == 1 && isDir(first):
		target, err := resolveFolder(first)
		if err != nil {
			return nil, err
		}
		return target, target.refuseParent()
	case len(args) == 1 && !exists(first):
		return ResolveName(".", first)
	default:
		return resolveFiles(args)
	}
}

// refuseParent names the processes below a workspace's folder that is none itself.
func (t *Target) refuseParent() error {
	if t.text == nil || len(t.process.logics) > 0 || engine.HasLogics(engine.Source{Dir: t.dir}) {
		return nil
	}
	below := Below(t.dir).Processes
	if len(below) == 0 {
		return nil // building it says what is wrong
	}
	return problem.List{{Message: "the folder " + t.dir + " has no logic of its own", Fix: "Name one of its processes: " + suggest.List(below) + "."}}
}

// StartOf gives the folder at or above which [Resolve] looks for the workspace.
func StartOf(args []string) string {
	switch first := args[0]; {
	case isDir(first):
		return first
	case len(args) == 1 && !exists(first):
		return "."
	default:
		return filepath.Dir(first)
	}
}

func resolveFolder(dir string) (*Target, error) {
	w, err := Find(dir)
	if err != nil {
		return nil, err
	}
	return w.Process(dir)
}

// Process gives the process in a folder of the workspace.
func (w *Workspace) Process(dir string) (*Target, error) {
	name, err := between(w.Dir, dir)
	if err != nil {
		return nil, err
	}
	if name == "." {
		if name = folderName(dir); isDir(filepath.Join(dir, name)) {
			name = "" // an entry of that name is the sub-folder's
		}
	}
	return &Target{w, dir, w.processes[filepath.ToSlash(name)]}, nil
}

// ResolveName finds a process by the name that the loc.yaml at or above a folder would know it by.
func ResolveName(dir, name string) (*Target, error) {
	w, err := Find(dir)
	if err != nil {
		return nil, err
	}
	isFolder := filepath.IsLocal(name) && !strings.HasPrefix(name, ".") && isDir(filepath.Join(w.Dir, name))
	if _, listed := w.processes[name]; !listed && !isFolder {
		return nil, w.noSuchProcess(dir, name)
	}
	return w.named(name), nil
}

func (w *Workspace) named(name string) *Target {
	p, dir := w.processes[name], filepath.Join(w.Dir, name)
	if !isDir(dir) {
		dir, p.name, p.folderless = w.Dir, cmp.Or(p.name, name), name
	}
	return &Target{w, dir, p}
}

func (w *Workspace) noSuchProcess(dir, name string) error {
	missing := problem.Problem{Message: "there is no folder or file " + name, Fix: "Name a folder that holds logic files."}
	names := slices.Sorted(maps.Keys(w.processes))
	if len(names) > 0 {
		missing.Message = fmt.Sprintf("there is no folder, file or process %s (%s has %s)", name, FileName, suggest.List(names))
	}
	parent := filepath.Dir(filepath.Clean(name))
	siblings, _ := os.ReadDir(filepath.Join(dir, parent))
	for _, sibling := range siblings {
		names = append(names, filepath.Join(parent, sibling.Name()))
	}
	if nearest, near := suggest.Nearest(name, names); near {
		missing.Fix = "Did you mean " + nearest + "?"
	}
	return problem.List{missing}
}

// resolveFiles keeps the settings of the first file's folder, and of those of its logics that are among the files.
func resolveFiles(files []string) (*Target, error) {
	var logics []logic
	for _, file := range files {
		if isDir(file) {
			return nil, problem.List{{Message: file + " is a folder: name one folder, or only files", Fix: "A payload goes after --data, in quotes."}}
		}
		logics = append(logics, logic{file: file})
	}
	target, err := resolveFolder(filepath.Dir(files[0]))
	if err != nil {
		return nil, err
	}
	for i, l := range logics {
		for _, listed := range target.process.logics {
			if relative(listed.file) == relative(l.file) {
				logics[i].identity = listed.identity
				break
			}
		}
	}
	target.process.logics = logics
	return target, nil
}

// pathInWorkspace is empty for the workspace's own folder, and for one that a link puts outside it.
func (t *Target) pathInWorkspace() string {
	path, err := between(t.Dir, t.dir)
	if err != nil || path == "." || !filepath.IsLocal(path) {
		return ""
	}
	return filepath.ToSlash(path)
}

// Source gives the process for the engine to compile, and the workspace's variables. A variable
// that is overridden is left out, so the names in it need not be set.
func (t *Target) Source(overridden map[string]string) (source engine.Source, shared map[string]string, err error) {
	var problems problem.List
	resolve := func(variables map[string]value) map[string]string {
		resolved := map[string]string{}
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			if _, ok := overridden[name]; !ok {
				resolved[name] = t.env.resolve(variables[name], &problems)
			}
		}
		return resolved
	}

	p := t.process
	source = engine.Source{
		Dir: t.dir, Name: p.name, DefaultName: t.pathInWorkspace(), PermanentIdentity: p.permanent, Revision: p.revision,
		Timeout: p.timeout, Reuse: p.reuse, Variables: resolve(p.variables),
	}
	for _, l := range p.logics {
		file, err := between(t.dir, l.file)
		if err != nil || !exists(l.file) {
			problems = append(problems, l.place.With(problem.Redact("there is no file "+l.file), ""))
		}
		source.Logics = append(source.Logics, engine.Logic{
			File: filepath.ToSlash(file), Name: l.name, PermanentIdentity: l.permanent, Revision: l.revision,
			Variables: resolve(l.variables),
		})
	}
	shared = resolve(t.variables)
	return source, shared, problems.Err()
}

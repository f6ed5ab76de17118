// Package workspace reads loc.yaml, and finds the process that a command line names.
package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/loc-host/loc-host/internal/problem"
	"github.com/loc-host/loc-host/internal/yamlfile"
)

// FileName is the name of a workspace's settings.
const FileName = "loc.yaml"

// A Workspace is the folder of a loc.yaml, with its settings.
type Workspace struct {
	// Dir is relative to the working directory, if it can be.
	Dir string

	text        []byte
	connections map[string]connection
	variables   map[string]value
	processes   map[string]process
	routes      []Route
	schedules   []Schedule
	env         environment
}

type connection struct {
	url, user, password, pool, reconnect value
	headers                              map[string]value
}

type process struct {
	identity
	logics  []logic
	timeout time.Duration
	reuse   bool
	retries int

	folderless string // the key of a process that has no folder
}

type logic struct {
	identity
	file  string
	place problem.Problem // in loc.yaml
}

// identity has the settings that processes and logics share.
type identity struct {
	name, permanent string
	revision        int
	variables       map[string]value
}

// Find reads the nearest loc.yaml at or above a folder. Without one, the folder is a workspace
// with no settings. With mistakes in the file, it gives what it could read as well as the error.
func Find(dir string) (*Workspace, error) {
	root, ok := Root(dir)
	switch {
	case !ok:
		_, err := readEnvFiles() // nothing refers to them, but a mistake in them is still one
		return &Workspace{Dir: dir}, err
	case !exists(filepath.Join(root, FileName)):
		return nil, fmt.Errorf("%s would be ignored: rename it to %s", relative(filepath.Join(root, misnamed)), FileName)
	}
	return read(relative(root))
}

// misnamed is the other spelling of FileName, which is refused so that it is not passed over.
const misnamed = "loc.yml"

func isRoot(dir string) bool {
	return exists(filepath.Join(dir, FileName)) || exists(filepath.Join(dir, misnamed))
}

// Root gives the absolute path of the nearest folder with settings, at or above a folder.
func Root(dir string) (string, bool) {
	dir, _ = filepath.Abs(dir) // without a working directory, reading it fails later
	for ; !isRoot(dir); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
	return dir, true
}

// SettingsFiles lists the files that would change what [Find] gives, or which packages are installed,
// whether or not they exist. Outside a workspace it stops at the folder's parent.
func SettingsFiles(dir string) []string {
	names := envFiles()
	dir, _ = filepath.Abs(dir)
	top, ok := Root(dir)
	if !ok {
		top = filepath.Dir(dir)
	}
	for ; ; dir = filepath.Dir(dir) {
		for _, name := range []string{FileName, misnamed, ".env", "package-lock.json"} {
			names = append(names, filepath.Join(dir, name))
		}
		if dir == top {
			return names
		}
	}
}

func read(dir string) (_ *Workspace, err error) {
	files := Files{Dir: dir}
	if files.Settings, err = os.ReadFile(filepath.Join(dir, FileName)); err != nil {
		return nil, err
	}
	if files.Env, err = readEnvironment(dir); err != nil {
		return nil, err
	}
	return files.Open()
}

// Files are a workspace's loc.yaml and .env, as they were when it was found.
type Files struct {
	Dir      string
	Settings []byte
	Env      map[string]string
}

// Files gives what the workspace was read from.
func (w *Workspace) Files() Files { return Files{w.Dir, w.text, w.env} }

// Open gives the workspace that the files describe.
func (f Files) Open() (*Workspace, error) {
	w := &Workspace{Dir: f.Dir, text: f.Settings, env: f.Env}
	return w, yamlfile.Read(filepath.Join(f.Dir, FileName), f.Settings, w.readSettings)
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func folderName(dir string) string {
	absolute, _ := filepath.Abs(dir)
	return filepath.Base(absolute)
}

// relative shortens a path for messages.
func relative(name string) string {
	if short, err := between(".", name); err == nil {
		return short
	}
	return name
}

// between gives the path that leads from a folder to a name. It follows links in the folders, as
// ".." will.
func between(dir, name string) (string, error) {
	resolve := func(dir string) string {
		dir, _ = filepath.Abs(dir)
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			return resolved
		}
		return dir
	}
	if isDir(name) {
		return filepath.Rel(resolve(dir), resolve(name))
	}
	return filepath.Rel(resolve(dir), filepath.Join(resolve(filepath.Dir(name)), filepath.Base(name)))
}

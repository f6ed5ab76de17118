// Package layout knows where a workspace's files are, on disk or in an fs.FS. The host and the tools for authors share it.
package layout

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// SettingsFile is the name of a workspace's settings.
	SettingsFile = "loc.yaml"
	// MisnamedSettingsFile is its other spelling, which is refused so that it is not passed over.
	MisnamedSettingsFile = "loc.yml"
)

// Files are those of FS, or of the disk if that is nil. Names have the system's separator either way.
type Files struct{ FS fs.FS }

// InFS gives a name as an fs.FS takes it.
func InFS(name string) string { return path.Clean(filepath.ToSlash(name)) }

func (f Files) stat(name string) (fs.FileInfo, error) {
	if f.FS != nil {
		return fs.Stat(f.FS, InFS(name))
	}
	return os.Stat(name)
}

// ReadFile is like [os.ReadFile].
func (f Files) ReadFile(name string) ([]byte, error) {
	if f.FS != nil {
		return fs.ReadFile(f.FS, InFS(name))
	}
	return os.ReadFile(name)
}

// ReadDir is like [os.ReadDir].
func (f Files) ReadDir(name string) ([]fs.DirEntry, error) {
	if f.FS != nil {
		return fs.ReadDir(f.FS, InFS(name))
	}
	return os.ReadDir(name)
}

// Exists tells whether there is a file or folder of that name.
func (f Files) Exists(name string) bool {
	_, err := f.stat(name)
	return err == nil
}

// IsDir tells whether there is a folder of that name.
func (f Files) IsDir(name string) bool {
	info, err := f.stat(name)
	return err == nil && info.IsDir()
}

func (f Files) absolute(name string) string {
	if f.FS != nil {
		return filepath.Clean(name)
	}
	name, _ = filepath.Abs(name) // without a working directory, reading it fails later
	return name
}

// FolderName gives a folder's own name, also for ".".
func (f Files) FolderName(dir string) string {
	if f.absolute(dir) == "." {
		return "process" // as the engine names the root of an fs.FS
	}
	return filepath.Base(f.absolute(dir))
}

// Relative shortens a path for messages.
func (f Files) Relative(name string) string {
	if short, err := f.Between(".", name); err == nil {
		return short
	}
	return name
}

// Between gives the path that leads from a folder to a name. It follows links in the folders, as ".." will.
func (f Files) Between(dir, name string) (string, error) {
	if f.IsDir(name) {
		return filepath.Rel(f.resolve(dir), f.resolve(name))
	}
	return filepath.Rel(f.resolve(dir), filepath.Join(f.resolve(filepath.Dir(name)), filepath.Base(name)))
}

func (f Files) resolve(dir string) string {
	dir = f.absolute(dir)
	if f.FS != nil {
		return dir
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}

// IsRoot tells whether a folder has settings.
func (f Files) IsRoot(dir string) bool {
	return f.Exists(filepath.Join(dir, SettingsFile)) || f.Exists(filepath.Join(dir, MisnamedSettingsFile))
}

// Root gives the absolute path of the nearest folder with settings, at or above a folder.
func (f Files) Root(dir string) (string, bool) {
	for dir = f.absolute(dir); !f.IsRoot(dir); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
	return dir, true
}

// SettingsFiles lists the files on disk that decide a folder's settings, or which packages are installed,
// whether or not they exist. Outside a workspace it stops at the folder's parent.
func SettingsFiles(dir string, envFiles []string) []string {
	disk := Files{}
	names := slices.Clone(envFiles)
	dir = disk.absolute(dir)
	top, ok := disk.Root(dir)
	if !ok {
		top = filepath.Dir(dir)
	}
	for ; ; dir = filepath.Dir(dir) {
		for _, name := range []string{SettingsFile, MisnamedSettingsFile, ".env", "package-lock.json"} {
			names = append(names, filepath.Join(dir, name))
		}
		if dir == top {
			return names
		}
	}
}

// IsIgnored tells whether a folder is left out when processes are looked for.
func IsIgnored(folder string) bool {
	return strings.HasPrefix(folder, ".") || strings.HasPrefix(folder, "_") || folder == "node_modules"
}

// Package tree makes a files.Store of anything that has directories and links, so that a folder
// and an SFTP server follow the same rules and give the same errors.
package tree

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"time"

	"github.com/loc-host/loc-host/agents/files"
	"github.com/loc-host/loc-host/agents/files/internal/partial"
)

// An FS is a root. The paths that it gets are relative to it, and pass through no link.
type FS interface {
	// Path is the root's own absolute path, without links.
	Path() (string, error)
	Lstat(name string) (fs.FileInfo, error)
	Readlink(name string) (string, error)
	ReadDir(name string) ([]fs.DirEntry, error)
	// Open gives a file and its size. The size is of what was opened, should the name be replaced.
	Open(name string) (io.ReadCloser, int64, error)
	// Replace puts the data in a file's place, whole or not at all. old is nil for a new file.
	Replace(name string, data []byte, old fs.FileInfo) error
	Mkdir(name string) error
	Remove(name string) error
	RemoveDirectory(name string) error
}

// A Store is a [files.Store]. It is the function that lends an [FS] to one call.
type Store func(ctx context.Context, use func(FS) error) error

// abandoned is the age at which a partial file is taken to be from a host that died while writing.
const abandoned = 24 * time.Hour

var errSpecial = errors.New("it is a device, pipe or socket, not a file")

// Get gives a file's content.
func (s Store) Get(ctx context.Context, name string, limit int64) (data []byte, err error) {
	err = s(ctx, func(root FS) error {
		found, err := walk{FS: root}.to(name)
		if err == nil {
			data, err = read(ctx, root, found, limit)
		}
		return err
	})
	return data, err
}

func read(ctx context.Context, root FS, found place, limit int64) ([]byte, error) {
	if err := found.needFile(); err != nil {
		return nil, err
	}
	file, size, err := root.Open(found.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return files.ReadAll(ctx, file, size, limit)
}

// Put makes or replaces a file. Through a link it replaces the link's target.
func (s Store) Put(ctx context.Context, name string, data []byte) error {
	return s(ctx, func(root FS) error {
		found, err := walk{FS: root, mayBeNew: true}.to(name)
		if err == nil && found.info != nil {
			err = found.needFile()
		}
		if err != nil {
			return err
		}
		return root.Replace(found.path, data, found.info)
	})
}

// Delete removes a file, an empty directory, or a link but not its target.
func (s Store) Delete(ctx context.Context, name string) error {
	return s(ctx, func(root FS) error {
		found, err := walk{FS: root, stopAtLink: true}.to(name)
		if err != nil {
			return err
		}
		if !found.info.IsDir() {
			return root.Remove(found.path)
		}
		if entries, err := list(root, found.path); err == nil && len(entries) > 0 {
			return files.ErrNotEmpty
		}
		return root.RemoveDirectory(found.path)
	})
}

// List gives what is in a directory.
func (s Store) List(ctx context.Context, name string) (entries []files.Entry, err error) {
	err = s(ctx, func(root FS) error {
		found, err := walk{FS: root, directory: true}.to(name)
		if err == nil {
			entries, err = list(root, found.path)
		}
		return err
	})
	return entries, err
}

func list(root FS, dir string) ([]files.Entry, error) {
	all, err := root.ReadDir(dir)
	entries := make([]files.Entry, 0, len(all))
	for _, entry := range all {
		if !isAbandoned(entry) || root.Remove(path.Join(dir, entry.Name())) != nil {
			entries = append(entries, files.Entry{Name: entry.Name(), Type: typeOf(entry.Type())})
		}
	}
	return entries, err
}

func isAbandoned(entry fs.DirEntry) bool {
	if !partial.Is(entry.Name()) {
		return false
	}
	info, err := entry.Info()
	return err == nil && time.Since(info.ModTime()) > abandoned
}

func typeOf(mode fs.FileMode) files.Type {
	switch mode.Type() {
	case fs.ModeDir:
		return files.Directory
	case fs.ModeSymlink:
		return files.SymbolicLink
	}
	return files.File
}

// CreateDirAll makes a directory and those above it.
func (s Store) CreateDirAll(ctx context.Context, name string) error {
	return s(ctx, func(root FS) error {
		_, err := walk{FS: root, directory: true, makeMissing: true}.to(name)
		return err
	})
}

// Cause drops from an error the system call and its path, which may be that of a partial file.
func Cause(err error) error {
	switch err.(type) { //nolint:errorlint // An error that wraps one of these says more.
	case *fs.PathError, *os.LinkError:
		return errors.Unwrap(err)
	}
	return err
}

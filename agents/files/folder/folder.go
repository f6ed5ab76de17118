// Package folder keeps the FileStorageAgent's files in a folder of the host's.
package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/loc-host/loc-host/agents/files"
	"github.com/loc-host/loc-host/agents/files/internal/tree"
)

// New gives the store whose root is dir. The folder must exist by the time it is used: were it made
// on demand, files meant for a disk that is not mounted would be written beneath it.
//
// The store holds nothing open, so it needs no closing, and follows a folder that is replaced.
func New(dir string) files.Store {
	return tree.Store(func(ctx context.Context, _ tree.Effect, use func(tree.FS) error) error {
		root, err := os.OpenRoot(dir)
		if err != nil {
			// Not wrapped, or logic would take it for the absence of the file that it asked for.
			return fmt.Errorf("the connection's folder %s cannot be opened: %s", dir, withoutPath(err).Error())
		}
		defer root.Close()
		return withoutPath(use(disk{root, ctx}))
	})
}

// withoutPath drops the system call and its path, which may be that of a partial file.
func withoutPath(err error) error {
	switch err.(type) { //nolint:errorlint // An error that wraps one of these says more.
	case *fs.PathError, *os.LinkError:
		return errors.Unwrap(err)
	}
	return err
}

package sftp

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/pkg/sftp"

	"github.com/loc-host/loc-host/agents/files/internal/partial"
	"github.com/loc-host/loc-host/agents/files/internal/tree"
)

const useDirect = "if the account may not rename files, add write=direct to the connection's URL"

// Replace writes a partial file and renames it, unless the Config says to write directly.
func (r *remote) Replace(name string, data []byte, old fs.FileInfo) error {
	target := r.absolute(name)
	if r.direct {
		return r.writeDirectly(target, data)
	}
	dir := path.Dir(target)
	// An account that may not replace one file may still add others.
	scope := dir
	if old != nil {
		scope = target
	}
	if err := r.checkStuck(scope); err != nil {
		return err
	}
	if err := r.checkRenaming(dir); err != nil {
		return err
	}

	draft := path.Join(dir, partial.Name())
	err := r.writeDraft(draft, data, old)
	if err == nil {
		err = r.rename(draft, target, old != nil)
	}
	if err == nil {
		r.hasRenamed = true
		return nil
	}

	notRemoved := r.discard(draft)
	if isLost(notRemoved) {
		r.leftovers.remove(draft)
	} else if isDenied(notRemoved) {
		if isDenied(err) {
			r.stuck[scope] = draft
		}
		return fmt.Errorf("%w; %s is left, as it may not be deleted", tree.Cause(err), path.Base(draft))
	}
	return err
}

// checkStuck refuses a write while the partial file of the last such write cannot be deleted, so that they do not pile up.
func (r *remote) checkStuck(scope string) error {
	draft, ok := r.stuck[scope]
	if !ok {
		return nil
	}
	if err := r.client.Remove(draft); isDenied(err) {
		return fmt.Errorf("%w: an earlier write left %s, which may not be deleted; %s", fs.ErrPermission, path.Base(draft), useDirect)
	}
	delete(r.stuck, scope)
	return nil
}

// checkRenaming finds out, where it can, that the account may not rename, before there is a partial file to leave.
func (r *remote) checkRenaming(dir string) error {
	if r.hasRenamed {
		return nil
	}

	// A server that allows renaming says that there is no such file.
	missing := path.Join(dir, partial.Name())
	err := r.sendRename(missing, path.Join(dir, partial.Name()))
	if isLost(err) {
		return err
	}
	if !isDenied(err) {
		return nil
	}
	// Some servers deny whatever concerns a missing file, and then their answer means nothing.
	if _, err := r.client.Lstat(missing); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return fmt.Errorf("the server refuses to rename (%w), so nothing was written: %s", fs.ErrPermission, useDirect)
}

func (r *remote) writeDraft(name string, data []byte, old fs.FileInfo) error {
	file, err := r.create(name)
	if err != nil {
		return err
	}
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // Many servers have no modes.
	}
	return r.fill(file, data)
}

func (r *remote) writeDirectly(name string, data []byte) error {
	r.committed = true
	file, err := r.create(name)
	if err != nil {
		return err
	}
	err = r.fill(file, data)
	if err == nil || isLost(err) {
		return err
	}
	if r.discard(name) != nil {
		return fmt.Errorf("%w; the file is left empty or incomplete", tree.Cause(err))
	}
	return err
}

func (r *remote) create(name string) (*sftp.File, error) {
	return r.client.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
}

// fill writes all of a file, and closes it.
func (r *remote) fill(file *sftp.File, data []byte) error {
	_, err := file.Write(data)
	if _, can := r.client.HasExtension("fsync@openssh.com"); can && err == nil {
		err = file.Sync()
	}
	return cmp.Or(err, file.Close())
}

// discard removes what a failed write has left. If that is denied, it tries to empty the file.
func (r *remote) discard(name string) error {
	err := r.client.Remove(name)
	if !isDenied(err) {
		return err
	}
	file, notOpened := r.client.OpenFile(name, os.O_WRONLY|os.O_TRUNC)
	if notOpened == nil {
		_ = file.Close()
	}
	return err
}

func (r *remote) rename(from, to string, replacing bool) error {
	r.committed = true
	err := r.sendRename(from, to)
	switch {
	case err == nil || isLost(err):
		return err
	case replacing && !r.canReplace() && !isDenied(err):
		// Deleting it here would lose both files if the connection then dropped.
		return fmt.Errorf("the server cannot replace a file in one step, so delete the old one first, or add write=direct to the connection's URL: %w", err)
	}
	return fmt.Errorf("the server refused to rename the partial file (%w): %s", err, useDirect)
}

func (r *remote) sendRename(from, to string) error {
	if r.canReplace() {
		return r.client.PosixRename(from, to)
	}
	return r.client.Rename(from, to)
}

func (r *remote) canReplace() bool {
	_, can := r.client.HasExtension("posix-rename@openssh.com")
	return can
}

// isDenied tells whether the server does not allow a request, or does not know it.
func isDenied(err error) bool {
	status, ok := errors.AsType[*sftp.StatusError](err)
	return errors.Is(err, fs.ErrPermission) || ok && status.FxCode() == sftp.ErrSSHFxOpUnsupported
}

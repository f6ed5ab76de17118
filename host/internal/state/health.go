package state

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// diskFailureLasts is how long a failed write counts. On a disk that is nearly full, small writes
// succeed between those that fail, so one success proves nothing.
const diskFailureLasts = 5 * time.Second

// A sqliteFile knows what is wrong with the file of a SQLite state.
//
// SQLite itself goes on writing to a file that has been deleted, and to the sound pages of one that is
// damaged. Such writes seem to succeed, but what they store is lost or is never worked on.
type sqliteFile struct {
	path string
	// opened is the file that was at the path at the start.
	opened fs.FileInfo
	// deleted is the fault of a file that is not at its path any more.
	deleted error

	mu sync.Mutex
	// broken is a fault that lasts until the state is opened again.
	broken       error
	diskFailure  error
	diskFailedAt time.Time
}

func newSQLiteFile(path string) (*sqliteFile, error) {
	opened, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	return &sqliteFile{path: path, opened: opened, deleted: deletedError(path)}, nil
}

func deletedError(path string) error {
	return fmt.Errorf("%s was deleted or replaced while in use. Stop loc-host, restore the folder from a backup if there is one, "+
		"and start it again", path)
}

// isGone tells whether a file is no longer the one at its path.
func isGone(file fs.FileInfo, path string) bool {
	present, err := os.Stat(path)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	return !os.SameFile(file, present)
}

func (f *sqliteFile) fault() error {
	if isGone(f.opened, f.path) {
		return f.deleted
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.broken
}

// breakWith notes a lasting fault, and gives the first that was noted.
func (f *sqliteFile) breakWith(fault error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.broken == nil {
		f.broken = fault
	}
	return f.broken
}

func (f *sqliteFile) damaged(cause error) error {
	return f.breakWith(fmt.Errorf("%s is damaged: %w. Stop loc-host, and restore the folder from a backup, "+
		"or move it away to start with an empty state", f.path, cause))
}

// explain notes what an error of the driver says about the file, and adds the path and the remedy.
// Any other error is returned as it is.
func (f *sqliteFile) explain(err error) error {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	const primaryCode = 0xff
	switch failure.Code() & primaryCode {
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return f.damaged(err)
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY:
		f.mu.Lock()
		defer f.mu.Unlock()
		f.diskFailure = fmt.Errorf("%s: %w. Check that its disk has space and can be written", f.path, err)
		f.diskFailedAt = time.Now()
		return f.diskFailure
	}
	return err
}

// Fault is not nil if a SQLite state has been deleted, or is known to be damaged. Every write then fails
// with that error, which gives the path and the remedy.
func (db *DB) Fault() error {
	if db.Postgres {
		return nil
	}
	return db.file.fault()
}

// DiskFailure is not nil if the disk of a SQLite state has refused a write in the last few seconds.
func (db *DB) DiskFailure() error {
	if db.Postgres {
		return nil
	}
	db.file.mu.Lock()
	defer db.file.mu.Unlock()
	if time.Since(db.file.diskFailedAt) > diskFailureLasts {
		return nil
	}
	return db.file.diskFailure
}

// Verify reads the whole of a SQLite state to find damage, which otherwise shows only when a statement meets it.
func (db *DB) Verify(ctx context.Context) error {
	if db.Postgres {
		return nil
	}
	var verdict string
	if err := db.Read.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil {
		return err
	}
	if verdict != "ok" {
		return db.file.damaged(errors.New("it fails SQLite's quick_check"))
	}
	return nil
}

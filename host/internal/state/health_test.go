package state_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/host/internal/state"
	"github.com/loc-host/loc-host/internal/testkit/must"
)

func openWithNotes(t *testing.T) (db *state.DB, path string) {
	dir := t.TempDir()
	db = must.Get(state.Open(t.Context(), dir))
	t.Cleanup(func() { _ = db.Close() })
	must.Get(db.Write.Exec("CREATE TABLE notes (text TEXT); CREATE TABLE others (text TEXT); INSERT INTO notes VALUES ('a')"))
	must.Succeed(t, db.Verify(t.Context()))
	return db, filepath.Join(dir, "state.db")
}

func TestACommitFailsIfAFileWasDeletedBeforeIt(t *testing.T) {
	for _, suffix := range []string{"", "-wal"} {
		db, path := openWithNotes(t)
		must.Succeed(t, must.Get(db.Write.Begin()).Commit())
		tx := must.Get(db.Write.Begin())
		must.Get(tx.Exec("INSERT INTO notes VALUES ('b')"))
		if err := os.Remove(path + suffix); err != nil {
			must.Succeed(t, tx.Rollback())
			t.Skip("this system does not delete open files")
		}
		if err := tx.Commit(); err == nil || !errors.Is(err, db.Fault()) || !strings.Contains(err.Error(), path+suffix+" was deleted") {
			t.Errorf("the commit gave %v", err)
		}
	}
}

func TestDamageThatAQueryMeetsStopsAllWrites(t *testing.T) {
	db, path := openWithNotes(t)
	must.Get(db.Write.Exec("INSERT INTO others VALUES ('a'); PRAGMA wal_checkpoint(TRUNCATE)"))
	var page, size int64
	const query = "SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = 'notes'"
	must.Succeed(t, db.Read.QueryRow(query).Scan(&page, &size))
	file := must.Get(os.OpenFile(path, os.O_WRONLY, 0))
	defer file.Close()
	must.Get(file.WriteAt(bytes.Repeat([]byte("x"), int(size)), (page-1)*size))

	var text string
	if err := db.Read.QueryRow("SELECT text FROM notes").Scan(&text); err == nil || !strings.Contains(err.Error(), path+" is damaged") {
		t.Fatalf("the query gave %v", err)
	}
	if _, err := db.Write.Exec("INSERT INTO others VALUES ('b')"); err == nil || !errors.Is(err, db.Fault()) {
		t.Errorf("a write to a sound table gave %v", err)
	}
	must.Succeed(t, db.Read.QueryRow("SELECT text FROM others").Scan(&text))
}

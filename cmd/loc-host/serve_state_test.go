//go:build linux

package main

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/must"
)

// newSiteWithRecords serves a workspace whose state has a synchronous and an async task.
func newSiteWithRecords(t *testing.T) (s *site, stateFile string) {
	skipIfShort(t)
	s = newSite(t, map[string]string{
		"loc.yaml": `routes: [{ method: POST, path: /now, processes: [p] }, { method: POST, path: /later, processes: [p], mode: async }]`,
		"p/1.js":   answering(""),
	}).serve("")
	s.want(s.call("POST /now", ""), 200, "Complete")
	s.want(s.outcome(s.want(s.call("POST /later", ""), 202, "")), 200, "Complete")
	s.awaitHistory(2)
	return s, filepath.Join(s.dir, ".loc-host", "state.db")
}

// wantUnwritableState checks all that follows from a state with a fault, and stops the server.
func (s *site) wantUnwritableState(message string) {
	s.t.Helper()
	s.want(s.call("POST /later", ""), 503, "cannot be stored")
	s.want(s.call("GET /healthz", ""), 503, "cannot be written")
	s.want(s.call("GET "+s.console+"/healthz", ""), 503, "cannot be written")
	s.wantMetric(`loc_host_refusals_total{process="",reason="state"} 1`)
	code := s.signal(syscall.SIGTERM)
	if log := s.logged(); code != 3 || !strings.Contains(log, message) || !strings.Contains(log, "from a backup") {
		s.t.Errorf("the exit code is %d, and the log:\n%s", code, log)
	}
}

func TestAnOverwrittenPageOfTheStateIsFoundAtTheStart(t *testing.T) {
	for _, table := range []string{"history_tasks", "queue_tasks"} {
		t.Run(table, func(t *testing.T) {
			s, stateFile := newSiteWithRecords(t)
			s.signal(syscall.SIGTERM)
			overwriteFirstPage(t, stateFile, table)
			s.want(s.run(serveArgs...), 2, stateFile+" is damaged")
		})
	}
}

func TestAPageThatIsOverwrittenWhileServingEndsThe202s(t *testing.T) {
	s, stateFile := newSiteWithRecords(t)
	overwriteFirstPage(t, stateFile, "history_tasks")
	s.want(s.call("POST /later", ""), 202, "") // nothing has read the page yet
	s.awaitLog("is damaged", 1)
	s.wantUnwritableState(stateFile + " is damaged")
}

func overwriteFirstPage(t *testing.T, stateFile, table string) {
	db := must.Get(sql.Open("sqlite", stateFile))
	must.Get(db.Exec("PRAGMA busy_timeout = 30000; PRAGMA wal_checkpoint(TRUNCATE)")) // or the log would have a sound copy
	var page, size int64
	const query = "SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = $1"
	must.Succeed(t, db.QueryRow(query, table).Scan(&page, &size))
	must.Succeed(t, db.Close())

	file := must.Get(os.OpenFile(stateFile, os.O_WRONLY, 0))
	must.Get(file.WriteAt(bytes.Repeat([]byte("x"), int(size)), (page-1)*size))
	must.Succeed(t, file.Close())
}

func TestADeletedStateIsNoticedThoughNothingIsLeftToWrite(t *testing.T) {
	s, stateFile := newSiteWithRecords(t)
	must.Succeed(t, os.RemoveAll(filepath.Dir(stateFile)))
	s.wantUnwritableState(stateFile + " was deleted")
}

func TestRecordsForADeletedStateAreCountedAsLost(t *testing.T) {
	s, stateFile := newSiteWithRecords(t)
	must.Succeed(t, os.Remove(stateFile))
	s.want(s.call("POST /now", ""), 200, "Complete")
	s.wantUnwritableState("records lost: 1")
	if _, err := os.Stat(stateFile); err == nil {
		t.Error("an empty state has taken its place")
	}
}

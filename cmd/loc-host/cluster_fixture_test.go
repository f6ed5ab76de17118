//go:build linux

package main

import (
	"database/sql"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testdb"
)

// A cluster is a state on PostgreSQL, and nodes that each have a copy of one workspace.
type cluster struct {
	*site    // the workspace of the batch, and of commands that end
	database testdb.Database
	state    string
	files    map[string]string
	nodes    []*site
}

func newCluster(t *testing.T, files map[string]string) *cluster {
	c := &cluster{database: testdb.PostgreSQL(t), files: files}
	c.state, c.site = c.database.URL(), c.copyTo(t)
	return c
}

// copyTo puts the files in a folder of their own, as on another machine.
func (c *cluster) copyTo(t testing.TB) *site {
	s := &site{t: t, dir: t.TempDir()}
	for name, text := range c.files {
		s.write(name, text)
	}
	return s
}

func (c *cluster) node(limits string, args ...string) *site {
	s := c.copyTo(c.t).launch(limits, append(args, "--state", c.state)...)
	c.nodes = append(c.nodes, s)
	return s
}

func (c *cluster) server() *site { return c.node("", serveArgs...).awaitServing() }
func (c *cluster) worker() *site { return c.node("", "worker", "--parallel", "2") }

// start starts a distributed batch of the process p, with its outputs in "out".
func (c *cluster) start(args ...string) *site {
	return (&site{t: c.t, dir: c.dir}).launch("", batchArgs("out", append(args, "--distribute", "--state", c.state))...)
}

func batchArgs(out string, args []string) []string {
	if !slices.Contains(args, "--source") {
		args = append([]string{"--input", "in.csv"}, args...)
	}
	return append([]string{"batch", "p", "--errorpct", "50", "--out", out}, args...)
}

func (s *site) wantExit(code int) {
	s.t.Helper()
	select {
	case <-s.ended:
	case <-time.After(2 * time.Minute):
		s.t.Fatalf("it has not ended; the log is:\n%.3000s", s.logged())
	}
	if got := s.command.ProcessState.ExitCode(); got != code {
		s.t.Fatalf("the exit code is %d, want %d:\n%.3000s", got, code, s.logged())
	}
}

// signalAll signals a host and its sandboxes, as if it befell their machine.
func (s *site) signalAll(signal syscall.Signal) {
	must.Succeed(s.t, syscall.Kill(-s.command.Process.Pid, signal))
}

// numbered gives a workspace whose process p logs each input's number, runs the code, and fails every seventh.
func numbered(inputs int, code string) map[string]string {
	rows := "n,group\n"
	for n := 1; n <= inputs; n++ {
		rows += fmt.Sprintf("%d,g%d\n", n, n%3)
	}
	return map[string]string{"in.csv": rows, "p/1.js": `import { LogicVariable, DatabaseAgent } from "@fstnetwork/loc-logic-sdk";` + answering(`
		const n = Number(JSON.parse(new TextDecoder().decode(request.data)).n);
		console.log("ran", n);
		`+code+`
		if (n % 7 === 0) throw new Error("unlucky <" + n + ">");
		result.finalize([n * n, ctx.task.input, await LogicVariable.get("word"), await LogicVariable.get("flag")]);`)}
}

// allLogs gives what the nodes have written.
func (c *cluster) allLogs() (all string) {
	for _, node := range c.nodes {
		all += node.logged()
	}
	return all
}

// wantRuns checks that the workers have run every input, and at most again of them twice.
func (c *cluster) wantRuns(inputs, again int) {
	c.t.Helper()
	counts := map[int]int{}
	c.eventually("the logs of all inputs", func() bool {
		clear(counts)
		for _, match := range regexp.MustCompile(`\] ran (\d+)`).FindAllStringSubmatch(c.allLogs(), -1) {
			n, _ := strconv.Atoi(match[1])
			counts[n]++
		}
		return len(counts) == inputs
	})
	if total := runs(c.allLogs()); total > inputs+again {
		c.t.Errorf("%d inputs ran %d times, and %d could run again", inputs, total, again)
	}
}

var logicDuration = regexp.MustCompile(`"durationMs":[\d.]+`)

func (c *cluster) outputs(out string) (all string) {
	names, _ := filepath.Glob(filepath.Join(c.dir, out, "[^.]*"))
	for _, name := range names {
		text, err := os.ReadFile(name)
		must.Succeed(c.t, err)
		text = logicDuration.ReplaceAll(text, nil)
		all += filepath.Base(name) + ":\n" + varying.ReplaceAllString(string(text), "")
	}
	return all
}

// wantSameAsLocal runs the batch on one machine, compares the files, and looks for what is left in the database.
func (c *cluster) wantSameAsLocal(args ...string) {
	c.t.Helper()
	c.run(batchArgs("local", append(args, "--parallel", "8"))...)
	if got, want := c.outputs("out"), c.outputs("local"); got != want || !strings.Contains(want, "summary.json") {
		c.t.Errorf("the files are:\n%.3000s\nand those of a local run:\n%.3000s", got, want)
	}
	c.wantNoBatch()
}

func (c *cluster) wantNoBatch() {
	c.t.Helper()
	for _, table := range []string{"batches", "batch_workers", "batch_chunks", "batch_reports", "river_job WHERE kind = 'chunk' AND state = 'available'"} {
		if n := c.count(table); n != 0 {
			c.t.Errorf("%d rows are left in %s", n, table)
		}
	}
}

func (c *cluster) sql(use func(*sql.DB) error) {
	c.t.Helper()
	db, err := sql.Open(c.database.Driver, c.database.DSN)
	must.Succeed(c.t, err)
	defer db.Close()
	must.Succeed(c.t, use(db))
}

func (c *cluster) exec(statement string) {
	c.t.Helper()
	c.sql(func(db *sql.DB) error { _, err := db.Exec(statement); return err })
}

func (c *cluster) count(rows string) (n int) {
	c.t.Helper()
	c.sql(func(db *sql.DB) error { return db.QueryRow("SELECT count(*) FROM " + rows).Scan(&n) })
	return n
}

// together runs subtests that mostly wait, however few cores there are.
func together(t *testing.T, tests map[string]func(*testing.T)) {
	t.Parallel()
	var all sync.WaitGroup
	for name, test := range tests {
		all.Go(func() { t.Run(name, test) })
	}
	all.Wait()
}

// onBothStates runs a test with each kind of state, which is what --state takes.
func onBothStates(t *testing.T, files map[string]string, test func(t *testing.T, s *site, state string)) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) { test(t, newSite(t, files), t.TempDir()) })
	t.Run("PostgreSQL", func(t *testing.T) { test(t, newSite(t, files), testdb.PostgreSQL(t).URL()) })
}

// timeOfID gives the Unix milliseconds at which an id was made.
func timeOfID(t testing.TB, id string) int64 {
	bytes, err := base64.RawURLEncoding.DecodeString(id)
	must.Succeed(t, err)
	return int64(binary.BigEndian.Uint64(bytes) >> 16)
}

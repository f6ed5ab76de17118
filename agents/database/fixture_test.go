package database_test

import (
	"database/sql"
	_ "embed"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	_ "modernc.org/sqlite"

	"github.com/loc-host/loc-host/agents"
	"github.com/loc-host/loc-host/agents/database"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/testkit/testdb"
	"github.com/loc-host/loc-host/internal/testkit/testserver"
)

func TestMain(m *testing.M) { testdb.Main(m) }

// The names of the databases, as logic sees them in the constant "dialect".
const (
	sqlite   = "sqlite"
	postgres = "postgres"
	mysql    = "mysql"
)

//go:embed testdata/check.js
var checkJS []byte

// A fixture is a host whose connection "shop" is an embedder's ordinary pool. Its database has the
// table accounts, with the rows (1, 100) and (2, 200).
type fixture struct {
	testing.TB
	testdb.Database
	name    string
	dialect database.Dialect
	host    *engine.Host
	agent   *database.Agent
	// proxy, if any, is between the pool and the server.
	proxy     *testserver.Proxy
	reconnect time.Duration
	pool      *sql.DB
	// outside is another program's pool on the same database.
	outside *sql.DB
	timeout time.Duration
}

func newFixture(t testing.TB, name string) *fixture {
	t.Helper()
	f := &fixture{TB: t, name: name, timeout: time.Minute}
	switch name {
	case sqlite:
		dsn := filepath.Join(t.TempDir(), "shop.db") + "?_pragma=busy_timeout(60000)&_pragma=synchronous(off)"
		f.Database, f.dialect = testdb.Database{Driver: "sqlite", DSN: dsn}, database.SQLite
	case postgres:
		f.Database, f.dialect = testdb.PostgreSQL(t), database.PostgreSQL
	case mysql:
		f.Database, f.dialect = testdb.MariaDB(t), database.MySQL
	}
	f.outside = f.open(f.DSN)
	f.exec("CREATE TABLE accounts (id int PRIMARY KEY, balance int NOT NULL)", "INSERT INTO accounts VALUES (1, 100), (2, 200)")
	f.connect("", 4)
	return f
}

// on runs a test on each of the named databases, or with no names, on all.
func on(t *testing.T, test func(*fixture), names ...string) {
	t.Helper()
	t.Parallel()
	if len(names) == 0 {
		names = []string{sqlite, postgres, mysql}
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newFixture(t, name))
		})
	}
}

func (f *fixture) open(dsn string) *sql.DB {
	db, err := sql.Open(f.Driver, dsn)
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() {
		if err := db.Close(); err != nil {
			f.Error(err)
		}
	})
	return db
}

// connect starts again with a pool of that size, whose DSN has the further options.
func (f *fixture) connect(options string, size int) {
	f.pool = f.open(f.DSN + options)
	f.pool.SetMaxOpenConns(size)
	f.pool.SetMaxIdleConns(size)
	shop := database.Connection{DB: f.pool, Dialect: f.dialect, Reconnect: f.reconnect}
	f.serve(map[string]database.Connection{"shop": shop, "orders": shop})
}

func (f *fixture) serve(connections map[string]database.Connection) {
	f.agent = database.New(connections)
	f.host = engine.New(engine.Options{Agents: append(agents.Core(), f.agent, f.network())})
}

// compile makes a process of the modules, whose first line is given the imports that tests use.
func (f *fixture) compile(modules ...string) *engine.Process {
	f.Helper()
	files := fstest.MapFS{"_check.js": {Data: checkJS}}
	for i, module := range modules {
		files[fmt.Sprint(i+1, ".js")] = &fstest.MapFile{Data: fmt.Appendf(nil,
			`import { DatabaseAgent, ResultAgent, Network, NoMatchError, MultipleFoundError } from "@fstnetwork/loc-logic-sdk"; `+
				`import { same, fails, lost, one, column, collect, sleep } from "./_check.js"; const dialect = %q; %s`, f.name, module)}
	}
	process, err := f.host.Compile(f.Context(), engine.Source{FS: files, Timeout: f.timeout})
	if err != nil {
		f.Fatal(err)
	}
	return process
}

// logic makes a module whose run has the client db. The lines of body keep their numbers.
func logic(body string) string {
	return `export async function run() { const db = await DatabaseAgent.acquire("shop"); ` + body + "\n}"
}

func (f *fixture) runProcess(process *engine.Process) *engine.Task {
	f.Helper()
	task, err := process.Run(f.Context(), engine.Input{})
	if err != nil {
		f.Fatal(err)
	}
	return task
}

func (f *fixture) run(modules ...string) *engine.Task {
	f.Helper()
	return f.runProcess(f.compile(modules...))
}

// passes runs the body as logic, which must complete.
func (f *fixture) passes(body string) {
	f.Helper()
	f.completed(f.run(logic(body)))
}

func (f *fixture) completed(task *engine.Task) {
	f.Helper()
	if task.Status != "Complete" {
		f.Errorf("status %q: %+v", task.Status, task.Error)
	}
}

// failed checks that the task's error has each of the texts in its stack, which starts with its message.
func (f *fixture) failed(task *engine.Task, texts ...string) {
	f.Helper()
	if task.Error == nil {
		f.Fatalf("status %q, want an error with %q", task.Status, texts)
	}
	for _, text := range texts {
		if !strings.Contains(task.Error.Stack, text) {
			f.Errorf("the error lacks %q:\n%s", text, task.Error.Stack)
		}
	}
}

// exec runs statements from outside.
func (f *fixture) exec(statements ...string) {
	f.Helper()
	for _, statement := range statements {
		if _, err := f.outside.ExecContext(f.Context(), statement); err != nil {
			f.Fatalf("%s: %v", statement, err)
		}
	}
}

func (f *fixture) count(db *sql.DB, query string) (n int) {
	f.Helper()
	if err := db.QueryRowContext(f.Context(), query).Scan(&n); err != nil {
		f.Fatalf("%s: %v", query, err)
	}
	return n
}

// balances checks what has been committed to the two accounts, and that neither is locked.
func (f *fixture) balances(want ...int) {
	f.Helper()
	f.exec("UPDATE accounts SET balance = balance")
	got := []int{
		f.count(f.outside, "SELECT balance FROM accounts WHERE id = 1"),
		f.count(f.outside, "SELECT balance FROM accounts WHERE id = 2"),
	}
	if !slices.Equal(got, want) {
		f.Errorf("the balances are %v, want %v", got, want)
	}
}

// numbers makes a table whose id and n both go from 1 to the count.
func (f *fixture) numbers(count int) {
	f.Helper()
	series := map[string]string{
		sqlite:   "(WITH RECURSIVE s (seq) AS (SELECT 1 UNION ALL SELECT seq + 1 FROM s WHERE seq < %d) SELECT seq FROM s)",
		postgres: "generate_series(1, %d) AS seq",
		mysql:    "seq_1_to_%d",
	}
	f.exec("CREATE TABLE numbers (id int PRIMARY KEY, n int, name varchar(40))",
		"INSERT INTO numbers SELECT seq, seq, 'a customer' FROM "+fmt.Sprintf(series[f.name], count))
}

// counts checks a query's one number, from outside.
func (f *fixture) counts(query string, want int) {
	f.Helper()
	if got := f.count(f.outside, query); got != want {
		f.Errorf("%s gives %d, want %d", query, got, want)
	}
}

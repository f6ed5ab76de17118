package database_test

import (
	"database/sql"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/loc-host/loc-host/agents"
	"github.com/loc-host/loc-host/agents/database"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/testkit/testdb"
	"github.com/loc-host/loc-host/internal/testkit/testserver"
)

func TestMain(m *testing.M) { testdb.Main(m) }

// The names of the dialects, as logic sees them in the constant "dialect".
const (
	sqlite   = "sqlite"
	postgres = "postgres"
	mysql    = "mysql"
)

// The names of the servers that share a dialect, as logic sees them in the constant "server".
const (
	directPostgres = "postgresql"
	pgbouncer      = "pgbouncer"
	mariadb        = "mariadb"
	oracleMySQL    = "oracle-mysql"
)

// A server is one of the databases that the suite runs on.
type server struct {
	name, dialectName string
	dialect           database.Dialect
	create            func(testing.TB) testdb.Database
}

var allServers = []server{
	{sqlite, sqlite, database.SQLite, testdb.SQLite},
	{directPostgres, postgres, database.PostgreSQL, testdb.PostgreSQL},
	{pgbouncer, postgres, database.PostgreSQL, testdb.PgBouncer},
	{mariadb, mysql, database.MySQL, testdb.MariaDB},
	{oracleMySQL, mysql, database.MySQL, testdb.MySQL},
}

// servers gives those that have one of the names, as their own or their dialect's, or with no names, all.
func servers(names ...string) []server {
	return slices.DeleteFunc(slices.Clone(allServers), func(s server) bool {
		return len(names) > 0 && !slices.Contains(names, s.name) && !slices.Contains(names, s.dialectName)
	})
}

//go:embed testdata/check.js
var checkJS []byte

// A fixture is a host whose connection "shop" is a pool with the command's settings. Its database has the
// table accounts, with the rows (1, 100) and (2, 200).
type fixture struct {
	testing.TB
	testdb.Database
	// name is that of the dialect.
	name, server string
	dialect      database.Dialect
	host         *engine.Host
	agent        *database.Agent
	// proxy, if any, is between the pool and the server.
	proxy     *testserver.Proxy
	reconnect time.Duration
	pool      *sql.DB
	// outside is another program's pool on the same database.
	outside *sql.DB
	timeout time.Duration
}

func newFixture(t testing.TB, s server) *fixture {
	t.Helper()
	f := &fixture{TB: t, Database: s.create(t), name: s.dialectName, server: s.name, dialect: s.dialect, timeout: time.Minute}
	f.outside = f.Open(t, "", 0)
	f.exec("CREATE TABLE accounts (id int PRIMARY KEY, balance int NOT NULL)", "INSERT INTO accounts VALUES (1, 100), (2, 200)")
	f.connect(4)
	return f
}

// on runs a test on each of the [servers] with those names.
func on(t *testing.T, test func(*fixture), names ...string) {
	t.Helper()
	t.Parallel()
	for _, s := range servers(names...) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			test(newFixture(t, s))
		})
	}
}

// open gives a pool as an embedder would open it.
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

// connect starts again with the command's pool of that size.
func (f *fixture) connect(size int) {
	query := ""
	if f.proxy != nil && f.server == oracleMySQL {
		query = "?ssl-mode=DISABLED" // The proxy must read the statements.
	}
	f.use(f.Open(f.TB, query, size))
}

// embed starts again with an embedder's pool of one connection, whose DSN has the further options.
func (f *fixture) embed(options string) {
	pool := f.open(f.DSN + options)
	pool.SetMaxOpenConns(1)
	f.use(pool)
}

// onEveryPool runs a test on the command's pool, and then on an embedder's with each of the driverOptions.
func (f *fixture) onEveryPool(test func()) {
	test()
	for _, options := range driverOptions[f.name] {
		f.embed(options)
		test()
	}
}

func (f *fixture) use(pool *sql.DB) {
	f.pool = pool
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
				`import { same, fails, lost, one, column, collect, sleep } from "./_check.js"; const dialect = %q, server = %q; %s`, f.name, f.server, module)}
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
		mysql:    "(SELECT ROW_NUMBER() OVER () AS seq FROM (SELECT 1 FROM " + mysqlRows(3) + " LIMIT %d) AS r) AS s",
	}
	f.exec("CREATE TABLE numbers (id int PRIMARY KEY, n int, name varchar(40))",
		"INSERT INTO numbers SELECT seq, seq, 'a customer' FROM "+fmt.Sprintf(series[f.name], count))
}

// mysqlRows is a FROM clause with 100 to that power of rows.
func mysqlRows(power int) string {
	tables := make([]string, power)
	for i := range tables {
		tables[i] = fmt.Sprintf("(SELECT 1 AS n%s) AS t%d", strings.Repeat(" UNION ALL SELECT 1", 99), i)
	}
	return strings.Join(tables, ", ")
}

// counts checks a query's one number, from outside.
func (f *fixture) counts(query string, want int) {
	f.Helper()
	if got := f.count(f.outside, query); got != want {
		f.Errorf("%s gives %d, want %d", query, got, want)
	}
}

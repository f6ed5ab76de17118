package connect_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/loc-host/loc-host/agents"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/connect"
	"github.com/loc-host/loc-host/internal/testkit/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

var servers = map[string]func(testing.TB) testdb.Database{"postgres": testdb.PostgreSQL, "mariadb": testdb.MariaDB, "mysql": testdb.MySQL}

// reader gives settings as the command does, and counts how often.
func reader(settings connect.Settings, err error, calls *int) func() (connect.Settings, error) {
	return func() (connect.Settings, error) {
		*calls++
		return settings, err
	}
}

// pools makes the one connection "shop".
func pools(t *testing.T, settings connect.Settings) *connect.Pools {
	p := connect.New(map[string]func() (connect.Settings, error){"shop": reader(settings, nil, new(int))})
	t.Cleanup(func() {
		if err := p.Close(); err != nil {
			t.Error(err)
		}
	})
	return p
}

// run runs logic that has the client db, and whose result is what body returns.
func run(t *testing.T, p *connect.Pools, timeout time.Duration, body string) *engine.Task {
	t.Helper()
	source := `import { DatabaseAgent, ResultAgent } from "@fstnetwork/loc-logic-sdk";
		async function body(db) {` + body + `}
		export async function run() { ResultAgent.finalize(await body(await DatabaseAgent.acquire("shop")) ?? null); }`
	host := engine.New(engine.Options{Agents: append(agents.Core(), p.Agents()...)})
	process, err := host.Compile(t.Context(), engine.Source{FS: fstest.MapFS{"1.js": {Data: []byte(source)}}, Timeout: timeout})
	if err != nil {
		t.Fatal(err)
	}
	task, err := process.Run(t.Context(), engine.Input{})
	if err != nil {
		t.Fatal(err)
	}
	return task
}

func gives(t *testing.T, p *connect.Pools, body, want string) {
	t.Helper()
	if task := run(t, p, time.Minute, body); task.Error != nil || string(task.Result) != want {
		t.Errorf("got %s and the error %+v, want %s", task.Result, task.Error, want)
	}
}

// fails also checks that the task's record has no part of a password.
func fails(t *testing.T, p *connect.Pools, body, want string) {
	t.Helper()
	task := run(t, p, time.Minute, body)
	if task.Error == nil || !strings.Contains(task.Error.Message, want) {
		t.Errorf("got the error %+v, want one with %q", task.Error, want)
	}
	if record, err := json.Marshal(task); err != nil || strings.Contains(string(record), "s3cret") {
		t.Errorf("the record has the password: %s (%v)", record, err)
	}
}

func TestCheckURL(t *testing.T) {
	for url, want := range map[string]string{
		"sqlite::memory:":            "",
		"postgresql://${HOST}/shop":  "",
		"mariadb://app:s3cret@db/":   "",
		"postgre://app:s3cret@db":    `unknown scheme "postgre://": did you mean "postgres://"?`,
		"cassandra://app:s3cret@db":  `unknown scheme "cassandra://" (there are "sqlite:", "postgres://"`,
		"app:s3cret@tcp(db)/shop":    "does not start with a known scheme",
		"password=s3cret host=a://b": "does not start with a known scheme",
	} {
		err := connect.CheckURL(url)
		if got := fmt.Sprint(err); (err == nil) != (want == "") || !strings.Contains(got, want) || strings.Contains(got, "s3cret") {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}

func TestSettingsAreReadOnceAtFirstUse(t *testing.T) {
	calls := 0
	p := connect.New(map[string]func() (connect.Settings, error){
		"shop":   reader(connect.Settings{}, errors.New("${SHOP} is not set"), &calls),
		"unused": reader(connect.Settings{}, nil, &calls),
	})
	fails(t, p, "", `connection "shop": ${SHOP} is not set`)
	fails(t, p, "", `connection "shop": ${SHOP} is not set`)
	if calls != 1 {
		t.Errorf("the settings were read %d times", calls)
	}
}

func TestNothingOpensAfterClose(t *testing.T) {
	p := pools(t, connect.Settings{URL: "sqlite::memory:"})
	if err := p.Close(); err != nil {
		t.Fatal(err)
	}
	fails(t, p, "", "shutting down")
}

func TestSQLitePaths(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "50% #1")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for url, file := range map[string]string{
		"sqlite:shop.db":                        "shop.db",
		"sqlite:./é %41?mode=ro#.db":            "é %41?mode=ro#.db",
		"sqlite:" + filepath.Join(dir, "a.db"):  "a.db",
		"sqlite://" + filepath.Join(dir, "bdb"): "bdb",
	} {
		gives(t, pools(t, connect.Settings{URL: url, Dir: dir}), `await db.execute("CREATE TABLE t (id)")`, "null")
		if _, err := os.Stat(filepath.Join(dir, file)); err != nil {
			t.Errorf("%s: %v", url, err)
		}
	}
	fails(t, pools(t, connect.Settings{URL: "sqlite:no/shop.db", Dir: dir}), "", filepath.Join(dir, "no", "shop.db"))
	fails(t, pools(t, connect.Settings{URL: "sqlite:"}), "", "has no path")
}

func TestSQLiteRules(t *testing.T) {
	for _, url := range []string{"sqlite:shop.db", "sqlite::memory:"} {
		p := pools(t, connect.Settings{URL: url, Dir: t.TempDir()})
		// The PRAGMA has the only connection closed.
		gives(t, p, `
			await db.execute("CREATE TABLE a (id PRIMARY KEY); CREATE TABLE b (a REFERENCES a)");
			return (await db.query("PRAGMA busy_timeout")).rows;`, `[{"timeout":30000}]`)
		fails(t, p, `await db.execute("INSERT INTO b VALUES (1)")`, "FOREIGN KEY")
		gives(t, p, `
			await Promise.all(Array.from({ length: 5 }, async () => {
				const db = await (await DatabaseAgent.acquire("shop")).beginTransaction();
				const { rows } = await db.query("SELECT count(*) AS n FROM a");
				await db.execute("INSERT INTO a VALUES (?)", [rows[0].n]);
				await db.commitTransaction();
			}));
			return (await db.query("SELECT max(id) AS id FROM a")).rows;`, `[{"id":4}]`)
	}
	fails(t, pools(t, connect.Settings{URL: "sqlite::memory:"}), `await db.query("SELECT * FROM a")`, "no such table")
}

func TestSQLiteQueryIsStoppedAfterItsFirstRow(t *testing.T) {
	p := pools(t, connect.Settings{URL: "sqlite::memory:", Pool: 1})
	task := run(t, p, 300*time.Millisecond, `
		await db.query("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n WHERE i = 1");`)
	if task.Status != "Timeout" {
		t.Errorf("status %q: %+v", task.Status, task.Error)
	}
	gives(t, p, `return (await db.query("SELECT 1 AS free")).rows`, `[{"free":1}]`)
}

func TestPasswords(t *testing.T) {
	for name, create := range servers {
		t.Run(name, func(t *testing.T) {
			d := create(t)
			at := func(credentials, options string) string {
				return d.Scheme + "://" + credentials + d.Address + "/" + d.Name + options
			}
			// Only the characters that would be ambiguous are escaped.
			lax := strings.NewReplacer("%", "%25", "/", "%2F", "?", "%3F").Replace(d.Password)
			option := strings.ReplaceAll(url.QueryEscape(d.Password), "+", "%20")
			for _, settings := range []connect.Settings{
				{URL: d.URL()},
				{URL: strings.NewReplacer("postgres:", "postgresql:", "mysql:", "mariadb:").Replace(d.URL())},
				{URL: at(d.User+":"+lax+"@", "")},
				{URL: at("", "?user="+d.User+"&password="+option)},
				{URL: at("other:wrong@", ""), User: d.User, Password: d.Password},
			} {
				gives(t, pools(t, settings), `return (await db.query("SELECT 1 AS one")).rows`, `[{"one":1}]`)
			}
			fails(t, pools(t, connect.Settings{URL: at(d.User+":s3cret@", "")}), "", d.User)
			for _, malformed := range []string{
				at(d.User+":"+d.Password+"@", ""),
				at("app:s3cret/s3cret@", ""),
				at("app:s3cret%zz@", ""),
				at("", "?password=a&s3cret"),
				d.Scheme + "://127.0.0.1:s3cret/shop",
			} {
				fails(t, pools(t, connect.Settings{URL: malformed}), "", "the URL is not valid")
			}
		})
	}
}

func TestMySQLRules(t *testing.T) {
	d := testdb.MariaDB(t)
	p := pools(t, connect.Settings{URL: d.URL() + "?parseTime=true&loc=Europe/Berlin&charset=utf8mb4,utf8&clientFoundRows=false"})
	gives(t, p, `
		await db.execute("CREATE TABLE t (wall datetime, instant timestamp)");
		await db.execute("INSERT INTO t VALUES ('2027-03-28 02:30:00', FROM_UNIXTIME(1806201000))");
		return [await db.execute("UPDATE t SET wall = wall, instant = instant"), (await db.query("SELECT * FROM t")).rows];`,
		`[1,[{"wall":"2027-03-28T02:30:00","instant":"2027-03-28T02:30:00Z"}]]`)
	fails(t, pools(t, connect.Settings{URL: d.URL() + "?strict=true"}), "", "use sql_mode")
}

func TestPostgresStatementIsStoppedBeforeClose(t *testing.T) {
	d := testdb.PostgreSQL(t)
	p := pools(t, connect.Settings{URL: d.URL(), Pool: 1})
	if task := run(t, p, 500*time.Millisecond, `await db.query("SELECT pg_sleep(3600)")`); task.Status != "Timeout" {
		t.Errorf("status %q: %+v", task.Status, task.Error)
	}
	gives(t, p, `return (await db.query("SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'")).rows`, "[]")
}

func TestPoolSize(t *testing.T) {
	fails(t, pools(t, connect.Settings{URL: "sqlite::memory:", Pool: -1}), "", "must be at least 1")
	fails(t, pools(t, connect.Settings{URL: "sqlite::memory:"}), `for (;;) await DatabaseAgent.acquire("shop");`, "the pool has 10")
}

func TestServerThatNeverAnswers(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	fails(t, pools(t, connect.Settings{URL: fmt.Sprintf("mysql://app:s3cret@%s/shop?timeout=100ms", listener.Addr())}), "", "did not answer")
	fails(t, pools(t, connect.Settings{URL: fmt.Sprintf("postgres://app:s3cret@%s/shop?connect_timeout=1", listener.Addr())}), "", "timeout")
}

func TestRowsShareLogicsPool(t *testing.T) {
	p := pools(t, connect.Settings{URL: "sqlite::memory:", Pool: 1})
	gives(t, p, `await db.execute("CREATE TABLE t (id); INSERT INTO t VALUES (2), (1)");`, "null")
	var got []string
	for row, err := range p.Rows(t.Context(), "shop", "SELECT * FROM t", "id", "") {
		if err != nil {
			t.Fatal(err)
		}
		gives(t, p, `return db.delete("t", `+string(row.JSON)+`);`, "1")
		got = append(got, string(row.Key))
	}
	if fmt.Sprint(got) != "[1 2]" {
		t.Errorf("got the keys %v", got)
	}
}

func TestReconnectSetting(t *testing.T) {
	for name, create := range servers {
		t.Run(name, func(t *testing.T) {
			d, proxy := create(t).Proxied(t)
			p := pools(t, connect.Settings{URL: d.URL(), Reconnect: 50 * time.Millisecond})
			gives(t, p, "", "null")
			proxy.SetDown(true)
			fails(t, p, `await db.query("SELECT 1");`, "could not be opened again within 50ms")
		})
	}
}

func TestSQLiteKeepsWhetherATimeHasAZone(t *testing.T) {
	gives(t, pools(t, connect.Settings{URL: "sqlite::memory:"}), `
		await db.execute("CREATE TABLE a (instant DATETIME, wall TIMESTAMP, day DATE)");
		await db.execute("INSERT INTO a VALUES (?, '2027-03-28 02:30:00', '2027-03-28')", [new Date(1500)]);
		return (await db.query("SELECT * FROM a")).rows;`, `[{"instant":"1970-01-01T00:00:01.5Z","wall":"2027-03-28T02:30:00","day":"2027-03-28"}]`)
}

package database_test

import (
	"context"
	"database/sql"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/loc-host/loc-host/agents/database"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

func TestTaskWaitingOnItselfForAConnection(t *testing.T) {
	on(t, func(f *fixture) {
		f.connect(1)
		f.passes(`
			await fails(DatabaseAgent.acquire("orders"), /wait on itself.*the pool has 1/);
			await db.release();
			await DatabaseAgent.acquire("shop");`)
	})
}

func TestTasksWaitingOnEachOtherForAConnection(t *testing.T) {
	on(t, func(f *fixture) {
		f.connect(2)
		process := f.compile(logic(`
			await db.execute("UPDATE accounts SET balance = balance + 1 WHERE id = 1");
			while ((await one(db, "SELECT balance FROM accounts WHERE id = 1")) < 102) await sleep(5);
			ResultAgent.finalize(await DatabaseAgent.acquire("shop").then(() => "served", (error) => error.message));
			await db.release();`))
		var results string
		for _, task := range f.runAtOnce(process, 2) {
			results += string(task.Result)
		}
		if !strings.Contains(results, "served") || !strings.Contains(results, "wait on each other") {
			f.Errorf("want one task served and one refused, got %s", results)
		}
	}, sqlite)
}

func TestTaskWaitingForAnotherPoolWillGoOn(t *testing.T) {
	testenv.Slow(t)
	on(t, func(f *fixture) {
		f.connect(2)
		small := f.Open(f.TB, "", 1)
		f.serve(map[string]database.Connection{"shop": {DB: f.pool, Dialect: f.dialect}, "small": {DB: small, Dialect: f.dialect}})
		var group sync.WaitGroup
		start := func(module string, inUse func() bool) {
			process := f.compile(module)
			group.Go(func() { f.completed(f.runAtOnce(process, 1)[0]) })
			must.Eventually(f.TB, "the task has its connection", inUse)
		}
		start(`export async function run() {
			const db = await DatabaseAgent.acquire("small");
			while ((await one(db, "SELECT balance FROM accounts WHERE id = 1")) > 0) await sleep(5);
			await sleep(1000);
		}`, func() bool { return small.Stats().InUse == 1 })
		start(logic(`await DatabaseAgent.acquire("small");`), func() bool { return f.pool.Stats().InUse == 1 })
		f.passes(empty1 + `await DatabaseAgent.acquire("shop");`)
		group.Wait()
	}, sqlite)
}

func TestTaskTakingTurnsWithItself(t *testing.T) {
	on(t, func(f *fixture) {
		f.passes(`
			await db.release();
			await Promise.all(Array.from({ length: 12 }, async () => {
				const db = await DatabaseAgent.acquire("shop");
				await db.beginTransaction();
				await db.execute("UPDATE accounts SET balance = balance + 1 WHERE id = 1");
				await db.commitTransaction();
				await db.release();
			}));`)
		f.balances(112, 200)
	})
}

func TestTaskWaitingOnItselfForALock(t *testing.T) {
	waits := map[string]string{
		"row":   `other.execute("UPDATE accounts SET balance = 7 WHERE id = 1")`,
		"table": `other.execute("DROP TABLE accounts")`,
	}
	for name, wait := range waits {
		t.Run(name, func(t *testing.T) {
			on(t, func(f *fixture) {
				f.connect(2)
				f.passes(`
					const other = await DatabaseAgent.acquire("orders");
					await db.beginTransaction();` + empty1 + `
					await fails(` + wait + `, /would wait on itself/);
					await db.commitTransaction();
					await other.execute("UPDATE accounts SET balance = 7 WHERE id = 2");`)
				f.balances(0, 7)
			})
		})
	}
}

func TestTaskWaitingOnItselfThroughAnotherPool(t *testing.T) {
	on(t, func(f *fixture) {
		f.timeout = 10 * time.Second
		f.serve(map[string]database.Connection{
			"shop": {DB: f.pool, Dialect: f.dialect}, "orders": {DB: f.Open(f.TB, "", 0), Dialect: f.dialect},
		})
		f.passes(`
			await db.beginTransaction();` + empty1 + `
			const other = await DatabaseAgent.acquire("orders");
			await fails(other.beginTransaction(), /would wait on itself/);
			await db.commitTransaction();
			await other.beginTransaction();
			await fails(db.beginTransaction(), /would wait on itself/);`)
		f.balances(0, 200)
	}, sqlite)
}

// slowly gives logic that keeps a task waiting for longer than the agent takes to find a standstill.
var slowly = map[string]func(f *fixture) string{
	"timer": func(*fixture) string { return "await sleep(2500);" },
	"statement": func(f *fixture) string {
		tx := f.lockFromOutside("UPDATE accounts SET balance = balance WHERE id = 2")
		time.AfterFunc(time.Second, func() { _ = tx.Rollback() })
		return `await third.execute("UPDATE accounts SET balance = 200 WHERE id = 2");`
	},
}

func TestTaskThatWillGoOnIsNotWaitingOnItself(t *testing.T) {
	testenv.Slow(t)
	test := func(way string) func(*fixture) {
		return func(f *fixture) {
			f.connect(3)
			f.passes(`
				const other = await DatabaseAgent.acquire("shop"), third = await DatabaseAgent.acquire("shop");
				await db.beginTransaction();` + empty1 + `
				const waits = [other.execute("UPDATE accounts SET balance = balance + 7 WHERE id = 1"), DatabaseAgent.acquire("shop")];
				` + slowly[way](f) + `
				await db.commitTransaction();
				await db.release();
				await Promise.all(waits);`)
			f.balances(7, 200)
		}
	}
	t.Run("timer", func(t *testing.T) { on(t, test("timer")) })
	t.Run("statement", func(t *testing.T) { on(t, test("statement"), postgres) })
}

func TestTwoStatementsWaitingOnTheirTask(t *testing.T) {
	on(t, func(f *fixture) {
		f.passes(`
			const others = [await DatabaseAgent.acquire("shop"), await DatabaseAgent.acquire("shop")];
			await db.beginTransaction();` + empty1 + `
			await Promise.all(others.map((other) => fails(other.execute("DELETE FROM accounts WHERE id = 1"), /wait on itself/)));
			await db.commitTransaction();`)
		f.balances(0, 200)
	})
}

// lockFromOutside runs a statement in a transaction of another program's, and leaves that open.
func (f *fixture) lockFromOutside(statement string) *sql.Tx {
	f.Helper()
	tx, err := f.outside.BeginTx(f.Context(), nil)
	if err == nil {
		_, err = tx.ExecContext(f.Context(), statement)
	}
	if err != nil {
		f.Fatal(err)
	}
	return tx
}

func TestLockOfAnotherProgramIsWaitedFor(t *testing.T) {
	testenv.Slow(t)
	on(t, func(f *fixture) {
		tx := f.lockFromOutside("UPDATE accounts SET balance = 7")
		committed := make(chan error)
		// This is longer than the agent lets a task wait for itself.
		time.AfterFunc(time.Second, func() { committed <- tx.Commit() })
		f.passes(`
			const other = await DatabaseAgent.acquire("shop");
			if (dialect === "postgres") await (await other.beginTransaction()).query("SELECT * FROM accounts");` + empty1)
		if err := <-committed; err != nil {
			f.Fatal(err)
		}
		f.balances(0, 7)
	})
}

func TestManyTasksAtOnce(t *testing.T) {
	on(t, func(f *fixture) {
		process := f.compile(logic(`
			await db.beginTransaction();
			await db.execute("UPDATE accounts SET balance = balance - ? WHERE id = 1", [1]);
			await db.execute("UPDATE accounts SET balance = balance + ? WHERE id = 2", [1]);
			same(Number(await one(db, "SELECT sum(balance) FROM accounts")), 300);
			await db.commitTransaction();
			if ((await one(db, "SELECT balance FROM accounts WHERE id = 1")) % 8 === 0) {
				await db.execute("CREATE TEMPORARY TABLE mine (id int)");
			}`))
		for _, task := range f.runAtOnce(process, 64) {
			f.completed(task)
		}
		f.balances(100-64, 200+64)
		f.quiet()
	})
}

func (f *fixture) runAtOnce(process *engine.Process, n int) []*engine.Task {
	tasks, errs := make([]*engine.Task, n), make([]error, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { tasks[i], errs[i] = process.Run(f.Context(), engine.Input{}) })
	}
	group.Wait()
	for _, err := range errs {
		if err != nil {
			f.Fatal(err)
		}
	}
	return tasks
}

var endless = map[string]string{
	sqlite:   "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n",
	postgres: "SELECT pg_sleep(3600)",
	mysql:    "SELECT sum(RAND()) FROM " + mysqlRows(6),
}

// This does not run beside other tests, so that it can count goroutines.
func TestTimeoutLeavesNothingBehind(t *testing.T) {
	testenv.Slow(t)
	for _, s := range servers() {
		t.Run(s.name, func(t *testing.T) {
			f := newFixture(t, s)
			f.connect(1)
			f.passes("")
			goroutines := runtime.NumGoroutine()
			for _, wait := range []string{
				fmt.Sprintf("await db.query(%q);", endless[f.name]),
				fmt.Sprintf("await db.execute(%q);", endless[f.name]),
				`await DatabaseAgent.acquire("shop");`,
				"for (;;);",
			} {
				f.timeout = 300 * time.Millisecond
				if task := f.run(logic(`await db.beginTransaction();` + empty1 + wait)); task.Status != "Timeout" {
					t.Errorf("%s: status %q: %+v", wait, task.Status, task.Error)
				}
				f.quiet()
				f.balances(100, 200)
				f.timeout = time.Minute
				f.passes(`await db.beginTransaction(); await db.commitTransaction();`)
			}
			must.Eventually(f.TB, "the goroutines have ended", func() bool { return runtime.NumGoroutine() <= goroutines })
		})
	}
}

func TestCancelledStatementNeverTakesEffect(t *testing.T) {
	on(t, func(f *fixture) {
		tx := f.lockFromOutside("UPDATE accounts SET balance = 7")
		ctx, cancel := context.WithCancel(f.Context())
		process := f.compile(logic(empty1))
		var group sync.WaitGroup
		group.Go(func() { _, _ = process.Run(ctx, engine.Input{}) })
		must.Eventually(f.TB, "the statement waits for the lock", func() bool { return f.working("UPDATE accounts SET balance = 0") == 1 })
		cancel()
		group.Wait()
		must.Eventually(f.TB, "the server has stopped it", func() bool { return f.working("UPDATE accounts SET balance = 0") == 0 })
		if err := tx.Commit(); err != nil {
			f.Fatal(err)
		}
		f.balances(7, 7)
	}, postgres, mysql)
}

// quiet waits until no connection is in use, and the server has no work or transaction of the test's.
func (f *fixture) quiet() {
	f.Helper()
	must.Eventually(f.TB, "every connection is back", func() bool { return f.pool.Stats().InUse == 0 })
	must.Eventually(f.TB, "the server is idle", func() bool { return f.name == sqlite || f.working("") == 0 })
}

// working counts the connections to the test's database that are busy with a statement that starts so.
func (f *fixture) working(start string) int {
	query := map[string]string{
		postgres: "SELECT count(*) FROM pg_stat_activity WHERE usename = '%s' AND state <> 'idle' AND query LIKE '%s%%'",
		mysql:    "SELECT count(*) FROM information_schema.processlist WHERE user = '%s' AND info LIKE '%s%%'",
	}
	return f.count(f.Admin, fmt.Sprintf(query[f.name], f.User, start))
}

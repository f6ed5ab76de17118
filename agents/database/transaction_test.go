package database_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/must"
)

const (
	empty1 = `await db.execute("UPDATE accounts SET balance = 0 WHERE id = 1");`
	empty2 = `await db.execute("UPDATE accounts SET balance = 0 WHERE id = 2");`
	// refused2 is empty2 in a transaction that the server has ended.
	refused2 = `await fails(db.execute("UPDATE accounts SET balance = 0 WHERE id = 2"), /not sent, because the server has ended/);`
)

func TestCommitAndRollback(t *testing.T) {
	on(t, func(f *fixture) {
		f.passes(`
			same((await db.beginTransaction()) === db, true);` + empty1 + `
			await fails(db.beginTransaction(), /already open/);
			await fails(db.execute("BEGIN"), /already open/);
			await db.rollbackTransaction();
			await db.rollbackTransaction();
			await fails(db.commitTransaction(), /no transaction to commit/);
			await db.beginTransaction();` + empty2 + `
			await db.commitTransaction();`)
		f.balances(100, 0)
	})
}

func TestTransactionsWrittenAsSQL(t *testing.T) {
	on(t, func(f *fixture) {
		f.passes(`
			await db.execute("/* by hand */ begin");` + empty1 + `await db.rollbackTransaction();
			await db.beginTransaction();` + empty1 + `await db.query("ROLLBACK");
			await db.query("BEGIN");` + empty2 + `
			await db.execute("SAVEPOINT half");` + empty1 + `
			await fails(db.execute("INSERT INTO accounts VALUES (1, 0)"), /unique|duplicate/i);
			await db.execute("ROLLBACK TO SAVEPOINT half");
			await db.execute("RELEASE SAVEPOINT half");
			await db.execute("COMMIT");`)
		f.balances(100, 0)
	})
}

func TestIsolationLevelCanBeSet(t *testing.T) {
	on(t, func(f *fixture) {
		f.passes(`
			const other = await DatabaseAgent.acquire("shop");
			const set = () => db.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
			if (dialect === "mysql") await set();
			await db.beginTransaction();
			if (dialect === "postgres") await set();
			await fails(db.execute("DELETE FROM accounts"), /read.only/i);`)
	}, postgres, mysql)
}

func TestForgottenCommit(t *testing.T) {
	on(t, func(f *fixture) {
		// Each begins its transaction on line 2.
		bodies := []string{
			"\nawait db.beginTransaction();\n" + empty1,
			"\nawait db.beginTransaction();\n" + empty1 + "await db.release();",
			"\nawait db.execute('BEGIN');\n" + empty1,
			"\nawait db.execute('BEGIN; UPDATE accounts SET balance = 0');",
			"\nawait db.beginTransaction();\nawait db.query('UPDATE accounts SET balance = 0');",
		}
		if f.server != oracleMySQL {
			bodies = append(bodies, "\nawait db.beginTransaction();\nawait db.query('DELETE FROM accounts RETURNING id');")
		}
		const callCharge = "\nawait db.beginTransaction();\nawait db.query('SELECT charge()');"
		switch f.name {
		case sqlite:
			bodies = append(bodies, "\nawait db.execute('SAVEPOINT s');\n"+empty1)
		case postgres:
			f.exec("CREATE FUNCTION charge() RETURNS int LANGUAGE sql AS 'UPDATE accounts SET balance = 0 RETURNING 1'")
			bodies = append(bodies, callCharge,
				"await db.beginTransaction();\nawait db.execute('COMMIT AND CHAIN');\n"+empty1,
				"\nawait db.beginTransaction();\nawait db.query('WITH d AS (DELETE FROM accounts) SELECT WHERE false');")
		case mysql:
			f.exec("CREATE FUNCTION charge() RETURNS int BEGIN UPDATE accounts SET balance = 0; RETURN 1; END",
				"CREATE PROCEDURE leave_open() BEGIN START TRANSACTION; UPDATE accounts SET balance = 0; END",
				"CREATE PROCEDURE by_hand() SET autocommit = 0")
			bodies = append(bodies, callCharge, "\nawait db.execute('CALL leave_open()');",
				"await db.execute('CALL by_hand()'); await db.commitTransaction();\n"+empty1)
		}
		for _, body := range bodies {
			f.failed(f.run(logic(body)), "never committed, so its writes were rolled back", "1.js:2:")
			f.balances(100, 200)
		}
	})
}

func TestOpenTransactionThatIsNoForgottenCommit(t *testing.T) {
	on(t, func(f *fixture) {
		f.passes(`await db.beginTransaction(); await db.query("SELECT count(*) FROM accounts");`)
		f.passes(`await db.beginTransaction(); await db.execute("DELETE FROM accounts WHERE id = 9");`)
		f.passes(`await db.beginTransaction();` + empty1 + `await fails(db.query("SELEC"), /syntax/);`)
		f.failed(f.run(logic(`
			await db.beginTransaction();
			try {`+empty1+` throw new Error("out of stock"); } finally { await db.release(); }`)), "out of stock")
		f.balances(100, 200)
	})
}

func TestCommitTurnedIntoRollback(t *testing.T) {
	on(t, func(f *fixture) {
		for _, commit := range []string{`db.commitTransaction()`, `db.execute("END")`} {
			f.passes(`
				await db.beginTransaction();` + empty1 + `
				await fails(db.query("SELECT ?", [1, 2]), /no placeholder/);
				await fails(db.query("SELECT 1 / 0"), /division by zero/);
				await fails(db.query("SELECT 1"), /aborted/);
				same((await fails(` + commit + `, /rolled back, not committed.*division by zero/)).code, "22012");
				same(await one(db, "SELECT balance FROM accounts WHERE id = 1"), 100);`)
		}
		f.balances(100, 200)
	}, postgres)
}

func TestFailedStatementLeavesTransactionOpen(t *testing.T) {
	on(t, func(f *fixture) {
		f.passes(`
			await db.beginTransaction();` + empty1 + `
			await fails(db.execute("INSERT INTO accounts VALUES (1, 0)"), /unique|duplicate/i);
			await db.commitTransaction();`)
		f.balances(0, 200)
	}, sqlite, mysql)
}

func TestFailedCommitEndsTransaction(t *testing.T) {
	on(t, func(f *fixture) {
		f.exec("CREATE TABLE cards (account int REFERENCES accounts DEFERRABLE INITIALLY DEFERRED)")
		f.passes(`
			if (dialect === "sqlite") await db.execute("PRAGMA foreign_keys = on");
			await db.beginTransaction();` + empty1 + `
			await db.execute("INSERT INTO cards VALUES (9)");
			await fails(db.commitTransaction(), /foreign key/i);` + empty2)
		f.balances(100, 0)
	}, sqlite, postgres)
}

func TestSQLiteRollsBackByItself(t *testing.T) {
	on(t, func(f *fixture) {
		f.passes(`
			for (const commit of [true, false]) {
				await db.beginTransaction();` + empty1 + `
				await fails(db.execute("INSERT OR ROLLBACK INTO accounts VALUES (1, 0)"), /UNIQUE/);` + refused2 + `
				await (commit ? fails(db.commitTransaction(), /nothing was committed.*UNIQUE/) : db.rollbackTransaction());
				same(await one(db, "SELECT sum(balance) FROM accounts"), 300);
			}`)
		f.balances(100, 200)
	}, sqlite)
}

func TestSQLiteSavepointIsATransaction(t *testing.T) {
	on(t, func(f *fixture) {
		f.passes(`await db.execute("SAVEPOINT s");` + empty1 + `await db.execute("RELEASE s");`)
		f.balances(0, 200)
	}, sqlite)
}

func TestMySQLImplicitCommit(t *testing.T) {
	on(t, func(f *fixture) {
		f.passes(`
			await db.beginTransaction();` + empty1 + `
			for (const sql of ["CREATE TABLE t (id int)", "/*!50000 TRUNCATE accounts */", "LOCK TABLES accounts WRITE"]) {
				await fails(db.execute(sql), /MySQL commits the open transaction before/);
			}
			await fails(db.execute("SET @@session.autocommit = 1"), /not supported/);
			await db.execute("CREATE TEMPORARY TABLE t (id int)");
			await db.rollbackTransaction();`)
		f.balances(100, 200)

		f.exec("CREATE PROCEDURE sly() CREATE TABLE t (id int)")
		f.passes(`
			await db.beginTransaction();` + empty1 + `
			await fails(db.execute("CALL sly()"), /CALL committed the open transaction/);` + refused2 + `
			await fails(db.commitTransaction(), /server has ended the transaction/);`)
		f.balances(0, 200)
	}, mysql)
}

func TestMySQLPoolWithoutAutocommit(t *testing.T) {
	on(t, func(f *fixture) {
		f.embed("&autocommit=0")
		f.passes(empty1)
		f.passes(empty2)
		f.balances(0, 0)
		if f.count(f.pool, "SELECT @@autocommit = 0 AND @@time_zone = '+05:45'") != 1 {
			f.Error("the embedder's settings were not restored")
		}
	}, mysql)
}

func TestDeadlockVictimGoesNoFurther(t *testing.T) {
	on(t, func(f *fixture) {
		f.exec("CREATE TABLE strays (id int)")
		f.passes(`
			const clients = [db, await DatabaseAgent.acquire("shop")];
			const pay = (client, id) => client.execute("UPDATE accounts SET balance = balance + 1 WHERE id = ?", [id]);
			for (const [i, client] of clients.entries()) await pay(await client.beginTransaction(), i + 1);
			const outcomes = await Promise.all(clients.map(async (client, i) => {
				try {
					await pay(client, 2 - i);
				} catch (error) {
					await fails(client.execute("INSERT INTO strays VALUES (1)"), /server has ended|aborted/);
					await fails(client.commitTransaction(), /deadlock/i);
					return error.code;
				}
				await client.commitTransaction();
				return "won";
			}));
			same(outcomes.sort(), [dialect === "mysql" ? "1213" : "40P01", "won"]);
			same(await one(db, "SELECT count(*) FROM strays"), 0);`)
		f.balances(101, 201)
	}, postgres, mysql)
}

func TestLostConnectionEndsTransaction(t *testing.T) {
	on(t, func(f *fixture) {
		kill := map[string]string{postgres: "SELECT pg_terminate_backend(pg_backend_pid())", mysql: "KILL CONNECTION_ID()"}
		f.passes(`
			await db.beginTransaction();` + empty1 + fmt.Sprintf(`await fails(db.execute(%q), /./);`, kill[f.name]) + `
			same((await fails(db.execute("DELETE FROM accounts"), /connection was lost/)).code, "CONNECTION_LOST");
			await fails(db.commitTransaction(), /not committed/);
` + empty2)
		f.balances(100, 0)
	}, postgres, mysql)
}

func TestLostConnectionSaysWhatIsInDoubt(t *testing.T) {
	on(t, func(f *fixture) {
		for before, want := range map[string]string{
			"":                             "the statement may or may not have taken effect",
			"await db.beginTransaction();": "nothing in the transaction took effect",
		} {
			process := f.compile(logic(before + fmt.Sprintf(
				`same((await fails(db.execute("DO SLEEP(3600)"), /connection was lost.*%s/)).code, "CONNECTION_LOST");`, want)))
			var group sync.WaitGroup
			group.Go(func() { f.completed(f.runAtOnce(process, 1)[0]) })
			must.Eventually(f.TB, "the statement runs", func() bool { return f.working("DO SLEEP") == 1 })
			id := f.count(f.outside, "SELECT id FROM information_schema.processlist WHERE info LIKE 'DO SLEEP%'")
			f.exec(fmt.Sprint("KILL ", id))
			group.Wait()
			f.quiet()
		}
	}, mysql)
}

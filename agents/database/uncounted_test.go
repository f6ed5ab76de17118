package database_test

import "testing"

func TestExecuteCountsRowsReturned(t *testing.T) {
	on(t, func(f *fixture) {
		f.passes(`
			same(await db.execute("INSERT INTO accounts VALUES (3, 0), (?, 0) RETURNING id", [4]), 2);
			if (dialect !== "postgres") same(await db.execute("REPLACE INTO accounts VALUES (5, 0) returning id"), 1);
			same(await db.execute("DELETE FROM accounts WHERE id = 9 RETURNING id"), 0);
			same(await db.execute("DELETE FROM accounts WHERE id = 3 RETURNING *; DELETE FROM accounts WHERE id = 4"), 2);
			await fails(db.execute("INSERT INTO accounts VALUES (6, 0), (1, 0) RETURNING id"), /unique|duplicate/i);
			if (dialect === "mysql") {
				// Beside another client's transaction, the agent sends statements of its own around this one.
				await (await DatabaseAgent.acquire("shop")).beginTransaction();
				same(await db.execute("DELETE FROM accounts WHERE id = 5 AND @returning IS NULL"), 1);
			}`)
		f.failed(f.run(logic(`await db.beginTransaction(); await db.execute("DELETE FROM accounts RETURNING id");`)), "never committed")
		f.balances(100, 200)
	}, sqlite, postgres, mariadb)
}

func TestForgottenCommitOfATriggersWrite(t *testing.T) {
	on(t, func(f *fixture) {
		f.exec("CREATE TABLE payments (account int)")
		const pay = "UPDATE accounts SET balance = 0 WHERE id = NEW.account;"
		if f.name == sqlite {
			f.exec("CREATE TRIGGER pay BEFORE INSERT ON payments BEGIN " + pay + " SELECT RAISE(IGNORE); END")
		} else {
			f.exec("CREATE FUNCTION pay() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN "+pay+" RETURN NULL; END'",
				"CREATE TRIGGER pay BEFORE INSERT ON payments FOR EACH ROW EXECUTE FUNCTION pay()")
		}
		const forNobody = `await db.execute("INSERT INTO payments VALUES (9)");`
		f.failed(f.run(logic(`
			await db.beginTransaction();
			same(await db.execute("INSERT INTO payments VALUES (1)"), 0);`+forNobody)), "never committed", "1.js:2:")
		f.passes(empty2 + `await db.beginTransaction();` + forNobody)
		f.balances(100, 0)
	}, sqlite, postgres)
}

func TestForgottenCommitOfAnIgnoredInsert(t *testing.T) {
	on(t, func(f *fixture) {
		f.exec("CREATE TABLE tries (id int)", "CREATE TRIGGER note BEFORE INSERT ON accounts FOR EACH ROW INSERT INTO tries VALUES (NEW.id)")
		f.failed(f.run(logic(`await db.beginTransaction(); same(await db.execute("INSERT IGNORE INTO accounts VALUES (1, 0)"), 0);`)), "never committed")
	}, mysql)
}

package database_test

import "testing"

func TestFailingScriptRollsBackItsTransaction(t *testing.T) {
	on(t, func(f *fixture) {
		f.passes(`
			const failing = "BEGIN; UPDATE accounts SET balance = 7; INSERT INTO accounts VALUES (1, 0); COMMIT";
			await fails(db.execute(failing), /statement 3 of 4: .*transaction that statement 1 began was rolled back$/m);
			await fails(db.execute("INSERT INTO accounts VALUES (3, 0); " + failing),
				/statement 2 began was rolled back, and the statements before that have run/);` + empty2)
		f.balances(100, 0)
		f.counts("SELECT count(*) FROM accounts", 3)
	})
}

func TestFailingScriptLeavesLogicsTransaction(t *testing.T) {
	on(t, func(f *fixture) {
		f.passes(`
			await db.beginTransaction();` + empty1 + `
			await fails(db.execute("SAVEPOINT s; INSERT INTO accounts VALUES (1, 0)"), /statement 2 of 2/);
			await db.execute("ROLLBACK TO SAVEPOINT s");
			await db.commitTransaction();`)
		f.balances(0, 200)
	})
}

func TestScriptWhoseCommitFails(t *testing.T) {
	on(t, func(f *fixture) {
		f.exec("CREATE TABLE cards (account int REFERENCES accounts DEFERRABLE INITIALLY DEFERRED)")
		f.passes(`
			if (dialect === "sqlite") await db.execute("PRAGMA foreign_keys = on");
			await fails(db.execute("BEGIN; INSERT INTO cards VALUES (9); COMMIT"), /statement 1 began was rolled back/);`)
		f.counts("SELECT count(*) FROM cards", 0)
	}, sqlite, postgres)
}

func TestFailingProcedureRollsBackItsTransaction(t *testing.T) {
	on(t, func(f *fixture) {
		f.exec("CREATE PROCEDURE pay() BEGIN START TRANSACTION; UPDATE accounts SET balance = 7; " +
			"INSERT INTO accounts VALUES (1, 0); COMMIT; END")
		f.passes(`await fails(db.execute("CALL pay()"), /Duplicate.*transaction that it began was rolled back/);` + empty2)
		f.balances(100, 0)
	}, mysql)
}

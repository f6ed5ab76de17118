package database_test

import (
	"testing"

	"github.com/loc-host/loc-host/agents/database"
)

// untouched checks, from a client of its own, every session that the pooler has on the server.
const untouched = `const untouched = async () => {
	const other = await DatabaseAgent.acquire("shop");
	for (let i = 0; i < 8; i++) same(await one(other, "SELECT current_setting('work_mem')"), "4MB");
	await other.release();
};`

func TestStateStaysWithItsClient(t *testing.T) {
	on(t, func(f *fixture) {
		f.exec("CREATE TABLE cards (account int REFERENCES accounts DEFERRABLE INITIALLY DEFERRED)",
			"CREATE FUNCTION tune() RETURNS int LANGUAGE plpgsql AS 'BEGIN SET work_mem = 777; RETURN 0; END'")
		for _, change := range []string{"SET work_mem = 777", "SELECT tune()", "BEGIN; SET work_mem = 777; COMMIT"} {
			f.passes(untouched + `
				await db.execute("` + change + `");
				for (const step of [
					() => db.query("SELECT 1"),
					() => fails(db.query("SELECT 1 / 0"), /division by zero/),
					() => fails(db.execute("INSERT INTO cards VALUES (9)"), /foreign key/),
					() => fails(db.execute("BEGIN; INSERT INTO cards VALUES (9); COMMIT"), /foreign key/),
					() => fails(db.execute("BEGIN NONSENSE"), /syntax/),
					() => db.execute("BEGIN; DELETE FROM accounts; ROLLBACK"),
					() => db.execute("BEGIN; COMMIT AND CHAIN; ROLLBACK AND NO CHAIN; BEGIN; COMMIT AND NO CHAIN"),
					() => db.update("accounts", { id: 1 }, { balance: 0 }),
				]) {
					await step();
					await untouched();
					same(await one(db, "SELECT current_setting('work_mem')"), "777kB");
				}
				await db.execute("UPDATE accounts SET balance = 7 WHERE id = 2");
				await sleep(20);
				const asked = new Date();
				same(await one(db, "SELECT now() >= ?", [asked]), true);
				await db.release();
				await untouched();`)
			f.balances(0, 7)
		}
		f.quiet()
	}, postgres)
}

func TestFailedCommitHandsOnNoState(t *testing.T) {
	on(t, func(f *fixture) {
		f.passes(untouched + `
			await db.execute("SET work_mem = 777");
			const other = await DatabaseAgent.acquire("shop");
			for (const [i, client] of [db, other].entries()) {
				await client.execute("BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT sum(balance) FROM accounts");
				await client.execute("INSERT INTO accounts VALUES (?, 1)", [i + 3]);
			}
			await other.commitTransaction();
			const error = await fails(db.commitTransaction(), /could not serialize/);
			same([error.code, error.inDoubt], ["40001", undefined]);
			await untouched();`)
		f.counts("SELECT count(*) FROM accounts", 3)
	}, postgres)
}

func TestGeneratedIDBehindAPooler(t *testing.T) {
	on(t, func(f *fixture) {
		f.exec("CREATE TABLE orders (id serial)")
		f.passes(`
			await db.execute("INSERT INTO orders DEFAULT VALUES");
			await fails(db.query("SELECT lastval()"), /behind a pooler.*RETURNING/);
			await db.beginTransaction();
			await fails(db.query("SELECT lastval()"), /behind a pooler/);
			await db.execute("INSERT INTO orders DEFAULT VALUES");
			same(await one(db, "SELECT lastval()"), 2);
			await db.commitTransaction();`)
	}, pgbouncer)
}

func TestStatementsThatNeedNoTransactionBehindAPooler(t *testing.T) {
	on(t, func(f *fixture) {
		const upkeep = `await db.execute("VACUUM accounts"); await db.execute("CREATE INDEX CONCURRENTLY ON accounts (balance)");`
		f.passes(upkeep + `
			await db.execute("SET work_mem = 777");
			await fails(db.execute("VACUUM accounts"), /inside a transaction block.*pool_mode=session/);`)

		// The setting is one that the pooler here keeps for each client, though it is in transaction mode.
		f.serve(map[string]database.Connection{"shop": {DB: f.pool, Dialect: f.dialect, SessionPooling: true}})
		f.passes(`await db.execute("SET application_name = 'upkeep'");` + upkeep)
	}, pgbouncer)
}

func TestBytesGoByTheirParametersType(t *testing.T) {
	on(t, func(f *fixture) {
		f.passes(`
			const bytes = new TextEncoder().encode('"é"');
			same((await db.query("SELECT ?::bytea AS y, ?::text AS s, ?::json AS j", [bytes, bytes, bytes])).rows, [{ y: bytes, s: '"é"', j: "é" }]);`)
	}, postgres)
}

func TestRefusedUserIsNotWaitedFor(t *testing.T) {
	onServers(t, func(f *fixture) {
		f.passes("")
		f.exec(map[string]string{
			directPostgres: "ALTER USER CURRENT_USER PASSWORD 'another'",
			pgbouncer:      "ALTER USER CURRENT_USER PASSWORD 'another'",
			mariadb:        "SET PASSWORD = PASSWORD('another')",
			oracleMySQL:    "SET PASSWORD = 'another'",
		}[f.server])
		f.passes(`Network.cut(); await lost(db.query("SELECT 1"), /the server refuses a new one/);`)
	})
}

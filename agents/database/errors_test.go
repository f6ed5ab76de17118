package database_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/agents/database"
)

func TestServerError(t *testing.T) {
	on(t, func(f *fixture) {
		f.passes(`
			const { words, code } = {
				sqlite: { words: /UNIQUE constraint failed: accounts.id/, code: "1555" },
				postgres: { words: /duplicate key.*\nDetail: Key \(id\)=\(1\) already exists/, code: "23505" },
				mysql: { words: /Duplicate entry '1'/, code: "1062" },
			}[dialect];
			for (const operation of ["query", "execute"]) {
				const error = await fails(db[operation]("INSERT INTO accounts VALUES (?, 0)", [1]), words);
				same([error instanceof Error, error.agent, error.connection, error.operation, error.code],
					[true, "database", "shop", operation, code]);
			}`)
		f.failed(f.run(logic("\n\nawait db.query('SELECT * FROM nowhere');")), "nowhere", "1.js:3:")
	})
}

func TestErrorAfterTheFirstRow(t *testing.T) {
	on(t, func(f *fixture) {
		if f.name == mysql {
			f.exec("CREATE PROCEDURE late() BEGIN SELECT 1; SELECT 2; SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'overflow'; END")
		}
		f.passes(`
			await fails(db.query({
				sqlite: "SELECT abs(-9223372036854775806 - id) FROM accounts",
				postgres: "SELECT 1 / (2 - id) FROM accounts",
				mysql: "CALL late()",
			}[dialect]), /overflow|division by zero/);
			same(await one(db, "SELECT 7"), 7);`)
	})
}

func TestUnknownConnection(t *testing.T) {
	on(t, func(f *fixture) {
		const acquire = `export async function run() { await DatabaseAgent.acquire("order"); }`
		f.failed(f.run(acquire), `no connection named "order" (there are "orders" and "shop")`)
		f.serve(map[string]database.Connection{"shop": {}})
		f.failed(f.run(acquire), `(there is "shop")`)
		f.failed(f.run(logic("")), "it has no DB")
		f.serve(map[string]database.Connection{"shop": {DB: f.pool}})
		f.failed(f.run(logic("")), "it has no Dialect")
		f.serve(nil)
		f.failed(f.run(acquire), "(there are none)")
	}, sqlite)
}

func TestNoPasswordInErrors(t *testing.T) {
	on(t, func(f *fixture) {
		dsns := map[string]string{strings.Replace(f.DSN, "s3cret", "s3cret-wrong", 1): "denied"}
		if f.name == postgres {
			dsns = map[string]string{
				strings.Replace(f.DSN, "s3cret", "s3cret-wrong", 1): "authentication failed",
				"host=127.0.0.1 port=x password = s3cret":           "connection string is not valid",
			}
		}
		for dsn, want := range dsns {
			f.serve(map[string]database.Connection{"shop": {DB: f.open(dsn), Dialect: f.dialect}})
			task := f.run(logic(""))
			f.failed(task, want)
			if record, err := json.Marshal(task); err != nil || strings.Contains(string(record), "s3cret") {
				f.Errorf("the record has the password: %s (%v)", record, err)
			}
		}
	}, postgres, mysql)
}

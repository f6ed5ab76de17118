package database_test

import (
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/testdb"
)

func TestPostgresInAnotherEncoding(t *testing.T) {
	t.Parallel()
	for _, encoding := range []string{"LATIN1", "WIN1252"} {
		s := servers(directPostgres)[0]
		s.create = func(tb testing.TB) testdb.Database { return testdb.PostgreSQLIn(tb, encoding) }
		f := newFixture(t, s)
		f.exec("CREATE TABLE t (name text)")
		test := func() {
			f.passes(`
				await db.execute("INSERT INTO t VALUES (?), ('Jürgen'), ('J' || chr(252) || 'rgen')", ["Jürgen"]);
				same((await db.query("SELECT DISTINCT name, length(name) FROM t")).rows, [{ name: "Jürgen", length: 6 }]);
				same((await fails(db.execute("INSERT INTO t VALUES (?)", ["日本"]), /no equivalent/)).code, "22P05");`)
		}
		test()
		f.embed("")
		test()
		f.counts("SELECT count(*) FROM t", 6)
		if f.count(f.pool, "SELECT count(*) WHERE current_setting('client_encoding') = '"+encoding+"'") != 1 {
			t.Error("the embedder's encoding was not restored")
		}
	}
}

func TestMySQLTextHasTheDatabasesCollation(t *testing.T) {
	on(t, func(f *fixture) {
		collations := []string{"utf8mb4_unicode_ci", "utf8mb4_general_ci", "latin1_swedish_ci"}
		if f.server == oracleMySQL {
			collations = append(collations, "utf8mb4_0900_ai_ci")
		}
		for _, collation := range collations {
			f.exec("ALTER DATABASE "+f.Database.Name+" COLLATE "+collation, "DROP TABLE IF EXISTS t", "CREATE TABLE "+f.Database.Name+".t (code text) COLLATE "+collation)
			f.connect(1)
			f.passes(`
				await db.execute("INSERT INTO t VALUES ('1'), (?)", ["Jürgen"]);
				same(await one(db, "SELECT balance FROM accounts JOIN t ON CAST(id AS CHAR) = code"), 100);
				same(await column(db, "SELECT code FROM t WHERE CHAR_LENGTH(code) = 6"), ["Jürgen"]);
				same(await one(db, "SELECT ?", ["😀"]), "😀");`)
		}
	}, mysql)
}

func TestObjectsAreComparedAsJSON(t *testing.T) {
	on(t, func(f *fixture) {
		types := map[string][]string{sqlite: {"text"}, postgres: {"jsonb"}, mysql: {"json", "text"}}[f.name]
		for _, columnType := range types {
			f.exec("DROP TABLE IF EXISTS t", "CREATE TABLE t (doc "+columnType+", n int)",
				`INSERT INTO t VALUES ('{ "a": [1, 2] }', 7), ('{"a": [2, 1]}', 8), (NULL, 9)`)
			f.passes(`
				const doc = { b: "é", a: { c: 1 } };
				for (const n of [1, 2, 3]) same(await db.update("t", { doc: { eq: doc } }, { n }, { insert: true }), 1);
				const found = async (doc) => (await collect(db.loop("t", { doc }), "n")).sort();
				same(await found({ eq: doc }), [3]);
				same(await found({ ne: doc }), [7, 8]);
				same(await found({ eq: { ...doc, b: "É" } }), []);
				same(await found([{ a: [1, 2] }, doc, null]), [3, 7, 9]);`)
			f.counts("SELECT count(*) FROM t", 4)
			if columnType == "text" {
				f.exec("INSERT INTO t VALUES ('no JSON', 0)")
				f.passes(`same((await db.lookup("t", { doc: { eq: { a: [1, 2] } } })).n, 7);`)
			}
		}
	})
}

func TestMySQLJSONIsNotComparedWithItsText(t *testing.T) {
	on(t, func(f *fixture) {
		f.exec("CREATE TABLE t (doc json, n int)")
		f.passes(`
			for (const doc of ["[1]", 5]) await fails(db.update("t", { doc }, { n: 1 }, { insert: true }), /the column is JSON/);`)
		f.counts("SELECT count(*) FROM t", 0)
	}, oracleMySQL)
}

func TestTimeIsWrittenBackAsItWasRead(t *testing.T) {
	on(t, func(f *fixture) {
		columnType := map[string]string{sqlite: "timestamp", postgres: "timestamptz", mysql: "timestamp(6) NULL"}[f.name]
		f.exec("CREATE TABLE t (id int PRIMARY KEY, note varchar(40), at " + columnType + ")")
		f.passes(`
			const at = "2027-03-28T02:30:00.123456Z", earlier = "2027-03-28T02:30:00Z";
			await db.execute("INSERT INTO t VALUES (1, ?, ?), (?, ?, ?)", [at, at, 2, at, earlier]);
			await db.execute("INSERT INTO t (at, id, note) VALUES (?, abs(?), ?)", [earlier, 3, at]);
			same(await db.execute("UPDATE t SET note = ?, at = COALESCE(?, at) WHERE t.at = ? AND id = 2", [at, at, earlier]), 1);
			same(await db.update("t", { at: earlier }, { at, note: at }), 1);
			const row = await db.lookup("t", { id: 1 });
			same(await db.update("t", { id: 4, at }, { ...row, id: 4 }, { insert: true }), 1);
			same(await db.update("t", row, row), 1);
			same((await db.query("SELECT note, at FROM t WHERE at = ?", [at])).rows, Array(4).fill({ note: at, at }));
			same(await db.execute("DELETE FROM t WHERE at IN (?, ?) AND at BETWEEN ? AND ? AND note = ?", [earlier, at, at, at, at]), 4);
			if (dialect === "mysql") {
				await db.execute("INSERT INTO t (id, at) VALUES (1, ?) ON DUPLICATE KEY UPDATE at = ?", [at, at]);
				await db.execute("INSERT INTO t (id, at) VALUES (1, ?) ON DUPLICATE KEY UPDATE at = ?", [at, earlier]);
				same(await one(db, "SELECT at FROM t"), earlier);
				await fails(db.execute("INSERT INTO t (id, at) VALUES (2, TRIM(?))", [at]), /takes no Z here/);
				await db.execute("SET time_zone = '+01:00'");
				await fails(db.execute("UPDATE t SET at = ?", [at]), /takes no Z here/);
			}`)
	})
}

func TestTextThatLooksLikeATimeKeepsItsZ(t *testing.T) {
	on(t, func(f *fixture) {
		f.exec("CREATE TABLE t (id int PRIMARY KEY, note varchar(40), at timestamp NULL)", "CREATE TABLE raw (at varchar(40))")
		f.passes(`
			const at = "2027-03-28T02:30:00Z";
			await db.execute("INSERT INTO raw VALUES (?)", [at]);
			same(await db.execute("INSERT INTO t (id) SELECT 1 FROM raw WHERE at = ?", [at]), 1);
			await db.execute("INSERT INTO t (id) SELECT 1 ON DUPLICATE KEY UPDATE at = ?", [at]);
			await db.execute("UPDATE t SET note = IF(at = ?, ?, ?)", [at, at, at]);
			same((await db.query("SELECT note, at FROM t")).rows, [{ note: at, at }]);`)
	}, mysql)
}

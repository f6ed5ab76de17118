package database_test

import "testing"

func TestLoopBodyUsesTheSameClient(t *testing.T) {
	on(t, func(f *fixture) {
		f.connect(1)
		f.numbers(2500)
		f.passes(`
			let count = 0;
			await db.beginTransaction();
			for await (const row of db.loop("numbers")) {
				same(row, { id: ++count, n: count, name: "a customer" });
				if (row.id % 100 === 99) {
					await db.delete("numbers", { id: row.id });
					db.execute("INSERT INTO numbers (id) VALUES (?)", [row.id + 10000]);
					same(await collect(db.loop("accounts")), [1, 2]);
				}
			}
			await db.commitTransaction();
			same(count, 2500);`)
		f.counts("SELECT count(*) FROM numbers WHERE id > 10000", 25)
	})
}

func TestLoopKeys(t *testing.T) {
	on(t, func(f *fixture) {
		f.numbers(2100)
		f.exec("CREATE TABLE pairs (n int, b int, a int, PRIMARY KEY (a, b))", "INSERT INTO pairs SELECT id, id % 700, (id - id % 700) / 700 FROM numbers",
			"CREATE VIEW plain AS SELECT * FROM numbers")
		f.passes(`
			const all = Array.from({ length: 2100 }, (_, i) => i + 1);
			same(await collect(db.loop("pairs"), "n"), all);
			same(await collect(db.loop("pairs", {}, { key: ["a", "b"] }), "n"), all);
			same(await collect(db.loop("plain", { n: { gt: 100 } }, { key: "n" })), all.slice(100));
			same((await collect(db.loop("plain"))).sort((a, b) => a - b), all);
			await fails(collect(db.loop("pairs", {}, { key: "b" })), /the key "b" is 0 in more than one row/);`)
	})
}

func TestLoopOverAPrimaryKeyThatCannotPage(t *testing.T) {
	on(t, func(f *fixture) {
		f.numbers(2100)
		f.exec(map[string]string{
			sqlite: "CREATE TABLE t (kind text, id int, PRIMARY KEY (kind, id))",
			mysql:  "CREATE TABLE t (kind enum('z', 'a'), id int, PRIMARY KEY (kind, id))",
		}[f.name], "INSERT INTO t SELECT CASE WHEN id > 1500 THEN 'a' ELSE "+map[string]string{sqlite: "NULL", mysql: "'z'"}[f.name]+" END, id FROM numbers")
		f.passes(`
			same(new Set(await collect(db.loop("t"))).size, 2100);
			await fails(collect(db.loop("t", {}, { key: ["kind", "id"] })), /is null in a row|is an ENUM/);`)
	}, sqlite, mysql)
}

func TestLoopLargerThanItsMemory(t *testing.T) {
	on(t, func(f *fixture) {
		f.exec("CREATE TABLE wide (id int, body text)")
		f.passes(`
			const body = (id) => String(id % 10).repeat(60000);
			for (let id = 0; id < 50; id++) await db.execute("INSERT INTO wide VALUES (?, ?)", [id, body(id)]);
			let count = 0;
			for await (const row of db.loop("wide")) same([row.id, row.body === body(row.id)], [count++, true]);
			same(count, 50);`)
	})
}

func TestLoopEndsEarly(t *testing.T) {
	on(t, func(f *fixture) {
		f.numbers(2500)
		f.passes(`
			const loop = db.loop("numbers");
			same((await Promise.all([loop.next(), loop.next()])).map(({ value }) => value.id), [1, 2]);
			for await (const row of loop) break;
			same(await loop.next(), { value: undefined, done: true });

			const abandoned = db.loop("numbers");
			await abandoned.next();
			await db.release();
			await fails(collect(abandoned), /has been released/);`)
		f.quiet()
	}, sqlite)
}

package database_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/agents/database"
	"github.com/loc-host/loc-host/internal/testkit/testserver"
)

// rows reads until the end or an error.
func (f *fixture) rows(query, key string, after database.Position) (rows []database.Row, _ error) {
	for row, err := range f.agent.Rows(f.Context(), "shop", query, key, after) {
		if err != nil {
			return rows, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (f *fixture) refusesRows(query, key string, after database.Position, want string) []database.Row {
	f.Helper()
	rows, err := f.rows(query, key, after)
	if err == nil || !strings.Contains(err.Error(), want) {
		f.Errorf("%s: got %d rows and the error %v, want one with %q", query, len(rows), err, want)
	}
	return rows
}

// eachNumber reads the table numbers, which must give the keys from 1 to the count.
func (f *fixture) eachNumber(query string, count int, visit func(n int)) {
	f.Helper()
	n := 0
	for row, err := range f.agent.Rows(f.Context(), "shop", query, "id", "") {
		if n++; err != nil || string(row.Key) != fmt.Sprint(n) {
			f.Fatalf("row %d has the key %s and the error %v", n, row.Key, err)
		}
		visit(n)
	}
	if n != count {
		f.Errorf("got %d rows, want %d", n, count)
	}
}

func TestRowsAsJSON(t *testing.T) {
	on(t, func(f *fixture) {
		f.exec("CREATE TABLE t (id bigint, price "+map[bool]string{true: "text", false: "decimal(9, 2)"}[f.name == sqlite]+
			", day date, name text, nil int, bytes "+map[bool]string{true: "bytea", false: "blob"}[f.name == postgres]+")",
			"INSERT INTO t VALUES (9007199254740993, '1.50', '2027-03-28', '<é>\n', NULL, "+
				map[bool]string{true: `'\x00ff'`, false: "x'00ff'"}[f.name == postgres]+")")
		rows, err := f.rows("SELECT * FROM t -- all of it\n;", "id", "")
		const want = `{"id":"9007199254740993","price":"1.50","day":"2027-03-28","name":"<é>\n","nil":null,"bytes":"AP8="}`
		if err != nil || len(rows) != 1 || string(rows[0].JSON) != want || string(rows[0].Key) != `"9007199254740993"` {
			f.Errorf("got %s and the error %v, want %s", rows, err, want)
		}
	})
}

func TestRowsWithColumnsOfOneName(t *testing.T) {
	on(t, func(f *fixture) {
		f.exec("CREATE TABLE orders (id int, account int)", "INSERT INTO orders VALUES (7, 1)")
		const join = " FROM accounts a JOIN orders o ON o.account = a.id"
		query, want := "SELECT *"+join, `{"id:1":1,"balance":100,"id":7,"account":1}`
		f.passes(fmt.Sprintf("same((await db.query(%q)).rows, [%s]);", query, want))
		if f.name != postgres {
			f.refusesRows(query, "account", "", "name the query's columns apart")
			query = `SELECT a.id AS "a:1", o.id, account` + join
			want = `{"a:1":1,"id":7,"account":1}`
		}
		if rows, err := f.rows(query, "account", ""); err != nil || len(rows) != 1 || string(rows[0].JSON) != want {
			f.Errorf("got %s and the error %v, want %s", rows, err, want)
		}
	})
}

func TestRowsWithPostgresTypes(t *testing.T) {
	on(t, func(f *fixture) {
		f.exec("CREATE TYPE mood AS ENUM ('low')")
		rows, err := f.rows(`SELECT 1 AS id, 'NaN'::float AS f, ARRAY['low'::mood] AS m, E'{"a":\n1}'::json AS j WHERE '{"a":1}'::jsonb ? 'a'`, "id", "")
		if want := `{"id":1,"f":"NaN","m":["low"],"j":{"a":1}}`; err != nil || len(rows) != 1 || string(rows[0].JSON) != want {
			f.Errorf("got %s and the error %v, want %s", rows, err, want)
		}
	}, postgres)
}

// closeKeys has, for each type, values in ascending order that a careless copy would confuse.
var closeKeys = map[string]map[string][]string{
	sqlite: {
		"int":      {"9007199254740992", "9007199254740993", "9007199254740994"},
		"datetime": {"'2027-03-28 02:30:00.10'", "'2027-03-28 02:30:00.100'", "'2027-03-28T02:30:00Z'"},
		"blob":     {"0.1", "0.10000000000000002", "1", "''", "CAST(x'ff' AS text)", "x''", "x'00'", "x'ff'"},
	},
	postgres: {
		"bigint":      {"9007199254740992", "9007199254740993", "9007199254740994"},
		"numeric":     {"1.00000000000000000001", "1.00000000000000000002", "'NaN'"},
		"real":        {"0.1", "0.10000001", "0.7"},
		"timestamptz": {"'0044-03-15 BC'", "'2027-03-28 02:30:00.000001Z'", "'2027-03-28 02:30:00.000002Z'", "'infinity'"},
		"text":        {"''", "'a'", "'a '", "'é'"},
		"bytea":       {`'\x'`, `'\x00'`, `'\xff'`},
		"uuid":        {"'00000000-0000-0000-0000-000000000001'", "'f0000000-0000-0000-0000-000000000000'"},
	},
	mysql: {
		"bigint unsigned": {"9007199254740992", "9007199254740993", "18446744073709551614", "18446744073709551615"},
		"decimal(40, 20)": {"1.00000000000000000001", "1.00000000000000000002", "1.00000000000000000003"},
		"float":           {"0.1", "0.10000001", "0.7"},
		"timestamp(6)":    {"'2027-03-28 02:30:00.000001'", "'2027-03-28 02:30:00.000002'", "'2027-03-28 02:30:01'"},
		"varchar(9)":      {"''", "'a'", "'B'", "'é'"},
		"varbinary(9)":    {"x''", "x'00'", "x'fe'", "x'ff'"},
		"bit(16)":         {"1", "49", "300"},
	},
	mariadb: {"uuid": {"'f0000000-0000-1000-8000-000000000001'", "'00000000-0000-1000-8000-000000000002'"}},
}

func TestRowsGoOnFromAJournal(t *testing.T) {
	on(t, func(f *fixture) {
		types := maps.Clone(closeKeys[f.name])
		maps.Copy(types, closeKeys[f.server])
		for typ, keys := range types {
			for _, index := range []string{"", "UNIQUE"} {
				f.exec("DROP TABLE IF EXISTS t", "CREATE TABLE t (k "+typ+" "+index+")", "INSERT INTO t VALUES ("+strings.Join(keys, "), (")+")")
				f.goesOnFromEachRow(typ, len(keys))
			}
		}
	})
}

func (f *fixture) goesOnFromEachRow(typ string, count int) {
	all, err := f.rows("SELECT * FROM t", "k", "")
	if err != nil || len(all) != count {
		f.Fatalf("%s: got %s and the error %v", typ, all, err)
	}
	for i, row := range all {
		var after database.Position
		if journal, err := json.Marshal(row.Position); err != nil || json.Unmarshal(journal, &after) != nil {
			f.Fatalf("%s: the position %q does not survive JSON", typ, row.Position)
		}
		rest, err := f.rows("SELECT * FROM t", "k", after)
		if err != nil || !slices.EqualFunc(rest, all[i+1:], func(a, b database.Row) bool { return a.Position == b.Position }) {
			f.Errorf("%s: after %s come %s and the error %v", typ, row.Key, rest, err)
		}
	}
}

func TestRowsRefuseAKeyThatWouldSkip(t *testing.T) {
	on(t, func(f *fixture) {
		f.numbers(2100)
		// These are on both sides of where the first page ends.
		for _, twin := range []int{1, 998, 999, 1000, 1001, 2099} {
			query := fmt.Sprintf("SELECT CASE WHEN id = %d + 1 THEN id - 1 ELSE id END AS k FROM numbers", twin)
			if rows := f.refusesRows(query, "k", "", fmt.Sprintf(`"k" is %d in more than one row`, twin)); len(rows) >= twin {
				f.Errorf("%d rows were given, though the key %d repeats", len(rows), twin)
			}
		}
		first, _ := f.rows("SELECT id AS k FROM accounts", "k", "")
		for _, after := range []database.Position{"", first[0].Position} {
			f.refusesRows("SELECT NULLIF(id, 2) AS k FROM accounts", "k", after, "is null in a row")
			f.refusesRows("SELECT NULLIF(id, 1500) AS k FROM numbers", "k", after, "is null in a row")
		}
	})
}

func TestRowsCompareKeysAsTheServerDoes(t *testing.T) {
	on(t, func(f *fixture) {
		if f.name == postgres {
			f.exec("CREATE EXTENSION citext")
		}
		f.exec("CREATE TABLE t (k "+map[string]string{sqlite: "text COLLATE NOCASE", postgres: "citext", mysql: "varchar(9)"}[f.name]+")",
			"INSERT INTO t VALUES ('a'), ('b'), ('A')")
		f.refusesRows("SELECT * FROM t", "k", "", "in more than one row")
	})
}

func TestRowsWithWrongArguments(t *testing.T) {
	on(t, func(f *fixture) {
		f.refusesRows("DELETE FROM accounts RETURNING id", "id", "", "must be one SELECT")
		f.refusesRows("SELECT 1 AS id; SELECT 2", "id", "", "must be one SELECT")
		f.refusesRows("SELECT * FROM accounts WHERE id = "+map[bool]string{true: "$1", false: "?"}[f.name == postgres], "id", "", "placeholder")
		f.refusesRows("SELECT * FROM accounts", "typo", "", "typo")
		f.refusesRows("SELECT * FROM accounts", "", "", "no key column")
		f.refusesRows("SELECT * FROM accounts", "id", "17", "not that of a row")
		f.serve(nil)
		f.refusesRows("SELECT * FROM accounts", "id", "", `no connection named "shop"`)
		f.balances(100, 200)
	})
}

func TestRowsLeaveThePoolToTasks(t *testing.T) {
	on(t, func(f *fixture) {
		f.connect(1)
		f.numbers(2500)
		f.eachNumber("SELECT * FROM numbers WHERE name IS NOT NULL", 2500, func(n int) {
			if n%333 == 0 {
				f.passes(fmt.Sprintf(`
					await db.execute("UPDATE numbers SET name = NULL WHERE id <= %[1]d");
					await db.delete("numbers", { id: %[1]d });
					await db.execute("INSERT INTO numbers VALUES (10000 + %[1]d, 0, 'new')");`, n))
			}
		})
	})
}

func TestRowsGoOnAfterADrop(t *testing.T) {
	onServers(t, func(f *fixture) {
		f.numbers(4500)
		f.proxy.CutAt(testserver.Before, "DENSE_RANK")
		f.eachNumber("SELECT * FROM numbers", 4500, func(n int) {
			switch n {
			case 1:
				f.proxy.CutAt(testserver.After, "DENSE_RANK")
			case 1500:
				f.proxy.Cut()
				f.proxy.CutAt(testserver.Midway, "DENSE_RANK")
			}
		})
		f.quiet()
	})
}

func TestRowsEndWithTheirContext(t *testing.T) {
	on(t, func(f *fixture) {
		ctx, cancel := context.WithCancel(f.Context())
		defer cancel()
		var errs []error
		for _, err := range f.agent.Rows(ctx, "shop", "SELECT * FROM accounts", "id", "") {
			errs = append(errs, err)
			cancel()
		}
		if len(errs) != 2 || errs[0] != nil || !errors.Is(errs[1], context.Canceled) {
			f.Errorf("got %v, want a row and then the context's error", errs)
		}
	}, sqlite)
}

package database_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

// A valueCase stores a literal in a column, and says in JavaScript what logic must read.
type valueCase struct{ column, literal, want string }

var commonValues = []valueCase{
	{"smallint", "-7", "-7"},
	{"bigint", "9007199254740991", "9007199254740991"},
	{"bigint", "-9007199254740991", "-9007199254740991"},
	{"bigint", "9007199254740992", `"9007199254740992"`},
	{"bigint", "-9223372036854775807", `"-9223372036854775807"`},
	{"double precision", "0.30000000000000004", "0.1 + 0.2"},
	{"date", "'2027-03-28'", `"2027-03-28"`},
	{"text", "'007'", `"007"`},
	{"varchar(30)", "'2027-03-28 02:30:00'", `"2027-03-28 02:30:00"`},
	{"text", "NULL", "null"},
	{"date", "NULL", "null"},
}

// Clocks in Berlin skip 02:30 on 28 March 2027.
var dialectValues = map[string][]valueCase{
	sqlite: {
		{"datetime", "'2027-03-28 02:30:00.123456'", `"2027-03-28T02:30:00.123456"`},
		{"timestamp", "'2027-03-28 02:30:00.500'", `"2027-03-28T02:30:00.5"`},
		{"datetime(6)", "'2027-03-28 02:30:00.000'", `"2027-03-28T02:30:00"`},
		{"datetime", "'2027-03-28 00:00:00'", `"2027-03-28T00:00:00"`},
		{"timestamp", "'2027-03-28 04:30:00+02:00'", `"2027-03-28T02:30:00Z"`},
		{"timestamp", "'2027-03-28 02:30:00+00:00'", `"2027-03-28T02:30:00Z"`},
		{"timestamptz", "'2027-03-28T02:30:00.000Z'", `"2027-03-28T02:30:00Z"`},
		{"date", "'2027-03-28 02:30:00'", `"2027-03-28T02:30:00"`},
		{"date", "'soon'", `"soon"`},
		{"datetime", "1806201000", "1806201000"},
		{"decimal(5, 2)", "1.5", "1.5"},
		{"boolean", "true", "1"},
		{"json", `'{"a":1}'`, `'{"a":1}'`},
		{"blob", "x'00ff'", "new Uint8Array([0, 255])"},
	},
	postgres: {
		{"numeric(30, 10)", "12345678901234567890.1", `"12345678901234567890.1000000000"`},
		{"real", "0.1", "0.1"},
		{"float8", "'-Infinity'", "-Infinity"},
		{"timestamp", "'2027-03-28 02:30:00.123456'", `"2027-03-28T02:30:00.123456"`},
		{"timestamp", "'2027-03-28 02:30:10'", `"2027-03-28T02:30:10"`},
		{"timestamptz", "'2027-03-28 04:30:00.50+02'", `"2027-03-28T02:30:00.5Z"`},
		{"timestamptz", "'infinity'", `"infinity"`},
		{"time", "'02:30:00'", `"02:30:00"`},
		{"interval", "'1 day'", `"1 day"`},
		{"uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", `"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"`},
		{"mood", "'glad'", `"glad"`},
		{"xml", "'<a/>'", `"<a/>"`},
		{"bytea", `'\x00ff'`, "new Uint8Array([0, 255])"},
		{"boolean", "false", "false"},
		{"json", `'{"b": [1, null], "a": 2}'`, "{ b: [1, null], a: 2 }"},
		{"jsonb", `'"007"'`, `"007"`},
		{"jsonb", "jsonb_build_object('id', 9007199254740993)", `{ id: "9007199254740993" }`},
		{"jsonb", "'[9007199254740991, -9007199254740992, 0.30000000000000004, 1.10000000000000000000, 0.10000000000000000001]'",
			`[9007199254740991, "-9007199254740992", 0.1 + 0.2, 1.1, "0.10000000000000000001"]`},
		{"json", `'[1e400, 1e-400, 1E300, "\"12345678901234567890"]'`, `["1e400", "1e-400", 1e300, '"12345678901234567890']`},
		{"jsonb[]", "'{9007199254740993}'", `["9007199254740993"]`},
		{"bigint[]", "'{{1,NULL},{9007199254740993,4}}'", `[[1, null], ["9007199254740993", 4]]`},
		{"int[]", "'[0:1]={5,6}'", "[5, 6]"},
		{"numeric[]", "'{1.10}'", `["1.10"]`},
		{"real[]", "'{0.1}'", "[0.1]"},
		{"date[]", "'{2027-03-28}'", `["2027-03-28"]`},
		{"timestamp[]", `'{"2027-03-28 02:30:00.5"}'`, `["2027-03-28T02:30:00.5"]`},
		{"timestamptz[]", `'{"2027-03-28 02:30:00Z","1900-01-01 00:00:00Z"}'`, `["2027-03-28T02:30:00Z", "1900-01-01T00:00:00Z"]`},
		{"mood[]", "'{glad,sad}'", `["glad", "sad"]`},
		{"amount[]", "'{1}'", "[1]"},
		{"box[]", "'{(1,1),(0,0);(2,2),(0,0)}'", `["(1,1),(0,0)", "(2,2),(0,0)"]`},
	},
	mysql: {
		{"bigint unsigned", "18446744073709551615", `"18446744073709551615"`},
		{"bigint unsigned", "5", "5"},
		{"decimal(30, 10)", "12345678901234567890.1", `"12345678901234567890.1000000000"`},
		{"float", "0.1", "0.1"},
		{"float", "1234567", "1234567"},
		{"datetime(6)", "'2027-03-28 02:30:00.123456'", `"2027-03-28T02:30:00.123456"`},
		{"datetime(6)", "'2027-03-28 02:30:10'", `"2027-03-28T02:30:10"`},
		{"datetime", "'2027-03-28 02:30:00'", `"2027-03-28T02:30:00"`},
		{"timestamp(3) NULL", "FROM_UNIXTIME(1806201000.5)", `"2027-03-28T02:30:00.5Z"`},
		{"time", "'-100:30:00'", `"-100:30:00"`},
		{"year", "2027", "2027"},
		{"enum('glad', 'sad')", "'glad'", `"glad"`},
		{"varchar(9) COLLATE utf8mb4_bin", "'é'", `"é"`},
		{"blob", "x'00ff'", "new Uint8Array([0, 255])"},
		{"varbinary(2)", "x'00ff'", "new Uint8Array([0, 255])"},
		{"bit(9)", "257", "new Uint8Array([1, 1])"},
		{"boolean", "true", "1"},
	},
}

var serverValues = map[string][]valueCase{
	mariadb: {
		{"date", "'0000-00-00'", `"0000-00-00"`},
		{"uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", `"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"`},
		{"json", `'{"a":1}'`, `'{"a":1}'`},
	},
	oracleMySQL: {
		{"json", `'{"a":1}'`, `{ a: 1 }`},
		{"json", "JSON_ARRAY(9007199254740993, 0.1234567890123456789012, 1.5, 1e300)", `["9007199254740993", "0.1234567890123456789012", 1.5, 1e300]`},
	},
}

// driverOptions are an embedder's choices that must not change a value.
var driverOptions = map[string][]string{
	sqlite:   {""},
	postgres: {"", "&default_query_exec_mode=exec", "&default_query_exec_mode=simple_protocol"},
	mysql:    {"", "&parseTime=true", "&parseTime=true&loc=Asia%2FTokyo", "&interpolateParams=true", "&time_zone=%27%2B00:00%27"},
}

func TestValues(t *testing.T) {
	on(t, func(f *fixture) {
		if f.name == postgres {
			f.exec("CREATE TYPE mood AS ENUM ('glad', 'sad')", "CREATE DOMAIN amount AS int")
		}
		var columns, literals, checks []string
		for i, c := range slices.Concat(dialectValues[f.name], serverValues[f.server], commonValues) {
			columns, literals = append(columns, fmt.Sprint("c", i, " ", c.column)), append(literals, c.literal)
			checks = append(checks, fmt.Sprintf("same([%q, row.c%d], [%[1]q, %[3]s]);", c.column, i, c.want))
		}
		f.exec("CREATE TABLE t ("+strings.Join(columns, ", ")+")", "INSERT INTO t VALUES ("+strings.Join(literals, ", ")+")")
		f.onEveryPool(func() {
			f.passes(`
				const results = [await db.query("SELECT * FROM t"), await db.query("SELECT * FROM t WHERE 1 = ?", [1])];
				for (const { rows: [row] } of results) {` + strings.Join(checks, "\n") + "}")
		})
	})
}

// A process has one time zone, so this runs the tests of values in another.
func TestValuesInAnotherTimeZone(t *testing.T) {
	testenv.Slow(t)
	testenv.NoRaceToFind(t)
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^(TestValues|TestEveryKindOfValueBinds)$")
	cmd.Env = append(os.Environ(), "TZ=Europe/Berlin")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestColumnNames(t *testing.T) {
	on(t, func(f *fixture) {
		f.passes(`
			const { columns, rows } = await db.query("SELECT 1 AS id, 2 AS id, 3 AS b, 4 AS id");
			same(columns.map((column) => column.name), ["id:1", "id:2", "b", "id"]);
			same(rows, [{ "id:1": 1, "id:2": 2, b: 3, id: 4 }]);

			const taken = await db.query('SELECT 1 AS id, 2 AS "id:1", 3 AS id, 4 AS __proto__');
			same(Object.entries(taken.rows[0]), [["id:2", 1], ["id:1", 2], ["id", 3], ["__proto__", 4]]);`)
	})
}

func TestPostgresNamesEveryType(t *testing.T) {
	on(t, func(f *fixture) {
		f.exec("CREATE TYPE mood AS ENUM ('glad')")
		f.passes(`
			const { columns } = await db.query("SELECT 'glad'::mood, '{}'::mood[], '{}'::int[], current_time");
			same(columns.map((column) => column.type), ["MOOD", "MOOD[]", "INT4[]", "TIMETZ"]);`)
	}, postgres)
}

func TestMySQLTimestampInLogicsOwnZone(t *testing.T) {
	on(t, func(f *fixture) {
		f.passes(`
			await db.execute("CREATE TABLE t (at timestamp)");
			await db.execute("INSERT INTO t VALUES (?)", [new Date(1806201000000)]);
			same(await one(db, "SELECT UNIX_TIMESTAMP(at) FROM t"), 1806201000);
			await db.execute("SET time_zone = '+01:00'");
			same(await one(db, "SELECT at FROM t"), "2027-03-28T03:30:00");`)
	}, mysql)
}

func TestEndlessResult(t *testing.T) {
	testenv.Slow(t)
	testenv.NoRaceToFind(t)
	on(t, func(f *fixture) {
		f.passes(`
			const sql = {
				sqlite: "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT zeroblob(1000000) FROM n",
				postgres: "SELECT repeat('x', 1000000), generate_series(1, 1e12)",
				mysql: "SELECT REPEAT('x', 1000000) FROM ` + mysqlRows(2) + `",
			}[dialect];
			same((await fails(db.query(sql), /larger than 256 MiB/)).name, "RangeError");`)
		f.quiet()
	})
}

func TestBytesThatTheServerCallsTextStayBytes(t *testing.T) {
	on(t, func(f *fixture) {
		f.passes(`same(await one(db, "SELECT ?", [new Uint8Array([0, 255])]), new Uint8Array([0, 255]));`)
	}, mysql, sqlite)
}

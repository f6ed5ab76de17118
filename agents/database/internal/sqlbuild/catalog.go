package sqlbuild

import (
	"strings"

	"github.com/loc-host/loc-host/agents/database/internal/sqltext"
)

// The key of a table that others inherit from is not unique among their rows.
const postgresPrimaryKey = `SELECT a.attname::text FROM pg_catalog.pg_constraint k
	JOIN pg_catalog.pg_class t ON t.oid = k.conrelid AND NOT (t.relhassubclass AND t.relkind = 'r')
	JOIN pg_catalog.pg_attribute a ON a.attrelid = k.conrelid AND a.attnum = ANY (k.conkey)
	WHERE k.contype = 'p' AND k.conrelid = to_regclass($1::text) ORDER BY array_position(k.conkey, a.attnum)`

// PrimaryKey selects a row for each column of a table's primary key, in order. It also gives the
// place in that row of the column's name.
func PrimaryKey(flavor sqltext.Flavor, table string) (q Query, place int) {
	b := &builder{flavor: flavor}
	switch flavor {
	case sqltext.PostgreSQL:
		return Query{SQL: postgresPrimaryKey, Args: []any{b.table(table)}}, 0
	case sqltext.MySQL:
		// Unlike information_schema, this knows temporary tables.
		return b.query("SHOW KEYS FROM ", b.table(table), " WHERE Key_name = 'PRIMARY'"), 4
	default:
		args := []any{table, nil}
		if schema, name, ok := strings.Cut(table, "."); ok {
			args = []any{name, schema}
		}
		return Query{SQL: "SELECT name FROM pragma_table_info(?, ?) WHERE pk > 0 ORDER BY pk", Args: args}, 0
	}
}

// RowAddress gives the hidden columns, if the server has any, that tell a table's rows apart for now.
func RowAddress(flavor sqltext.Flavor) []string {
	return map[sqltext.Flavor][]string{sqltext.PostgreSQL: {"tableoid", "ctid"}, sqltext.SQLite: {"_rowid_"}}[flavor]
}

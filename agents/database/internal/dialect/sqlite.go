package dialect

import (
	"strings"

	"github.com/loc-host/loc-host/agents/database/internal/value"
)

// SQLite is the dialect of SQLite.
var SQLite = &Dialect{
	Text: Text{
		LineEnds:      "\n",
		StringQuotes:  "'",
		NameQuotes:    "\"`",
		BracketNames:  true,
		NumberedMarks: "$?",
		Bodies:        TriggerBodies,
	},
	Effects: Effects{
		StatefulFunctions: []string{"load_extension"},
		// Closing the connection instead could drop an in-memory database.
		StatelessDDL:    true,
		SavepointBegins: true,
	},
	Write: Write{
		// An unknown name in double quotes would be taken for a string.
		Quote: "`",
		// The driver does not take an expression for a time.
		ExactKey:   "+%s",
		OrdersRows: true,
		OneRow:     ByWriteLock,
		JSONEquals: "CASE WHEN json_valid(%[1]s) THEN json(%[1]s) ELSE %[1]s END = json(%[2]s)",
		PrimaryKey: sqlitePrimaryKey,
		RowAddress: []string{"_rowid_"},
	},
	Values: Values{
		Bind:              value.BindSQLite,
		RenamesDuplicates: true,
	},
}

func sqlitePrimaryKey(table, _ string) (string, []any) {
	args := []any{table, nil}
	if schema, name, ok := strings.Cut(table, "."); ok {
		args = []any{name, schema}
	}
	return "SELECT name FROM pragma_table_info(?, ?) WHERE pk > 0 ORDER BY pk", args
}

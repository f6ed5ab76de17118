package sqltext

import (
	"slices"
	"strings"
)

// statefulFunctions are the built-in functions whose effect stays on the connection, and those that
// run SQL from a string.
var statefulFunctions = map[Flavor][]string{
	SQLite: {"load_extension"},
	MySQL:  {"get_lock"},
	PostgreSQL: {
		"set_config", "setseed", "set_limit", "dblink_connect", "dblink_connect_u",
		"pg_advisory_lock", "pg_advisory_lock_shared", "pg_try_advisory_lock", "pg_try_advisory_lock_shared",
		"query_to_xml", "query_to_xml_and_xmlschema", "ts_stat",
	},
}

func calls(t tokens) []string {
	var names []string
	for i := range t {
		if !t.is(i+1, "(") || t.is(i-1, "INTO") || t.is(i, "VALUES", "IN", "AS", "AND", "OR") {
			continue
		}
		if name := strings.ToLower(t[i].name()); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (st *Statement) leavesState() bool {
	t := st.tokens
	switch st.Kind {
	case Begin, Commit, Rollback, Savepoint:
		return false
	case Read, Write:
		return st.callsAny(statefulFunctions[st.flavor]) ||
			st.flavor == MySQL && t.has("@") ||
			st.flavor == PostgreSQL && st.Kind == Write && t.mentions("pg_settings")
	case Schema:
		// SQLite's DDL is told apart because closing a connection can drop an in-memory database.
		return st.flavor != SQLite || t.mentions("temp", "temporary") || t.has("'temp'")
	case Setting:
		endsWithTransaction := st.Verb == "SET" && t.is(1, "LOCAL", "TRANSACTION", "CONSTRAINTS")
		return st.flavor != PostgreSQL || !endsWithTransaction
	default:
		return true
	}
}

func (st *Statement) callsAny(functions []string) bool {
	return slices.ContainsFunc(st.Calls, func(name string) bool { return slices.Contains(functions, name) })
}

// CommitsImplicitly reports whether MySQL would commit an open transaction to run the statement.
func (st *Statement) CommitsImplicitly() bool {
	t := st.tokens
	switch {
	case st.flavor != MySQL:
		return false
	case st.Kind == Schema:
		return !t.is(0, "CREATE", "DROP") || !t.is(t.index("TEMPORARY")+1, "TABLE", "TABLES")
	default:
		return t.is(0, "LOCK", "ANALYZE", "CHECK", "OPTIMIZE", "REPAIR", "FLUSH", "RESET", "INSTALL", "UNINSTALL") ||
			t.is(0, "SET") && t.is(1, "PASSWORD")
	}
}

// ChangesCommitMode reports whether the statement would have MySQL begin and end transactions by
// other rules than BEGIN, COMMIT and ROLLBACK.
func (st *Statement) ChangesCommitMode() bool {
	if st.flavor != MySQL || st.Verb != "SET" {
		return st.flavor == MySQL && st.Verb == "XA"
	}
	for i, t := range st.tokens {
		if strings.EqualFold(t.name(), "autocommit") && st.tokens.is(i+1, "=", ":") && !st.tokens.is(i-1, "@") {
			return true
		}
	}
	return false
}

// Streams reports whether the statement's data would bypass parameters and rows, as PostgreSQL's
// COPY does. The drivers wait for such data without end, or drop it.
func (st *Statement) Streams() bool {
	return st.flavor == PostgreSQL && st.Verb == "COPY" && st.tokens.has("STDIN", "STDOUT")
}

// Unpredictable reports whether only the server can tell if a transaction is open afterwards.
func (st *Statement) Unpredictable() bool {
	switch st.Kind {
	case Commit, Rollback:
		return st.tokens.has("CHAIN")
	case Savepoint:
		// SQLite's outermost savepoint is a transaction.
		return st.flavor == SQLite
	case Other:
		return st.flavor == MySQL
	default:
		return false
	}
}

// FitsTransaction reports whether the statement would mean the same within a transaction.
func (st *Statement) FitsTransaction() bool {
	switch st.Kind {
	case Read, Write:
		return true
	case Schema:
		return st.flavor != MySQL
	case Setting, Other:
		return st.flavor == PostgreSQL
	default:
		return false
	}
}

// unguardedFunctions have effects that PostgreSQL's read-only transactions do not prevent.
var unguardedFunctions = []string{
	"pg_notify", "pg_terminate_backend", "pg_cancel_backend", "pg_logical_emit_message", "dblink", "dblink_exec",
	"lo_create", "lo_creat", "lo_from_bytea", "lo_import", "lo_export", "lo_put", "lo_unlink",
}

// Repeatable reports whether the statement is a query that, in a read-only transaction, either
// fails or has no effect.
func (st *Statement) Repeatable() bool {
	return st.Kind == Read && !st.LeavesState && !st.callsAny(unguardedFunctions)
}

// Recalls reports whether the statement asks what an earlier one on its connection did.
func (st *Statement) Recalls() bool {
	return st.callsAny([]string{"last_insert_id", "row_count", "found_rows", "lastval", "currval"}) ||
		st.tokens.has("@@") && st.tokens.mentions("last_insert_id", "identity")
}

// AsksForGeneratedID reports whether the statement reads the id that an earlier one generated.
func (st *Statement) AsksForGeneratedID() bool {
	// With an argument, LAST_INSERT_ID sets the id.
	at := st.tokens.index("last_insert_id", "last_insert_rowid", "lastval")
	asks := at >= 0 && st.tokens.is(at+1, "(") && st.tokens.is(at+2, ")") || st.callsAny([]string{"currval"})
	return st.Plain() && asks && !st.callsAny([]string{"nextval", "setval"}) && (st.Verb != "WITH" || st.Kind == Read)
}

// MayGenerateID reports whether the statement can change what one that [Statement.AsksForGeneratedID] gets.
func (st *Statement) MayGenerateID() bool {
	return st.Kind == Write || st.Kind == Other || st.Kind == Schema || st.Kind == Setting || len(st.Calls) > 0
}

// MayReturnRows reports whether the statement is DML that may have a RETURNING clause.
func (st *Statement) MayReturnRows() bool { return st.Kind == Write && st.tokens.has("RETURNING") }

package sqltext

import (
	"strings"

	"github.com/loc-host/loc-host/agents/database/internal/dialect"
)

// A Statement is one statement, and what its text says about its effects.
type Statement struct {
	Text string
	// Verb is the first keyword, in upper case.
	Verb string
	Kind Kind
	// Calls has, in lower case, each name before a parenthesis in a Read or a Write. The functions
	// that it calls are among them.
	Calls []string
	// LeavesState is set if the statement may leave something on the connection that outlasts a
	// transaction, such as a setting, a lock or a temporary table.
	LeavesState bool

	dialect *dialect.Dialect
	tokens  tokens
	// offset is where Text starts in the SQL that the tokens' places refer to.
	offset int
}

// A Kind is what a statement does.
type Kind int

// The kinds.
const (
	Other     Kind = iota // may do anything, such as CALL
	Read                  // a query
	Write                 // DML
	Schema                // DDL
	Setting               // changes no data, but perhaps the connection, such as SET
	Begin                 // begins a transaction
	Commit                // commits one
	Rollback              // undoes all of one
	Savepoint             // sets, releases or goes back to a savepoint
)

var kinds = map[string]Kind{
	"SELECT": Read, "VALUES": Read, "TABLE": Read, "WITH": Read, "SHOW": Read,

	"INSERT": Write, "UPDATE": Write, "DELETE": Write, "REPLACE": Write, "MERGE": Write,

	"CREATE": Schema, "ALTER": Schema, "DROP": Schema, "RENAME": Schema, "TRUNCATE": Schema,
	"GRANT": Schema, "REVOKE": Schema, "COMMENT": Schema,

	"SET": Setting, "RESET": Setting, "PRAGMA": Setting, "USE": Setting, "LOCK": Setting,
	"UNLOCK": Setting, "PREPARE": Setting, "DEALLOCATE": Setting, "DECLARE": Setting,
	"FETCH": Setting, "MOVE": Setting, "CLOSE": Setting, "LISTEN": Setting, "UNLISTEN": Setting,
	"ATTACH": Setting, "DETACH": Setting, "EXPLAIN": Setting, "DESCRIBE": Setting, "DESC": Setting,

	"BEGIN": Begin, "COMMIT": Commit, "END": Commit, "ROLLBACK": Rollback, "ABORT": Rollback,
	"SAVEPOINT": Savepoint, "RELEASE": Savepoint,
}

func newStatement(d *dialect.Dialect, text string, offset int, t tokens) Statement {
	st := Statement{Text: text, dialect: d, tokens: t, offset: offset}
	for len(t) > 1 && t.is(0, "(") {
		t = t[1:]
	}
	st.Verb = strings.ToUpper(t[0].text)
	st.Kind = st.classify(t)
	if st.Plain() {
		st.Calls = calls(t)
	}
	st.LeavesState = st.leavesState()
	return st
}

// classify corrects the verb's kind where the words after it change its meaning.
func (st *Statement) classify(t tokens) Kind {
	switch kind := kinds[st.Verb]; {
	case kind == Read && st.dialect.Effects.SelectIntoCreates && selectsInto(t):
		return Schema
	case st.Verb == "WITH" && modifies(t):
		return Write
	case st.Verb == "START" && t.is(1, "TRANSACTION"):
		return Begin
	case st.Verb == "PREPARE" && t.is(1, "TRANSACTION") && len(t) == 3:
		return Commit
	case kind == Rollback && t.head(4).has("TO"):
		return Savepoint
	case isCompound(t),
		(kind == Commit || kind == Rollback) && t.is(1, "PREPARED"),
		st.Verb == "SET" && t.is(1, "STATEMENT"),
		st.Verb == "EXPLAIN" && t.has("ANALYZE") && modifies(t):
		return Other
	default:
		return kind
	}
}

// selectsInto reports whether a query stores its rows in a new table.
func selectsInto(t tokens) bool {
	for i := range t {
		if t.is(i, "INTO") && !t.is(i-1, "INSERT", "MERGE") {
			return true
		}
	}
	return false
}

// modifies reports whether there is DML among the tokens, as opposed to a locking clause, or a
// function or column of the same name.
func modifies(t tokens) bool {
	for i := range t {
		if t.is(i, "INSERT", "UPDATE", "DELETE", "REPLACE", "MERGE") &&
			!t.is(i-1, "FOR", "KEY", ".", "AS") && !t.is(i+1, "(") {
			return true
		}
	}
	return false
}

// Plain reports whether the statement is a query or DML.
func (st *Statement) Plain() bool { return st.Kind == Read || st.Kind == Write }

package sqlbuild

import (
	"fmt"
	"strings"

	"github.com/loc-host/loc-host/agents/database/internal/sqltext"
)

// A Selection is some rows of a table or a query.
type Selection struct {
	// Table is where the rows are from, unless there is a Subquery.
	Table, Subquery string
	// Criteria are joined by AND, and must have passed [Term.Check].
	Criteria []Term
	// Key has the columns that order the rows.
	Key []string
	// After, Through and At, where set, are exact values of the key that bound the rows.
	After, Through, At []any
	// Limit is the most rows that are selected, if it is not zero.
	Limit int
	// Lock keeps others from changing the rows until the transaction ends.
	Lock bool
}

// Rows selects the rows in the key's order. Each ends in the exact form of its key.
func (s Selection) Rows(flavor sqltext.Flavor) Query {
	b := &builder{flavor: flavor}
	return b.query("SELECT src.*", b.exactKey(s.Key), b.rest(s, b.order(s.Key, "")))
}

// RankedRows is like [Selection.Rows], but adds a number that rows share if their keys are equal.
// Only the server knows whether "a" equals "A", or 1.0 equals 1.00.
func (s Selection) RankedRows(flavor sqltext.Flavor) Query {
	b := &builder{flavor: flavor}
	order := b.order(s.Key, "")
	return b.query("SELECT src.*", b.exactKey(s.Key), ", DENSE_RANK() OVER (", order, ") FROM (SELECT *", b.rest(s, order), ") AS src", order)
}

// Presence selects a 1 for each row, in no order.
func (s Selection) Presence(flavor sqltext.Flavor) Query {
	b := &builder{flavor: flavor}
	return b.query("SELECT 1", b.rest(s, ""))
}

// Compared selects the column of each criterion for each row, in no order.
func (s Selection) Compared(flavor sqltext.Flavor) Query {
	b := &builder{flavor: flavor}
	return b.query("SELECT ", join(s.Criteria, ", ", func(t Term) string { return b.name(t.Column) }), b.rest(s, ""))
}

// LastKey selects a 1 and the exact form of the highest key.
func (s Selection) LastKey(flavor sqltext.Flavor) Query {
	b := &builder{flavor: flavor}
	s.Limit = 1
	return b.query("SELECT 1", b.exactKey(s.Key), b.rest(s, b.order(s.Key, " DESC")))
}

// exactKey selects the key so that binding it again gives the same value: as text on PostgreSQL,
// and on SQLite as an expression, which the driver does not take for a time.
func (b *builder) exactKey(key []string) string {
	form := map[sqltext.Flavor]string{sqltext.PostgreSQL: "src.%s::text", sqltext.SQLite: "+src.%s", sqltext.MySQL: "src.%s"}[b.flavor]
	var list strings.Builder
	for i, column := range key {
		fmt.Fprintf(&list, ", "+form+" AS loc_host_key%d", b.name(column), i)
	}
	return list.String()
}

// rest gives what follows a SELECT's columns.
func (b *builder) rest(s Selection, order string) string {
	// The line break ends a comment.
	from := "(" + s.Subquery + "\n)"
	if s.Subquery == "" {
		from = b.table(s.Table)
	}
	text := " FROM " + from + " AS src" + b.where(s) + order + limit(s.Limit)
	switch {
	case s.Lock && b.flavor == sqltext.PostgreSQL:
		// Unlike FOR UPDATE, this lets others insert rows that refer to these.
		return text + " FOR NO KEY UPDATE"
	case s.Lock && b.flavor == sqltext.MySQL:
		return text + " FOR UPDATE"
	default:
		return text
	}
}

func (b *builder) order(key []string, direction string) string {
	return clause("ORDER BY", join(key, ", ", func(column string) string { return "src." + b.name(column) + direction }))
}

func (b *builder) where(s Selection) string {
	var conditions []string
	for _, term := range s.Criteria {
		conditions = append(conditions, b.condition(term))
	}
	if s.After != nil {
		conditions = append(conditions, b.compareKey(s.Key, ">", s.After))
	}
	if s.Through != nil {
		// Without statistics, PostgreSQL takes a plain range to be narrow, and sorts it all for each page.
		conditions = append(conditions, "("+b.compareKey(s.Key, "<=", s.Through)+") IS TRUE")
	}
	if s.At != nil {
		conditions = append(conditions, b.compareKey(s.Key, "=", s.At))
	}
	return clause("WHERE", strings.Join(conditions, " AND "))
}

func (b *builder) compareKey(key []string, operator string, values []any) string {
	if len(key) > 1 && b.flavor == sqltext.MySQL && operator != "=" {
		// MySQL uses no index to order rows of values.
		name := b.name(key[0])
		return fmt.Sprintf("(%s %c %s OR %s = %s AND %s)", name, operator[0], b.bind(key[0], values[0]),
			name, b.bind(key[0], values[0]), b.compareKey(key[1:], operator, values[1:]))
	}
	placeholders := make([]string, len(key))
	for i, column := range key {
		placeholders[i] = b.bind(column, values[i])
	}
	return "(" + join(key, ", ", b.name) + ") " + operator + " (" + strings.Join(placeholders, ", ") + ")"
}

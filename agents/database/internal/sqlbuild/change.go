package sqlbuild

import "github.com/loc-host/loc-host/agents/database/internal/sqltext"

// Update sets columns of the one row that is selected.
func (s Selection) Update(flavor sqltext.Flavor, values []Term) Query {
	b := &builder{flavor: flavor}
	set := join(values, ", ", func(t Term) string { return b.name(t.Column) + " = " + b.bind(t.Column, t.Value) })
	return b.query("UPDATE ", b.table(s.Table), " SET ", set, b.whereAlone(s))
}

// Delete deletes the one row that is selected.
func (s Selection) Delete(flavor sqltext.Flavor) Query {
	b := &builder{flavor: flavor}
	return b.query("DELETE FROM ", b.table(s.Table), b.whereAlone(s))
}

// whereAlone never matches two rows, even if another has been inserted since the first was locked.
func (b *builder) whereAlone(s Selection) string {
	where := b.where(s)
	switch b.flavor {
	case sqltext.PostgreSQL:
		return where + " AND (SELECT count(*) FROM " + b.table(s.Table) + where + ") = 1"
	case sqltext.MySQL:
		return where + limit(1)
	default:
		return where
	}
}

// Insert adds a row to a table.
func Insert(flavor sqltext.Flavor, table string, values []Term) Query {
	b := &builder{flavor: flavor}
	columns := join(values, ", ", func(t Term) string { return b.name(t.Column) })
	placeholders := join(values, ", ", func(t Term) string { return b.bind(t.Column, t.Value) })
	return b.query("INSERT INTO ", b.table(table), " (", columns, ") VALUES (", placeholders, ")")
}

// AwaitTurn has PostgreSQL, which cannot lock a row that is missing, wait for the transactions
// that have run it for the same table. The first number is "loc" in ASCII.
func AwaitTurn(table string) Query {
	b := &builder{flavor: sqltext.PostgreSQL}
	return b.query("SELECT pg_advisory_xact_lock(7106403, ", b.bind("", b.table(table)), "::text::regclass::oid::int)")
}

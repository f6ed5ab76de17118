package session

import (
	"context"
	"fmt"

	"github.com/loc-host/loc-host/agents/database/internal/sqlbuild"
	"github.com/loc-host/loc-host/agents/database/internal/value"
)

// postgresTypeByOID gives a type's name and, for an array, its elements' type and delimiter.
const postgresTypeByOID = `SELECT upper(t.typname), upper(coalesce(base.typname, e.typname, '')), t.typdelim::text
	FROM pg_catalog.pg_type t
	LEFT JOIN pg_catalog.pg_type e ON e.typarray = t.oid
	LEFT JOIN pg_catalog.pg_type base ON base.oid = e.typbasetype
	WHERE t.oid = $1`

// columnType asks the server about a type that the driver gives as a number, such as an enum.
func (b *postgres) columnType(ctx context.Context, s *Session, name string) (value.Type, error) {
	if known, ok := value.PostgresType(name); ok {
		return known, nil
	}
	if known, ok := b.types.get(name); ok {
		return known, nil
	}
	var answer Table
	if _, err := s.Select(ctx, sqlbuild.Query{SQL: postgresTypeByOID, Args: []any{name}}, &answer); err != nil {
		return value.Type{}, err
	}
	if answer.Len() == 0 {
		return value.Type{}, fmt.Errorf("the type %s no longer exists", name)
	}
	row := answer.Row(0)
	found := value.PostgresTypeOf(value.Text(row[0]), value.Text(row[1]), value.Text(row[2])[0])
	b.types.put(name, found)
	return found, nil
}

// storedFunctions takes a function that is declared STABLE or IMMUTABLE at its word.
func (*postgres) storedFunctions(ctx context.Context, s *Session, names []string) ([]string, error) {
	elements := make([]any, len(names))
	for i, name := range names {
		elements[i] = name
	}
	array, _ := value.BindPostgres(elements) // It never fails.
	return queryStrings(ctx, s.conn, `SELECT lower(proname) FROM pg_catalog.pg_proc p
		JOIN pg_catalog.pg_language l ON l.oid = prolang
		WHERE provolatile = 'v' AND lanname NOT IN ('internal', 'c') AND lower(proname) = ANY ($1::text[])`,
		array)
}

package session

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/loc-host/loc-host/agents/database/internal/value"
	"github.com/loc-host/loc-host/engine/agent"
)

// postgresArrayForm tells how a type takes an array. A domain has the category and output function
// of its base type, and a pseudo-type is left to the server.
const postgresArrayForm = `SELECT CASE WHEN typcategory IN ('A', 'P') THEN 'array'
	WHEN typoutput IN ('pg_catalog.json_out'::regproc, 'pg_catalog.jsonb_out'::regproc) THEN 'json' ELSE 'none' END
	FROM pg_catalog.pg_type WHERE oid = $1`

var errNoArray = errors.New("is an array, but the statement takes neither an array nor JSON there: " +
	"to store it as text, pass JSON.stringify(array); for a list of values, write = ANY (?); or cast it, as in ?::int[]")

// fitArrays binds each array as its parameter's type needs. The text of a PostgreSQL array is not
// JSON, and a text column would take it without complaint.
func (b *postgres) fitArrays(ctx context.Context, s *Session, r *request) error {
	if !slices.ContainsFunc(r.given.Args, isArray) {
		return nil
	}
	types, err := parameterTypes(ctx, s, r.sql)
	if err != nil || len(types) != len(r.args) {
		return err
	}
	for i, param := range r.given.Args {
		if array, ok := param.([]any); ok {
			if err := b.fitArray(ctx, s, r, i, array, types[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func isArray(param any) bool {
	_, ok := param.([]any)
	return ok
}

func (b *postgres) fitArray(ctx context.Context, s *Session, r *request, i int, array []any, oid uint32) (err error) {
	form, known := b.arrayForms.get(oid)
	if !known {
		if err := s.conn.QueryRowContext(ctx, postgresArrayForm, int64(oid)).Scan(&form); err != nil {
			return err
		}
		b.arrayForms.put(oid, form)
	}
	switch form {
	case "json":
		r.args[i], err = value.ArrayAsJSON(array)
	case "none":
		err = errNoArray
	}
	if err != nil {
		return agent.TypeError("%s %w", r.given.Label(i), err)
	}
	return nil
}

// parameterTypes has the server describe a statement, without running it. database/sql has no way
// to ask, so this calls pgx, which the package does not import. With another driver it gives none.
func parameterTypes(ctx context.Context, s *Session, sql string) (oids []uint32, err error) {
	err = s.conn.Raw(func(conn any) error {
		if reflect.Indirect(reflect.ValueOf(conn)).Type().PkgPath() != "github.com/jackc/pgx/v5/stdlib" {
			return nil
		}
		pgx := reflect.ValueOf(conn).MethodByName("Conn").Call(nil)[0]
		const unnamed = ""
		answer := pgx.MethodByName("Prepare").Call([]reflect.Value{reflect.ValueOf(ctx), reflect.ValueOf(unnamed), reflect.ValueOf(sql)})
		if err, failed := answer[1].Interface().(error); failed {
			return err
		}
		oids, _ = answer[0].Elem().FieldByName("ParamOIDs").Interface().([]uint32)
		return nil
	})
	return oids, err
}

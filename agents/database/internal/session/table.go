package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/loc-host/loc-host/engine/agent"
)

const (
	// maxTableSize keeps an endless query from using up the memory of every task.
	maxTableSize = 256 << 20
	// cellSize is about what a value costs beside its text.
	cellSize = 32
)

var errTooLarge = &agent.Error{
	Name: "RangeError",
	Err:  errors.New("the result is larger than 256 MiB, so the query was stopped: select fewer rows at a time"),
}

// A table is a query's answer as the driver gave it. It is decoded afterwards, since learning a
// column's type can take another query.
type table struct {
	names, types []string
	// cells has the rows, one after the other.
	cells []any
}

// A columnType is a type's name, and how its values become JavaScript's.
type columnType struct {
	name string
	// decode is never given NULL.
	decode decoder
}

func (t *table) read(ctx context.Context, from sender, args []any) (err error) {
	// Closing rows reads the rest of them, unless their context has ended.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rows, err := from.QueryContext(ctx, args...)
	if err != nil {
		return err
	}
	if err = t.readRows(rows); err != nil {
		cancel()
	}
	// A MySQL procedure goes on after its first result, and may yet fail.
	for more := err == nil; more; {
		more = rows.NextResultSet()
	}
	return cmp.Or(err, rows.Err(), rows.Close())
}

func (t *table) readRows(rows *sql.Rows) error {
	if err := t.readColumns(rows); err != nil {
		return err
	}
	row, targets := make([]any, len(t.names)), make([]any, len(t.names))
	for i := range row {
		targets[i] = &row[i]
	}
	for size := 0; rows.Next(); {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if size += rowSize(row); size > maxTableSize {
			return errTooLarge
		}
		t.cells = append(t.cells, row...)
	}
	return rows.Err()
}

func (t *table) readColumns(rows *sql.Rows) error {
	columns, err := rows.ColumnTypes()
	*t = table{names: make([]string, len(columns)), types: make([]string, len(columns))}
	for i, column := range columns {
		t.names[i], t.types[i] = column.Name(), column.DatabaseTypeName()
	}
	return err
}

func rowSize(row []any) int {
	size := cellSize * (1 + len(row))
	for _, cell := range row {
		switch cell := cell.(type) {
		case string:
			size += len(cell)
		case []byte:
			size += len(cell)
		}
	}
	return size
}

// decode gives the table as logic gets it.
func (t *table) decode(ctx context.Context, s *session) (agent.Fields, error) {
	keys := uniqueKeys(t.names)
	columns, decoders := make([]any, len(keys)), make([]decoder, len(keys))
	for i, key := range keys {
		typ, err := s.pool.backend.columnType(ctx, s, t.types[i])
		if err != nil {
			return nil, fmt.Errorf("the statement has run, but finding the type of column %q failed: %w", key, err)
		}
		columns[i] = agent.Fields{{Key: "name", Value: key}, {Key: "type", Value: typ.name}}
		decoders[i] = typ.decode
	}
	return agent.Fields{{Key: "columns", Value: columns}, {Key: "rows", Value: t.rows(keys, decoders)}}, nil
}

func (t *table) rows(keys []string, decoders []decoder) []any {
	width := max(len(keys), 1)
	fields := make(agent.Fields, len(t.cells))
	for i, cell := range t.cells {
		if cell != nil {
			cell = decoders[i%width](cell)
		}
		fields[i] = agent.Field{Key: keys[i%width], Value: cell}
	}
	rows := make([]any, 0, len(fields)/width)
	for row := range slices.Chunk(fields, width) {
		rows = append(rows, row)
	}
	return rows
}

// uniqueKeys leaves a name to the last column that has it, and numbers the earlier ones.
func uniqueKeys(names []string) []string {
	keys := slices.Clone(names)
	for i, name := range names {
		if !slices.Contains(names[i+1:], name) {
			continue
		}
		for n := 1; keys[i] == name; n++ {
			if key := fmt.Sprint(name, ":", n); !slices.Contains(keys, key) {
				keys[i] = key
			}
		}
	}
	return keys
}

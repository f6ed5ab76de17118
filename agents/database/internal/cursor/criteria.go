package cursor

import (
	"context"
	"slices"
	"strings"

	"github.com/loc-host/loc-host/agents/database/internal/session"
	"github.com/loc-host/loc-host/agents/database/internal/sqlbuild"
	"github.com/loc-host/loc-host/agents/database/internal/sqltext"
	"github.com/loc-host/loc-host/agents/database/internal/value"
	"github.com/loc-host/loc-host/engine/agent"
)

// CheckCriteria refuses the answer to a selection if MySQL has cut a value down to its column's type.
// The answer's columns tell the types, so only an invisible column takes another query.
func CheckCriteria(ctx context.Context, s *session.Session, rows sqlbuild.Selection, answer session.Columns) error {
	if s.Flavor() != sqltext.MySQL {
		return nil
	}
	for _, term := range rows.Criteria {
		typeName, err := columnType(ctx, s, rows, answer, term)
		if err != nil {
			return err
		}
		for _, operand := range term.Operands() {
			if expected := value.MySQLExpects(typeName, operand); expected != "" {
				return agent.TypeError("criteria.%s has %s, but the column is %s: pass %s", term.Column, value.Show(operand), typeName, expected)
			}
		}
	}
	return nil
}

func columnType(ctx context.Context, s *session.Session, rows sqlbuild.Selection, answer session.Columns, term sqlbuild.Term) (string, error) {
	if i := slices.IndexFunc(answer.Names, func(name string) bool { return strings.EqualFold(name, term.Column) }); i >= 0 {
		return answer.Types[i], nil
	}
	none := sqlbuild.Selection{Table: rows.Table, Criteria: []sqlbuild.Term{{Column: term.Column, Value: []any{}}}}
	columns, err := s.Select(ctx, none.Compared(s.Flavor()), new(session.Table))
	if err != nil {
		return "", err
	}
	return columns.Types[0], nil
}

package sqlbuild

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/loc-host/loc-host/agents/database/internal/sqltext"
)

// A Term is one condition on a column, or a value for it.
type Term struct {
	Column string
	// Operator is empty for a bare value, which means the same as "eq".
	Operator string
	Value    any
}

const operators = "eq, ne, lt, lte, gt, gte, contains, startsWith or endsWith"

var (
	orderings = map[string]string{"lt": " < ", "lte": " <= ", "gt": " > ", "gte": " >= "}
	patterns  = map[string]string{"contains": "%%%s%%", "startsWith": "%s%%", "endsWith": "%%%s"}
	// The escape is no backslash, since servers differ on how to write that.
	patternEscaper = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")
)

// Check gives the reason, if any, why the term is no condition. The error reads on from its name.
func (t Term) Check() error {
	_, isText := t.Value.(string)
	_, isList := t.Value.([]any)
	switch {
	case t.equality() || t.Operator == "ne":
		return nil
	case orderings[t.Operator] != "" && (t.Value == nil || isList):
		return errors.New("must be a single value, and not null")
	case patterns[t.Operator] != "" && !isText:
		return errors.New("must be a string")
	case orderings[t.Operator] == "" && patterns[t.Operator] == "":
		return fmt.Errorf("is not an operator: use %s, or {eq: object} to compare JSON", operators)
	default:
		return nil
	}
}

func (t Term) equality() bool { return t.Operator == "" || t.Operator == "eq" }

// Fixes reports whether only one value meets the condition.
func (t Term) Fixes() bool {
	_, isList := t.Value.([]any)
	return t.equality() && !isList
}

// Operands gives the values that the column is compared with. A pattern is none.
func (t Term) Operands() []any {
	if patterns[t.Operator] != "" {
		return nil
	}
	if all, isList := t.Value.([]any); isList {
		return all
	}
	return []any{t.Value}
}

func (b *builder) condition(t Term) string {
	column := b.name(t.Column)
	switch {
	case orderings[t.Operator] != "":
		return column + orderings[t.Operator] + b.operand(t.Column, t.Value)
	case patterns[t.Operator] != "":
		pattern := fmt.Sprintf(patterns[t.Operator], patternEscaper.Replace(t.Value.(string)))
		return column + " LIKE " + b.bind(t.Column, pattern) + " ESCAPE '!'"
	case t.Operator == "ne":
		return "NOT (" + b.anyOf(t) + ")"
	default:
		return "(" + b.anyOf(t) + ")"
	}
}

func (b *builder) anyOf(t Term) string {
	all := t.Operands()
	var ways []string
	values := slices.DeleteFunc(slices.Clone(all), func(v any) bool { return v == nil })
	list := join(values, ", ", func(v any) string { return b.operand(t.Column, v) })
	if len(values) == 1 {
		ways = append(ways, b.name(t.Column)+" = "+list)
	} else if len(values) > 1 {
		ways = append(ways, b.name(t.Column)+" IN ("+list+")")
	}
	if len(values) < len(all) {
		ways = append(ways, b.name(t.Column)+" IS NULL")
	}
	if len(ways) == 0 {
		return "1 = 0"
	}
	return strings.Join(ways, " OR ")
}

// operand gives MySQL a number as text, which it converts to the column's type. It would otherwise
// convert a text column to numbers, so that 0 matched every word.
func (b *builder) operand(column string, arg any) string {
	if b.flavor == sqltext.MySQL {
		switch v := arg.(type) {
		case int64:
			arg = strconv.FormatInt(v, 10)
		case float64:
			// JSON has JavaScript's notation, and lacks only what binding refuses.
			if text, err := json.Marshal(v); v == 0 {
				arg = "0"
			} else if err == nil {
				arg = string(text)
			}
		case bool:
			arg = map[bool]string{false: "0", true: "1"}[v]
		case *big.Int:
			arg = v.String()
		}
	}
	return b.bind(column, arg)
}

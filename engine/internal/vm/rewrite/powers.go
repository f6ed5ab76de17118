package rewrite

import (
	"github.com/dop251/goja/ast"

	"github.com/loc-host/loc-host/engine/internal/vm/globals/numbers"
)

// goja's ** multiplies again and again, so its error grows with the exponent, as in compound interest.
// Here it becomes a call of what Math.pow uses.

func power(base, exponent ast.Expression) ast.Expression {
	called := callHost(Power, base, base.Idx0())
	called.ArgumentList = append(called.ArgumentList, exponent)
	return called
}

// quickPower spares the call for two literals, and for a square, which goja gets right.
func quickPower(operation *ast.BinaryExpression) ast.Expression {
	base, isBaseKnown := numberIn(operation.Left)
	exponent, isExponentKnown := numberIn(operation.Right)
	switch {
	case isBaseKnown && isExponentKnown:
		return &ast.NumberLiteral{Idx: operation.Idx0(), Value: numbers.Pow(base, exponent)}
	case isExponentKnown && exponent == 2:
		return operation
	}
	return power(operation.Left, operation.Right)
}

func numberIn(expression ast.Expression) (float64, bool) {
	if literal, ok := expression.(*ast.NumberLiteral); ok {
		switch value := literal.Value.(type) {
		case int64:
			return float64(value), true
		case float64:
			return value, true
		}
	}
	return 0, false
}

// assignPower replaces x **= y.
func (a *arithmetic) assignPower(assignment *ast.AssignExpression) ast.Expression {
	target, read := a.evaluateOnce(assignment.Left)
	if target == nil {
		return assignment
	}
	return assign(target, power(read, assignment.Right))
}

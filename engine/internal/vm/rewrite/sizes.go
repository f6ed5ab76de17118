package rewrite

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"github.com/loc-host/loc-host/engine/internal/vm/values"
)

// elementSize gives the bytes for each element that a built-in constructor makes, or else 0.
func elementSize(constructor unistring.String) int {
	switch constructor {
	case "ArrayBuffer", "Int8Array", "Uint8Array", "Uint8ClampedArray":
		return 1
	case "Int16Array", "Uint16Array", "Float16Array":
		return 2
	case "Int32Array", "Uint32Array", "Float32Array":
		return 4
	case "Float64Array", "BigInt64Array", "BigUint64Array":
		return 8
	case "Array":
		return values.ElementSize
	}
	return 0
}

// checkLength has the host look at the n of new Uint8Array(n) and its kin. Replacing those
// constructors would cost each task far more, and would change their identity.
func checkLength(callee ast.Expression, arguments []ast.Expression) {
	constructor, ok := callee.(*ast.Identifier)
	if !ok || len(arguments) != 1 || elementSize(constructor.Name) == 0 {
		return
	}
	if _, spread := arguments[0].(*ast.SpreadElement); !spread {
		check := callHost(Sized, arguments[0], constructor.Idx)
		check.ArgumentList = append(check.ArgumentList, number(elementSize(constructor.Name), constructor.Idx))
		arguments[0] = check
	}
}

// checkDoubling has the host look at s + s and s += s. goja joins strings lazily, so a string that
// doubles in a loop costs nothing until one call needs its gigabytes at once.
func checkDoubling(sum ast.Expression, operator token.Token, left, right ast.Expression) ast.Expression {
	if name, ok := left.(*ast.Identifier); ok && operator == token.PLUS && isIdentifier(right, name.Name) {
		return callHost(Doubled, sum, name.Idx)
	}
	return sum
}

package rewrite

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
)

// hideProcess turns __node.process back into process in the user's own files. The bundler puts it there for
// the sake of packages. Its env is empty, so the user's setting or secret would silently be undefined.
func hideProcess(statements []ast.Statement) {
	restore := visitor{replace: func(expression ast.Expression) ast.Expression {
		read, ok := expression.(*ast.DotExpression)
		if ok && isIdentifier(read.Left, "__node") && read.Identifier.Name == "process" {
			return variable("process", read.Idx0())
		}
		return expression
	}}
	// A module's functions are declared before its wrapper.
	isOwn := false
	for _, statement := range slices.Backward(statements) {
		if w, ok := wrapperIn(statement); ok {
			isOwn = w.isUsers && !strings.Contains(w.file, "node_modules/")
		}
		if isOwn {
			restore.walk(statement)
		}
	}
}

package rewrite

import (
	"reflect"
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/unistring"
)

// dropHelpers removes those of esbuild's helpers, which are declared before start, that the edits have
// left unused. Each would cost every task a function.
func dropHelpers(main *ast.BlockStatement, start int) {
	unused := map[unistring.String]ast.Statement{}
	var rest []ast.Statement
	for _, statement := range main.List {
		if name, _ := declaration(statement); name != "" && int(statement.Idx0()) <= start {
			unused[name] = statement
		} else {
			rest = append(rest, statement)
		}
	}
	var use func(node any)
	use = func(node any) {
		if identifier, ok := node.(*ast.Identifier); ok && unused[identifier.Name] != nil {
			helper := unused[identifier.Name]
			delete(unused, identifier.Name)
			walk(reflect.ValueOf(helper), use, nil)
		}
	}
	walk(reflect.ValueOf(rest), use, nil)
	main.List = slices.DeleteFunc(main.List, func(statement ast.Statement) bool {
		name, _ := declaration(statement)
		return unused[name] != nil
	})
}

package rewrite

import (
	"reflect"
	"sync"

	"github.com/dop251/goja/ast"
)

// walk calls visit with a pointer to each node below value, children first. Where an expression
// stands, replace, if there is one, may put another. goja has no walker, and reflection keeps this one
// complete when its syntax grows.
func walk(value reflect.Value, visit func(node any), replace func(ast.Expression) ast.Expression) {
	switch value.Kind() {
	case reflect.Slice:
		for i := range value.Len() {
			walk(value.Index(i), visit, replace)
		}
	case reflect.Interface:
		if value.IsNil() {
			return
		}
		walk(value.Elem(), visit, replace)
		if slot, ok := value.Addr().Interface().(*ast.Expression); ok && replace != nil {
			*slot = replace(*slot)
		}
	case reflect.Pointer:
		if !value.IsNil() {
			walk(value.Elem(), visit, replace)
			visit(value.Interface())
		}
	case reflect.Struct:
		for _, i := range children(value.Type()) {
			walk(value.Field(i), visit, replace)
		}
	}
}

var childFields sync.Map // reflect.Type → []int

// children lists the fields of a node that may hold other nodes.
func children(node reflect.Type) []int {
	if fields, ok := childFields.Load(node); ok {
		return fields.([]int)
	}
	var fields []int
	for field := range node.Fields() {
		switch field.Type.Kind() {
		case reflect.Slice, reflect.Interface, reflect.Pointer, reflect.Struct:
			// A function's DeclarationList repeats nodes of its body.
			if field.IsExported() && field.Name != "DeclarationList" {
				fields = append(fields, field.Index[0])
			}
		}
	}
	childFields.Store(node, fields)
	return fields
}

package rewrite

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/unistring"
)

// esbuild renames what would clash in the bundle, and restores every function's name property with
// __name(f, "name"). That costs time in each task, and hides the name from goja's stacks.

// nameCall takes __name(target, "name") apart.
func nameCall(expression ast.Expression) (target ast.Expression, name *ast.StringLiteral, ok bool) {
	call, ok := expression.(*ast.CallExpression)
	if !ok || !isIdentifier(call.Callee, "__name") || len(call.ArgumentList) != 2 {
		return nil, nil, false
	}
	name, ok = call.ArgumentList[1].(*ast.StringLiteral)
	return call.ArgumentList[0], name, ok
}

func isIdentifier(expression ast.Expression, name unistring.String) bool {
	identifier, ok := expression.(*ast.Identifier)
	return ok && identifier.Name == name
}

// keepName replaces a call of __name with something that names the function at compile time.
func (r *rewriter) keepName(call *ast.CallExpression) ast.Expression {
	target, name, ok := nameCall(call)
	if !ok {
		return call
	}
	switch target := target.(type) {
	case *ast.Identifier:
		if target.Name == name.Value {
			return target
		}
		r.names[target.Name.String()] = name.Value.String()
	case *ast.ThisExpression: // nameClass looks for it
		return call
	case *ast.ArrowFunctionLiteral:
		return named(target, name)
	case *ast.FunctionLiteral:
		if target.Name == nil {
			return named(target, name)
		}
		r.names[target.Name.Name.String()] = name.Value.String()
	}
	return &ast.CallExpression{
		Callee: hostMethod(Name, call.Idx0()), ArgumentList: call.ArgumentList,
		LeftParenthesis: call.LeftParenthesis, RightParenthesis: call.RightParenthesis,
	}
}

// named gives {name: function}[name], which names an anonymous function.
func named(function ast.Expression, name *ast.StringLiteral) ast.Expression {
	property := &ast.PropertyKeyed{Key: name, Kind: ast.PropertyKindValue, Value: function, Computed: name.Value == "__proto__"}
	holder := &ast.ObjectLiteral{LeftBrace: function.Idx0(), Value: []ast.Property{property}}
	return &ast.BracketExpression{Left: holder, Member: name, LeftBracket: function.Idx0(), RightBracket: function.Idx1()}
}

// withoutName undoes named where assigning the function to the target names it anyway.
func withoutName(target, value ast.Expression) ast.Expression {
	if member, ok := value.(*ast.BracketExpression); ok {
		holder, isLiteral := member.Left.(*ast.ObjectLiteral)
		// Only in what named made does the bracket stand where the brace does.
		if isLiteral && holder.LeftBrace == member.LeftBracket && isIdentifier(target, member.Member.(*ast.StringLiteral).Value) {
			return holder.Value[0].(*ast.PropertyKeyed).Value
		}
	}
	return value
}

// nameClass gives a constructor's frames the name that the class's static block restores.
func nameClass(class *ast.ClassLiteral) {
	var name *ast.StringLiteral
	for _, element := range class.Body {
		switch element := element.(type) {
		case *ast.ClassStaticBlock:
			if name == nil && len(element.Block.List) > 0 {
				if statement, ok := element.Block.List[0].(*ast.ExpressionStatement); ok {
					_, name, _ = nameCall(statement.Expression)
				}
			}
		case *ast.MethodDefinition:
			if name != nil && isConstructor(element) {
				element.Body.Name = &ast.Identifier{Name: unistring.NewFromString("new " + name.Value.String()), Idx: element.Idx}
			}
		}
	}
}

// Package rewrite edits a bundle's syntax tree so that goja's stacks can be made to read as V8's.
//
// goja has no hook for formatting error.stack, and records neither where an await stands nor where
// a value that is no Error was thrown. The edits call the host at those places. They change the
// tree and not the text, so the source map stays true.
package rewrite

import (
	"reflect"
	"regexp"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
)

// The functions that the edited code calls. Each returns its argument.
const (
	// Seen gets each value whose stack may be about to be read.
	Seen = "__seen"
	// Thrown gets the value of each throw statement.
	Thrown = "__thrown"
	// Awaited gets the value of each await, only to give the await a position.
	Awaited = "__awaited"
)

// Program edits a parsed bundle, whose one statement is a function. It gives the original name of
// each function and class that esbuild renamed.
func Program(program *ast.Program) (names map[string]string) {
	// What comes before the comment on the first module is esbuild's own.
	source := program.File.Source()
	start := strings.Index(source, "\n// ")
	r := rewriter{names: map[string]string{}, indirect: readsStackIndirectly(source[start+1:])}
	body := program.Body[0].(*ast.ExpressionStatement).Expression.(*ast.FunctionLiteral).Body
	for i, statement := range body.List {
		if int(statement.Idx0()) > start {
			walk(reflect.ValueOf(&body.List[i]).Elem(), r.visit, r.replace)
		}
	}
	return r.names
}

// readsStackIndirectly tells whether code may read a stack other than as x.stack. Only then must
// every error's stack be mapped when it is thrown or caught, whether or not it is ever read.
func readsStackIndirectly(code string) bool {
	return strings.Contains(code, "getOwnProperty") || strings.Contains(code, "ownKeys") ||
		strings.Contains(code, "stack") && regexp.MustCompile(`stack["'\x60,:]|[^.]stack }`).MatchString(code)
}

type rewriter struct {
	names    map[string]string
	indirect bool
}

func (r *rewriter) visit(node any) {
	switch node := node.(type) {
	case *ast.DotExpression:
		if node.Identifier.Name == "stack" {
			node.Left = seenReceiver(node.Left)
		}
	case *ast.Binding:
		node.Initializer = withoutName(node.Target, node.Initializer)
		if r.indirect && node.Initializer != nil && bindsStack(node.Target) {
			node.Initializer = call(Seen, node.Initializer, node.Initializer.Idx0())
		}
	case *ast.AssignExpression:
		if node.Operator == token.ASSIGN {
			node.Right = withoutName(node.Left, node.Right)
		}
	case *ast.ThrowStatement:
		if r.indirect {
			node.Argument = call(Seen, node.Argument, node.Throw)
		}
		node.Argument = call(Thrown, node.Argument, node.Throw)
	case *ast.CatchStatement:
		if r.indirect && node.Parameter != nil {
			seeCaught(node)
		}
	case *ast.WhileStatement:
		node.Body = positioned(node.Test, node.Body, node.While)
	case *ast.DoWhileStatement:
		node.Body = positioned(node.Test, node.Body, node.Do)
	case *ast.ForStatement:
		node.Body = positioned(node.Test, node.Body, node.For)
	case *ast.ClassLiteral:
		r.nameClass(node)
	}
}

func (r *rewriter) replace(expression ast.Expression) ast.Expression {
	switch node := expression.(type) {
	case *ast.AwaitExpression:
		// A suspended function's position is that of the instruction after its await.
		return call(Awaited, node, node.Await)
	case *ast.CallExpression:
		return r.keepName(node)
	}
	return expression
}

func call(function unistring.String, argument ast.Expression, at file.Idx) ast.Expression {
	return &ast.CallExpression{
		Callee:          &ast.Identifier{Name: function, Idx: at},
		ArgumentList:    []ast.Expression{argument},
		LeftParenthesis: at, RightParenthesis: at,
	}
}

// seenReceiver wraps the x of x.stack, if it can without breaking an optional chain.
func seenReceiver(receiver ast.Expression) ast.Expression {
	if optional, ok := receiver.(*ast.Optional); ok {
		return &ast.Optional{Expression: call(Seen, &ast.OptionalChain{Expression: optional.Expression}, receiver.Idx0())}
	}
	for link := receiver; ; {
		switch node := link.(type) {
		case *ast.DotExpression:
			link = node.Left
		case *ast.PrivateDotExpression:
			link = node.Left
		case *ast.BracketExpression:
			link = node.Left
		case *ast.CallExpression:
			link = node.Callee
		case *ast.Optional, *ast.SuperExpression:
			return receiver
		default:
			return call(Seen, receiver, receiver.Idx0())
		}
	}
}

func bindsStack(target ast.BindingTarget) bool {
	pattern, ok := target.(*ast.ObjectPattern)
	if !ok {
		return false
	}
	for _, property := range pattern.Properties {
		switch property := property.(type) {
		case *ast.PropertyShort:
			ok = property.Name.Name == "stack"
		case *ast.PropertyKeyed:
			key, isString := property.Key.(*ast.StringLiteral)
			ok = isString && key.Value == "stack"
		}
		if ok {
			return true
		}
	}
	return false
}

// seeCaught passes what a clause caught to the host, before a pattern can take it apart.
func seeCaught(clause *ast.CatchStatement) {
	at := clause.Catch
	if name, ok := clause.Parameter.(*ast.Identifier); ok {
		clause.Body = block(at, &ast.ExpressionStatement{Expression: call(Seen, name, at)}, clause.Body)
		return
	}
	caught := &ast.Identifier{Name: "__caught", Idx: at}
	binding := &ast.Binding{Target: clause.Parameter, Initializer: call(Seen, caught, at)}
	clause.Parameter = caught
	clause.Body = block(at, &ast.LexicalDeclaration{Idx: at, Token: token.LET, List: []*ast.Binding{binding}}, clause.Body)
}

// positioned gives an endless loop a position of its own, for a timeout to name even if it is empty.
func positioned(test ast.Expression, body ast.Statement, at file.Idx) ast.Statement {
	switch test.(type) {
	case nil, *ast.BooleanLiteral, *ast.NumberLiteral:
		return block(at, &ast.ExpressionStatement{Expression: &ast.Identifier{Name: Seen, Idx: at}}, body)
	}
	return body
}

func block(at file.Idx, statements ...ast.Statement) *ast.BlockStatement {
	return &ast.BlockStatement{LeftBrace: at, List: statements, RightBrace: at}
}

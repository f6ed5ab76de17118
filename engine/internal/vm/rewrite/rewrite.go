// Package rewrite edits a bundle's syntax tree, so that goja's stacks can be made to read as V8's
// and so that a task makes fewer objects before its logic starts.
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

// The methods of __host that the edited code calls. Each returns its first argument.
const (
	// Seen gets each value whose stack may be about to be read.
	Seen = "seen"
	// Thrown gets the value of each throw statement.
	Thrown = "thrown"
	// Sized gets the length given to a constructor of arrays or buffers, and the size of an element.
	Sized = "sized"
	// Doubled gets the sum of a variable and itself.
	Doubled = "doubled"
	// Awaiting gets the value of every 4,096th await, to look at how many callers are waiting.
	Awaiting = "awaiting"
	// Name gets a function or a class, and the name that it is to have.
	Name = "name"
)

// awaited gets the value of each await, which gives the await a position.
const (
	awaited       = "__awaited"
	awaitPrologue = "let __awaits = 0; const " + awaited + " = (value) => ++__awaits & 4095 ? value : __host." + Awaiting + "(value);"
)

// Wrap makes a bundle the body of a function of __host. The bundle starts on the second line.
func Wrap(bundle string) string {
	return "(function (__host) { " + modulePrologue + awaitPrologue + "\n" + bundle + "\n})"
}

// Program edits a wrapped and parsed bundle. It gives the original name of each function and class
// that esbuild renamed.
func Program(program *ast.Program) (names map[string]string) {
	// What comes before the comment on the first module is esbuild's own.
	source := program.File.Source()
	start := strings.Index(source, "\n// ")
	body := program.Body[0].(*ast.ExpressionStatement).Expression.(*ast.FunctionLiteral).Body
	r := rewriter{names: map[string]string{}, modules: findModules(body.List), indirect: readsStackIndirectly(source[start+1:])}
	for i, statement := range body.List {
		if int(statement.Idx0()) > start {
			walk(reflect.ValueOf(&body.List[i]).Elem(), r.visit, r.replace)
		}
	}
	r.modules.merge(body)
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
	modules  modules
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
			node.Initializer = callHost(Seen, node.Initializer, node.Initializer.Idx0())
		}
	case *ast.AssignExpression:
		if node.Operator == token.ASSIGN {
			node.Right = withoutName(node.Left, node.Right)
		}
	case *ast.ThrowStatement:
		if r.indirect {
			node.Argument = callHost(Seen, node.Argument, node.Throw)
		}
		node.Argument = callHost(Thrown, node.Argument, node.Throw)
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
	case *ast.NewExpression:
		checkLength(node.Callee, node.ArgumentList)
	case *ast.CallExpression:
		checkLength(node.Callee, node.ArgumentList)
	case *ast.ClassLiteral:
		r.nameClass(node)
	}
}

func (r *rewriter) replace(expression ast.Expression) ast.Expression {
	switch node := expression.(type) {
	case *ast.AwaitExpression:
		// A suspended function's position is that of the instruction after its await.
		return call(awaited, node, node.Await)
	case *ast.BinaryExpression:
		return checkDoubling(node, node.Operator, node.Left, node.Right)
	case *ast.AssignExpression:
		return checkDoubling(node, node.Operator, node.Left, node.Right)
	case *ast.CallExpression:
		if load := r.modules.load(node); load != nil {
			return load
		}
		return r.keepName(node)
	}
	return expression
}

func hostMethod(name unistring.String, at file.Idx) ast.Expression {
	return &ast.DotExpression{Left: &ast.Identifier{Name: "__host", Idx: at}, Identifier: ast.Identifier{Name: name, Idx: at}}
}

func callHost(method unistring.String, argument ast.Expression, at file.Idx) *ast.CallExpression {
	called := call("", argument, at)
	called.Callee = hostMethod(method, at)
	return called
}

func call(function unistring.String, argument ast.Expression, at file.Idx) *ast.CallExpression {
	return &ast.CallExpression{
		Callee:          &ast.Identifier{Name: function, Idx: at},
		ArgumentList:    []ast.Expression{argument},
		LeftParenthesis: at, RightParenthesis: at,
	}
}

// seenReceiver wraps the x of x.stack, if it can without breaking an optional chain.
func seenReceiver(receiver ast.Expression) ast.Expression {
	if optional, ok := receiver.(*ast.Optional); ok {
		return &ast.Optional{Expression: callHost(Seen, &ast.OptionalChain{Expression: optional.Expression}, receiver.Idx0())}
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
			return callHost(Seen, receiver, receiver.Idx0())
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
		clause.Body = block(at, &ast.ExpressionStatement{Expression: callHost(Seen, name, at)}, clause.Body)
		return
	}
	caught := &ast.Identifier{Name: "__caught", Idx: at}
	binding := &ast.Binding{Target: clause.Parameter, Initializer: callHost(Seen, caught, at)}
	clause.Parameter = caught
	clause.Body = block(at, &ast.LexicalDeclaration{Idx: at, Token: token.LET, List: []*ast.Binding{binding}}, clause.Body)
}

// positioned gives an endless loop a position of its own, for a timeout to name even if it is empty.
func positioned(test ast.Expression, body ast.Statement, at file.Idx) ast.Statement {
	switch test.(type) {
	case nil, *ast.BooleanLiteral, *ast.NumberLiteral:
		return block(at, &ast.ExpressionStatement{Expression: &ast.Identifier{Name: awaited, Idx: at}}, body)
	}
	return body
}

func block(at file.Idx, statements ...ast.Statement) *ast.BlockStatement {
	return &ast.BlockStatement{LeftBrace: at, List: statements, RightBrace: at}
}

// Package rewrite edits a bundle's syntax tree, so that goja's stacks can be made to read as V8's,
// to work around a few of its faults and slow spots, and so that a task makes fewer objects before its logic starts.
//
// goja has no hook for formatting error.stack, and records neither where an await stands nor where
// a value that is no Error was thrown. The edits call the host at those places. They change the
// tree and not the text, so the source map stays true.
package rewrite

import (
	"reflect"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
)

// The methods of __host that the edited code calls. Unless it says otherwise, each returns its first argument.
const (
	// Seen gets each value whose stack may be about to be read.
	Seen = "seen"
	// Thrown gets the value of each throw statement.
	Thrown = "thrown"
	// Sized gets the length given to a constructor of arrays or buffers, and the size of an element.
	Sized = "sized"
	// Doubled gets the sum that has one variable twice.
	Doubled = "doubled"
	// Awaiting gets the value of every 4,096th await, to look at how many callers are waiting.
	Awaiting = "awaiting"
	// Pattern gets a pattern, the RegExp that is called with it, and the flags. It gives the pattern
	// after [MendPattern].
	Pattern = "pattern"
	// Flags then gives the flags.
	Flags = "flags"
	// Subject gets the string of exec, test or matchAll, and whether the call will match in it again and
	// again. It gives an equal string that is quicker to match in.
	Subject = "subject"
	// Name gets a function or a class, and the name that it is to have.
	Name = "name"
	// Namespace gets the names of a module's exports, and a function that reads one by its index. It
	// gives the module's namespace.
	Namespace = "namespace"
)

// awaited gets the value of each await, which gives the await a position.
const (
	awaited       = "$host$awaited"
	awaitPrologue = "let $host$awaits = 0; const " + awaited + " = (value) => ++$host$awaits & 4095 ? value : __host." + Awaiting + "(value);"
)

// Wrap makes a bundle the body of a function of __host. The bundle starts on the second line.
func Wrap(bundle string) string {
	return "(function (__host) { " + modulePrologue + awaitPrologue + "\n" + bundle + "\n})"
}

// Program edits a wrapped and parsed bundle. It gives the original name of each function that
// esbuild renamed.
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
	mergeNamespaces(body, source)
	dropHelpers(body, start)
	return r.names
}

type rewriter struct {
	names    map[string]string
	modules  modules
	targets  newTargets
	indirect bool
}

func (r *rewriter) visit(node any) {
	switch node := node.(type) {
	case *ast.DotExpression:
		if _, isSuper := node.Left.(*ast.SuperExpression); node.Identifier.Name == "stack" && !isSuper {
			node.Left = callHost(Seen, node.Left, node.Left.Idx0())
		}
	case *ast.Binding:
		node.Initializer = withoutName(node.Target, node.Initializer)
		if r.indirect && node.Initializer != nil && bindsStack(node.Target) {
			node.Initializer = callHost(Seen, node.Initializer, node.Initializer.Idx0())
		}
	case *ast.AssignExpression:
		if node.Operator == token.ASSIGN {
			node.Right = appendLazily(node.Left, withoutName(node.Left, node.Right))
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
		mendArguments(node.Callee, node.ArgumentList)
	case *ast.CallExpression:
		checkLength(node.Callee, node.ArgumentList)
		mendArguments(node.Callee, node.ArgumentList)
		passSubject(node)
	case *ast.FunctionLiteral:
		r.targets.endFunction(node)
	case *ast.MethodDefinition:
		r.targets.endMethod(node)
	case *ast.RegExpLiteral:
		node.Pattern = MendPattern(node.Pattern, node.Flags)
	case *ast.ClassLiteral:
		nameClass(node)
	}
}

func (r *rewriter) replace(expression ast.Expression) ast.Expression {
	switch node := expression.(type) {
	case *ast.AwaitExpression:
		// A suspended function's position is that of the instruction after its await.
		return call(awaited, node, node.Await)
	case *ast.ClassLiteral:
		return nameAfterwards(node)
	case *ast.MetaProperty:
		return r.targets.check(node)
	case *ast.NewExpression:
		if class, ok := node.Callee.(*ast.Identifier); ok && r.indirect && strings.Contains(class.Name.String(), "Error") {
			return callHost(Seen, node, node.New)
		}
	case *ast.BinaryExpression:
		deferBigInt(node)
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

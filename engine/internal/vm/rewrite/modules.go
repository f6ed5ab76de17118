package rewrite

import (
	"slices"
	"strconv"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
)

// esbuild defers each module with var init_x = __esm({"x.js"() {…}}), which makes four objects in
// every task and was a third of a small task's time. Here the modules become branches of one
// function, and init_x() becomes $host$load(n). A module with a top-level await stays as it is.

// ModuleFunction is the name, in stacks, of the function that evaluates modules.
const ModuleFunction = "$host$evaluate"

// modulePrologue evaluates a module once, and throws its error again if it failed.
const modulePrologue = `function ` + ModuleFunction + `($host$module) {} const $host$loaded = [];` +
	`function $host$load(n) { const state = $host$loaded[n]; if (state === true) return; if (state) throw state[0];` +
	`$host$loaded[n] = true; try { ` + ModuleFunction + `(n); } catch (error) { $host$loaded[n] = [error]; throw error; } }`

// modules are the deferred modules of a bundle.
type modules struct {
	numbers  map[unistring.String]int // by the name of the init function
	bodies   []*ast.FunctionLiteral
	hasAsync bool
}

func findModules(statements []ast.Statement) modules {
	m := modules{numbers: map[unistring.String]int{}}
	for _, statement := range statements {
		name, value := declaration(statement)
		if wrapper, ok := value.(*ast.CallExpression); ok && isIdentifier(wrapper.Callee, "__esm") {
			body := wrapper.ArgumentList[0].(*ast.ObjectLiteral).Value[0].(*ast.PropertyKeyed).Value.(*ast.FunctionLiteral)
			if body.Async {
				m.hasAsync = true
			} else {
				m.numbers[name], m.bodies = len(m.bodies), append(m.bodies, body)
			}
		}
	}
	return m
}

// declaration takes var name = value apart.
func declaration(statement ast.Statement) (name unistring.String, value ast.Expression) {
	if variables, ok := statement.(*ast.VariableStatement); ok && len(variables.List) == 1 {
		if target, ok := variables.List[0].Target.(*ast.Identifier); ok {
			return target.Name, variables.List[0].Initializer
		}
	}
	return "", nil
}

// load gives $host$load(n) for init_x(), or nil for any other call.
func (m modules) load(init *ast.CallExpression) ast.Expression {
	if callee, ok := init.Callee.(*ast.Identifier); ok {
		if n, ok := m.numbers[callee.Name]; ok {
			return call("$host$load", number(n, callee.Idx), callee.Idx)
		}
	}
	return nil
}

// merge moves the modules into the prologue's function, and drops what is then unused.
func (m modules) merge(main *ast.BlockStatement) {
	evaluate := main.List[0].(*ast.FunctionDeclaration).Function
	if len(m.bodies) > 0 {
		evaluate.Body.List = []ast.Statement{m.branches(0, len(m.bodies), evaluate.Function)}
	}
	for _, body := range m.bodies {
		evaluate.DeclarationList = append(evaluate.DeclarationList, body.DeclarationList...)
	}
	main.List = slices.DeleteFunc(main.List, func(statement ast.Statement) bool {
		name, _ := declaration(statement)
		_, merged := m.numbers[name]
		return merged || name == "__esm" && !m.hasAsync
	})
}

// branches finds a module by halving, as a package may have a thousand.
func (m modules) branches(from, to int, at file.Idx) ast.Statement {
	if to-from == 1 {
		return m.bodies[from].Body
	}
	middle := (from + to) / 2
	test := &ast.BinaryExpression{Operator: token.LESS, Comparison: true, Left: &ast.Identifier{Name: "$host$module", Idx: at}, Right: number(middle, at)}
	return &ast.IfStatement{If: at, Test: test, Consequent: m.branches(from, middle, at), Alternate: m.branches(middle, to, at)}
}

func number(n int, at file.Idx) ast.Expression {
	return &ast.NumberLiteral{Idx: at, Literal: strconv.Itoa(n), Value: int64(n)}
}

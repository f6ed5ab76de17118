package rewrite

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
)

// links yields a member or call expression and each that it starts with: a.b(), a.b and a.
func links(expression ast.Expression) iter.Seq[ast.Expression] {
	return func(yield func(ast.Expression) bool) {
		for yield(expression) {
			switch node := expression.(type) {
			case *ast.DotExpression:
				expression = node.Left
			case *ast.PrivateDotExpression:
				expression = node.Left
			case *ast.BracketExpression:
				expression = node.Left
			case *ast.CallExpression:
				expression = node.Callee
			case *ast.Optional:
				expression = node.Expression
			default:
				return
			}
		}
	}
}

func hasLink[T ast.Expression](expression ast.Expression) bool {
	for link := range links(expression) {
		if _, ok := link.(T); ok {
			return true
		}
	}
	return false
}

// seenReceiver wraps the x of x.stack, unless that would break an optional chain.
func seenReceiver(receiver ast.Expression) ast.Expression {
	if optional, ok := receiver.(*ast.Optional); ok {
		return &ast.Optional{Expression: callHost(Seen, &ast.OptionalChain{Expression: optional.Expression}, receiver.Idx0())}
	}
	if _, isSuper := receiver.(*ast.SuperExpression); isSuper || hasLink[*ast.Optional](receiver) {
		return receiver
	}
	return callHost(Seen, receiver, receiver.Idx0())
}

// seenInChain turns a?.b.stack into (seen(a?.b), a?.b.stack), if reading a?.b twice does nothing twice.
func seenInChain(chain *ast.OptionalChain) ast.Expression {
	for link := range links(chain.Expression) {
		if dot, ok := link.(*ast.DotExpression); ok && dot.Identifier.Name == "stack" && isPlainPath(dot.Left) {
			seen := callHost(Seen, &ast.OptionalChain{Expression: dot.Left}, chain.Idx0())
			return &ast.SequenceExpression{Sequence: []ast.Expression{seen, chain}}
		}
	}
	return chain
}

func isPlainPath(expression ast.Expression) bool {
	for link := range links(expression) {
		switch link := link.(type) {
		case *ast.DotExpression, *ast.Optional, *ast.Identifier, *ast.ThisExpression, *ast.NumberLiteral, *ast.StringLiteral:
		case *ast.BracketExpression:
			if !isPlainPath(link.Member) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

// readsStackIndirectly tells whether code may read a stack other than as x.stack. Only then must
// every error's stack be mapped when it is made, thrown or caught, whether or not it is ever read.
func readsStackIndirectly(code string) bool {
	return strings.Contains(code, "getOwnProperty") || strings.Contains(code, "ownKeys") ||
		strings.Contains(code, "stack") && regexp.MustCompile(`stack["'\x60,:]|[^.]stack }`).MatchString(code)
}

func bindsStack(target ast.BindingTarget) bool {
	pattern, ok := target.(*ast.ObjectPattern)
	return ok && slices.ContainsFunc(pattern.Properties, func(property ast.Property) bool {
		switch property := property.(type) {
		case *ast.PropertyShort:
			return property.Name.Name == "stack"
		case *ast.PropertyKeyed:
			key, ok := property.Key.(*ast.StringLiteral)
			return ok && key.Value == "stack"
		}
		return false
	})
}

// seeCaught passes what a clause caught to the host, before a pattern can take it apart.
func seeCaught(clause *ast.CatchStatement) {
	at := clause.Catch
	if name, ok := clause.Parameter.(*ast.Identifier); ok {
		clause.Body = block(at, &ast.ExpressionStatement{Expression: callHost(Seen, name, at)}, clause.Body)
		return
	}
	caught := &ast.Identifier{Name: "$host$caught", Idx: at}
	binding := &ast.Binding{Target: clause.Parameter, Initializer: callHost(Seen, caught, at)}
	clause.Parameter = caught
	clause.Body = block(at, &ast.LexicalDeclaration{Idx: at, Token: token.LET, List: []*ast.Binding{binding}}, clause.Body)
}

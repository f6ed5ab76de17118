package rewrite

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
)

// SourceDiffers tells whether goja gives another source for a mended pattern than Node.js gives for
// the written one: it shows the marks, and writes a slash as \u002f.
func SourceDiffers(mended string) bool {
	return strings.Contains(mended, lastOfMark) || strings.Count(mended, "/") > strings.Count(mended, `\/`)
}

// WrittenSource turns the source that goja gives into the one that Node.js gives.
func WrittenSource(source string) string {
	const slash = `\u002f`
	source = unmarked(source)
	if !strings.Contains(source, slash) {
		return source
	}
	var written strings.Builder
	inSet := false
	for i := 0; i < len(source); i++ {
		switch {
		case strings.HasPrefix(source[i:], slash):
			if !inSet {
				written.WriteByte('\\')
			}
			written.WriteByte('/')
			i += len(slash) - 1
			continue
		case source[i] == '\\' && i+1 < len(source):
			written.WriteByte('\\')
			i++
		case source[i] == '[':
			inSet = true
		case source[i] == ']':
			inSet = false
		}
		written.WriteByte(source[i])
	}
	return written.String()
}

// patterns has the host look at each pattern that is made from a string.
type patterns struct {
	aliases nameSet // the variables that RegExp was assigned to
}

func (p *patterns) noteAlias(target, value ast.Expression) {
	if alias, ok := target.(*ast.Identifier); ok && p.mayBeRegExp(value) {
		p.aliases[alias.Name] = true
	}
}

func (p *patterns) mayBeRegExp(expression ast.Expression) bool {
	switch expression := expression.(type) {
	case *ast.Identifier:
		return withoutNumber(expression.Name.String()) == "RegExp" || p.aliases[expression.Name]
	case *ast.DotExpression:
		return expression.Identifier.Name == "RegExp" && isPlain(expression.Left)
	}
	return false
}

// isCopy tells x.constructor(x.source, …), with which packages copy a regular expression.
func isCopy(callee, pattern ast.Expression) bool {
	source, ok := pattern.(*ast.DotExpression)
	if !ok || source.Identifier.Name != "source" {
		return false
	}
	constructor, ok := callee.(*ast.DotExpression)
	return ok && constructor.Identifier.Name == "constructor" && isPlain(constructor.Left)
}

// mendArguments turns RegExp(pattern, flags) into RegExp(__host.pattern(pattern, RegExp, flags), __host.flags()).
func (p *patterns) mendArguments(callee ast.Expression, arguments []ast.Expression) {
	isSpread := func(argument ast.Expression) bool {
		_, ok := argument.(*ast.SpreadElement)
		return ok
	}
	if len(arguments) == 0 || len(arguments) > 2 || slices.ContainsFunc(arguments, isSpread) {
		return
	}
	if !p.mayBeRegExp(callee) && !isCopy(callee, arguments[0]) {
		return
	}
	at := callee.Idx0()
	mended := callHost(Pattern, arguments[0], at)
	mended.ArgumentList = append(mended.ArgumentList, callee)
	arguments[0] = mended
	if len(arguments) == 2 {
		mended.ArgumentList = append(mended.ArgumentList, arguments[1])
		flags := callHost(Flags, nil, at)
		flags.ArgumentList = nil
		arguments[1] = flags
	}
}

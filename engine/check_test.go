package engine_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/loc-host/loc-host/agents"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

// Each line of a logic is sound, or has one mistake.
var linesOfALogic = [][2]string{
	{`import "./helper.js";`, `import "./helper.js"; import "node:fs";`},
	{`import { ResultAgent } from "@fstnetwork/logic"; ResultAgent.a();`, `import { ResultsAgent } from "@fstnetwork/logic"; ResultsAgent.a();`},
	{`import { rate } from "./helper.js"; rate();`, `import { rates } from "./helper.js"; rates();`},
	{`((LoggingAgent) => LoggingAgent.info("é"))();`, `(() => LoggingAgent.info("é"))();`},
	{`export function run() {}`, `export function Run() {}`},
	{`export function handleError() {}`, `export function handleErrors() {}`},
}

func TestCheckFindsEachMistakeAndNothingElse(t *testing.T) {
	testenv.Slow(t)
	testenv.NoRaceToFind(t)
	host := engine.New(engine.Options{Agents: agents.Core()})
	testenv.Check(t, func(r *rapid.T) {
		sources := fstest.MapFS{"helper.js": {Data: []byte("export function rate() {}")}}
		var want []string
		for i := range rapid.IntRange(1, 3).Draw(r, "logics") {
			name := fmt.Sprint(i, rapid.SampledFrom([]string{".js", ".ts"}).Draw(r, "extension"))
			text, wrong := logicWithMistakes(r)
			sources[name] = &fstest.MapFile{Data: []byte(text)}
			for _, line := range wrong {
				want = append(want, fmt.Sprint(name, ":", line))
			}
		}

		var got []string
		_, err := host.Check(t.Context(), engine.Source{FS: sources})
		if build, ok := errors.AsType[*engine.BuildError](err); ok {
			for _, found := range build.Problems {
				got = append(got, fmt.Sprint(found.File, ":", found.Line))
			}
		}
		if !slices.Equal(got, want) || (err == nil) != (want == nil) {
			r.Fatalf("want problems at %v, got:\n%v", want, err)
		}
	})
}

// logicWithMistakes also gives the lines that must be reported. A syntax error hides the rest of its own file.
func logicWithMistakes(r *rapid.T) (text string, wrong []int) {
	var lines []string
	for i, forms := range linesOfALogic {
		if lines = append(lines, forms[0]); rapid.Bool().Draw(r, "wrong") {
			lines[i], wrong = forms[1], append(wrong, i+1)
		}
	}
	if rapid.IntRange(0, 3).Draw(r, "syntax") == 3 {
		lines, wrong = append(lines, "const total = { net: 1; };"), []int{len(lines) + 1}
	}
	return strings.Join(lines, rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(r, "line break")), wrong
}

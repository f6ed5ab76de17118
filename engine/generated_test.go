package engine_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

var programSeed = flag.Uint64("program-seed", 1, "the seed of the programs that are generated and compared with Node.js")

// Random functions are driven by random requests. All that they do must come in the same order as in Node.js.
func TestGeneratedProgramsRunAsInNode(t *testing.T) {
	testenv.Slow(t)
	testenv.NoRaceToFind(t)
	driver, err := os.ReadFile("testdata/generated/driver.js")
	if err != nil {
		t.Fatal(err)
	}
	const count = 300
	dir := t.TempDir()
	scripts := files{"package.json": `{"type": "module"}`}
	for name, kind := range map[string]programWriter{
		"async-generators.js": {async: true, yields: true},
		"generators.js":       {yields: true},
		"async-functions.js":  {async: true},
	} {
		kind.Rand = rand.New(rand.NewPCG(*programSeed, 0))
		scripts[name] = string(driver) + kind.cases(count)
	}
	for name, text := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	testParity(t, dir)
}

// A programWriter writes random functions, which call those of testdata/generated/driver.js.
type programWriter struct {
	*rand.Rand
	async, yields bool
	serial        int
}

func (w *programWriter) cases(count int) string {
	var text strings.Builder
	for range count {
		w.serial = 0
		var requests []string
		for range 2 + w.IntN(6) {
			method := w.pick("next", "next", "next", "next", "return", "throw")
			pause := w.pick("none", "none", "turn", "answer")
			requests = append(requests, fmt.Sprintf("[%q, () => %s, %q]", method, w.value(), pause))
		}
		fmt.Fprintf(&text, "cases.push([%s, [%s]]);\n", w.function(3), strings.Join(requests, ", "))
	}
	return text.String()
}

func (w *programWriter) pick(choices ...string) string {
	return choices[w.IntN(len(choices))]
}

func (w *programWriter) next() int {
	w.serial++
	return w.serial
}

func (w *programWriter) value() string {
	if !w.async {
		return fmt.Sprint(w.next())
	}
	return fmt.Sprintf(w.pick("%d", "%d", "%d", "resolved(%d)", "slow(%d)", "thenable(%d)", "rejected(%d)"), w.next())
}

func (w *programWriter) function(depth int) string {
	keyword := "function"
	if w.async {
		keyword = "async function"
	}
	if w.yields {
		keyword += "*"
	}
	return keyword + " () " + w.block(depth, nil)
}

// block writes statements, which may leave the loops with these labels.
func (w *programWriter) block(depth int, labels []string) string {
	var statements []string
	for range 1 + w.IntN(3) {
		if depth > 0 && w.IntN(2) == 0 {
			statements = append(statements, w.compound(depth-1, labels))
		} else {
			statements = append(statements, w.simple())
		}
	}
	if w.IntN(4) == 0 {
		exits := []string{"return;", "return " + w.value() + ";", fmt.Sprintf("throw %d;", w.next())}
		for _, label := range labels {
			exits = append(exits, "break "+label+";", "continue "+label+";")
		}
		statements = append(statements, w.pick(exits...))
	}
	return "{ " + strings.Join(statements, " ") + " }"
}

func (w *programWriter) simple() string {
	forms := []string{"note(%d, %s);"}
	if w.async {
		forms = append(forms, "note(%d, await %s);")
	}
	if w.yields {
		forms = append(forms, "note(%d, yield %s);", "note(%d, yield %s);")
	}
	return fmt.Sprintf(w.pick(forms...), w.next(), w.value())
}

func (w *programWriter) compound(depth int, labels []string) string {
	label := fmt.Sprint("loop", w.next())
	inLoop := append([]string{label}, labels...)
	switch w.IntN(7) {
	case 0:
		return "try " + w.block(depth, labels) + " finally " + w.block(depth, labels)
	case 1:
		return "try " + w.block(depth, labels) + ` catch (error) { note("caught", error); ` + w.block(depth, labels) + " }"
	case 2:
		return "try " + w.block(depth, labels) + ` catch (error) { note("caught", error); } finally ` + w.block(depth, labels)
	case 3:
		return label + ": for (let i = 0; i < 2; i++) " + w.block(depth, inLoop)
	case 4:
		if w.yields {
			return fmt.Sprintf("note(%d, yield* %s);", w.next(), w.source(depth, w.async))
		}
	case 5:
		if w.async {
			return label + ": for await (const item of " + w.source(depth, true) + `) { note("item", item); ` + w.block(depth, inLoop) + " }"
		}
	}
	return label + ": for (const item of " + w.source(depth, false) + `) { note("item", item); ` + w.block(depth, inLoop) + " }"
}

// source writes something to iterate over.
func (w *programWriter) source(depth int, async bool) string {
	inner := programWriter{Rand: w.Rand, async: async, yields: true, serial: w.next() * 100}
	switch w.IntN(4) {
	case 0:
		// Versions of Node.js differ in how they close a plain iterator in async code, so this one cannot be closed.
		return fmt.Sprintf("plain(() => %s, () => %s)", inner.value(), inner.value())
	case 1:
		return fmt.Sprintf("handMade(%t, %s)", async, w.pick(`["return"]`, `["return", "throw"]`, `["throw"]`))
	}
	return "(" + inner.function(depth) + ")()"
}

package engine_test

import (
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/loc-host/loc-host/engine"
)

// FuzzStack puts any text before a mistake and in its message, and works out the place by counting.
func FuzzStack(f *testing.F) {
	mistakes := [][2]string{ // the code before the token that V8 blames, and from it on
		{"throw ", "new Error(text)"},
		{"const o = globalThis.none; text.length + o.", "x"},
		{"text.", "repeat(-1)"},
		{"await 0; text + JSON.", "parse('{' + text + '\\0')"},
	}
	for i, text := range []string{"", "é😀\t", "a\r\nb\rc\u2028d", "\n    at run (other.js:9:9)", "\ufeff\x00"} {
		f.Add(text, uint8(i))
	}
	f.Fuzz(func(t *testing.T, text string, which uint8) {
		if !utf8.ValidString(text) {
			t.Skip()
		}
		text = strings.NewReplacer("`", "", `\`, "", "$", "", "*", "").Replace(text)
		mistake := mistakes[int(which)%len(mistakes)]
		before := "/*" + text + "*/ export async function run() { const text = `" + text + "`; " + mistake[0]
		files := fstest.MapFS{"1.js": {Data: []byte(before + mistake[1] + "; }")}}
		process, err := engine.New(engine.Options{}).Compile(t.Context(), engine.Source{FS: files})
		if err != nil {
			t.Fatal(err)
		}
		task, err := process.Run(t.Context(), engine.Input{})
		if err != nil || task.Error == nil {
			t.Fatalf("%v, %+v", err, task)
		}
		lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n").Replace(before), "\n")
		want := engine.Frame{Function: "run", File: "1.js", Line: len(lines), Column: len(utf16.Encode([]rune(lines[len(lines)-1]))) + 1}
		if got, _ := task.Error.Origin(); got != want {
			t.Fatalf("the origin is %v, want %v\n%s", got, want, task.Error.Stack)
		}
	})
}

package engine_test

import (
	"fmt"
	"testing"

	"github.com/loc-host/loc-host/engine"
)

// BenchmarkBuiltIn times each patched built-in in a task that uses it once, and for each turn of a loop.
func BenchmarkBuiltIn(b *testing.B) {
	const date = `const date = new Date(1709200800000);`
	const lists = `const up = (a, b) => a - b, short = [3, 1, 2], sorted = [], mixed = [];
		for (let i = 0; i < 200; i++) { sorted.push(i); mixed.push(i * 7919 % 200); }`
	for _, test := range []struct{ name, setup, expression string }{
		{"none", ``, `0`},
		{"Date.now", ``, `Date.now()`},
		{"Date.now-patched", date, `Date.now()`},
		{"Date", ``, `new Date()`},
		{"Date-time", ``, `new Date(1709200800000)`},
		{"Date-fields", ``, `new Date(2024, 1, 29, 10)`},
		{"Date-iso", ``, `new Date("2024-02-29T10:00:00.000Z")`},
		{"Date.parse-iso", ``, `Date.parse("2024-02-29T10:00:00.000Z")`},
		{"Date.parse-loose", ``, `Date.parse("Thu, 29 Feb 2024 10:00:00 GMT")`},
		{"instanceof", date, `date instanceof Date`},
		{"setHours", date, `date.setHours(turns & 15)`},
		{"setDate", date, `date.setDate(1 + (turns & 15))`},
		{"setMilliseconds", date, `date.setMilliseconds(turns & 15)`},
		{"getTimezoneOffset", date, `date.getTimezoneOffset()`},
		{"Date-toString", date, `date.toString()`},
		{"toTimeString", date, `date.toTimeString()`},
		{"sort-short", lists, `short.slice().sort(up)`},
		{"sort-sorted", lists, `sorted.sort(up)`},
		{"sort-mixed", lists, `mixed.slice().sort(up)`},
		{"sort-typed", lists + `const typed = Int32Array.from(mixed);`, `typed.slice().sort(up)`},
		{"toSorted-short", lists, `short.toSorted(up)`},
		{"toSorted-mixed", lists, `mixed.toSorted(up)`},
		{"Number-integer", ``, `Number("1234")`},
		{"Number-decimal", ``, `Number("12.34")`},
		{"Number.isInteger", `Number("1");`, `Number.isInteger(turns)`},
		{"parseInt", ``, `parseInt("1234", 10)`},
		{"toString", ``, `turns.toString()`},
		{"toString-radix", ``, `(turns / 7).toString(36)`},
		{"log", ``, `Math.log(turns)`},
		{"log2", ``, `Math.log2(turns)`},
		{"log10", ``, `Math.log10(turns)`},
		{"acos", ``, `Math.acos(1 / turns)`},
		{"asin", ``, `Math.asin(1 / turns)`},
		{"exp", ``, `Math.exp(1 / turns)`},
		{"sinh", ``, `Math.sinh(1 / turns)`},
		{"cosh", ``, `Math.cosh(1 / turns)`},
		{"pow-integer", ``, `Math.pow(10, turns & 7)`},
		{"pow-interest", ``, `Math.pow(1.004, turns & 255)`},
		{"Promise.any", ``, `await Promise.any([1, 2])`},
	} {
		loop := `for (let turns = +(LogicVariable.get("turns") ?? 1); turns > 0; turns--) globalThis.kept = ` + test.expression
		process := compile(b, logic(test.setup+loop).source())
		b.Run(test.name+"/task", func(b *testing.B) { benchmarkTask(b, process, "", engine.Complete) })
		b.Run(test.name+"/loop", func(b *testing.B) {
			b.ReportAllocs()
			wantStatus(b, runTask(b, process, engine.Input{Variables: map[string]string{"turns": fmt.Sprint(b.N)}}), engine.Complete)
		})
	}
}

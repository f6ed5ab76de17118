package engine_test

import (
	"strconv"
	"testing"

	"github.com/loc-host/loc-host/engine"
)

// What Node.js 20 has too is compared with it in testdata/parity.
func TestNewerJavaScript(t *testing.T) {
	for name, test := range map[string]struct{ body, want string }{
		"using": {`const notes = [];
			{ using a = { [Symbol.dispose]: () => notes.push("a") }; await using b = { [Symbol.asyncDispose]: async () => notes.push("b") }; notes.push("body") }
			return notes`, `["body","b","a"]`},
		"a huge power that is never reached": {`return Date.now() < 0 ? 7n ** 3000000000n : String(2n ** 64n)`, `"18446744073709551616"`},
		"fromAsync": {`async function* count() { yield 1; yield 2 }
			return [await Array.fromAsync(count(), async (n, i) => n + i), await Array.fromAsync([Promise.resolve(3)]), await Array.fromAsync({ length: 1, 0: 4 }),
				await Array.fromAsync(null).catch((e) => e.name), Array.fromAsync.length]`, `[[1,3],[3],[4],"TypeError",1]`},
	} {
		t.Run(name, func(t *testing.T) { wantResult(t, logic(test.body).run(t), test.want) })
	}
}

func TestNoWayOut(t *testing.T) {
	wantResult(t, logic(`return [typeof process, typeof globalThis.require, eval("1\n//# sourceMappingURL=go.mod")]`).run(t), `["undefined","undefined",1]`)
	wantError(t, logic(`require(LogicVariable.get("a") ?? "fs")`).run(t), `require of "fs" is not supported`)
}

// Tasks share what is compiled for the patterns that they build, and there are more here than are kept.
func TestTasksBuildPatternsAtOnce(t *testing.T) {
	process := compile(t, logic(`let right = 0;
		for (let i = 0; i < 600; i++) {
			const pattern = new RegExp("^a" + (i >> 1) + "$", i % 2 ? "gi" : "g");
			if (pattern.lastIndex === 0 && pattern.test("A" + (i >> 1)) === (i % 2 === 1)) right++;
		}
		return right`).source())
	for range 4 {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			wantResult(t, runTask(t, process, engine.Input{}), "600")
		})
	}
}

// Each is a process of its own, so that no other spelling brings the patch in.
func TestAPatchDoesNotDependOnWording(t *testing.T) {
	for body, want := range map[string]string{
		`const R = RegExp; /(a)/.exec("a"); return R.$1`:                         `"a"`,
		`/(a)/.exec("a"); const { $1 } = RegExp; return $1`:                      `"a"`,
		`/(a)(b)/.test("ab"); return [1, 2].map((i) => RegExp["$" + i])`:         `["a","b"]`,
		`/b/.test("abc"); return RegExp["$&"]`:                                   `"b"`,
		`/b/.test("abc"); return /x/.constructor.leftContext`:                    `"a"`,
		`const R = globalThis.RegExp; /b/.test("abc"); return R.input`:           `"abc"`,
		`const { dispose } = Symbol; return typeof dispose`:                      `"symbol"`,
		`const S = Symbol; return typeof S.asyncDispose`:                         `"symbol"`,
		`return ["dispose"].map((name) => typeof Symbol[name])`:                  `["symbol"]`,
		`return new Function(atob("cmV0dXJuIHR5cGVvZiBBcnJheS5mcm9tQXN5bmM"))()`: `"function"`,
	} {
		t.Run(body, func(t *testing.T) { wantResult(t, logic(body).run(t), want) })
	}
	wantError(t, logic(`const { repeat } = String.prototype; repeat.call("a", 2 ** 29)`).run(t), "RangeError")
}

func TestImportMetaHasNoPathOfTheMachine(t *testing.T) {
	process := files{
		"1.js":       sdk + `import { meta } from "./lib/a b.ts"; export function run() { ResultAgent.finalize([import.meta.url, meta]) }`,
		"lib/a b.ts": `export const meta = import.meta`,
	}
	wantResult(t, process.run(t), `["file:///1.js",{"dirname":"/lib","filename":"/lib/a b.ts","url":"file:///lib/a%20b.ts"}]`)
}

func TestAConstantThatIsReadTooEarlyNamesItsPlace(t *testing.T) {
	task := files{"1.ts": "const over = (n: number) => n > LIMIT;\nconst blocked = over(1e6);\nconst LIMIT: number = 100;\nexport const run = () => blocked"}.run(t)
	wantStatus(t, task, engine.CompleteWithError)
	wantEqual(t, "stack", task.Error.Stack, "ReferenceError: Cannot access 'LIMIT' before initialization\n    at over (1.ts:1:33)\n    at 1.ts:2:17")
}

// TypeScript's own declarations become variables that read themselves.
func TestTypeScriptDeclarationsAreNotReadTooEarly(t *testing.T) {
	process := files{"1.ts": sdk + `
		export const enum Size { Small }
		enum Color { Red }
		namespace Shop { export const open = true }
		const tag = (target: any) => target;
		@tag class Order { static first = new Order(); @tag total() { return Order.name } }
		export function run() { ResultAgent.finalize([Object(Size)[0], Color[0], Shop.open, Order.first.total()]) }`}
	wantResult(t, process.run(t), `["Small","Red",true,"Order"]`)
}

// BenchmarkLanguage times, for each turn of a loop, the operations that the host edits.
func BenchmarkLanguage(b *testing.B) {
	for _, test := range [][2]string{
		{"counter", `for (let i = 0; i < turns; i++);`},
		{"tally", `let n = 0; while (n < turns) n++`},
		{"variable", `let n = Number(0); while (n < turns) n++`},
		{"postfix", `let n = Number(0); while (n++ < turns);`},
		{"property", `const o = { n: 0 }; for (let i = 0; i < turns; i++) o.n++`},
		{"element", `const o = { counts: [0, 0] }; for (let i = 0; i < turns; i++) o.counts[i & 1]++`},
		{"negation", `let n = 1; for (let i = 0; i < turns; i++) n = -n`},
		{"power", `let n; for (let i = 0; i < turns; i++) n = 1.05 ** (i & 31)`},
		{"read", `const o = { a: { b: 1 } }; let n; for (let i = 0; i < turns; i++) n = o.a.b`},
		{"early constant", `let n; for (let i = 0; i < turns; i++) n = LIMIT`},
		{"async generator", `async function* count() { for (let i = 0; i < turns; i++) yield i } for await (const n of count());`},
	} {
		process := compile(b, files{"1.js": sdk + `globalThis.kept = loop; const LIMIT = Date.now();
			async function loop(turns) { ` + test[1] + ` }
			export const run = () => loop(Number(LogicVariable.get("turns")))`}.source())
		b.Run(test[0], func(b *testing.B) {
			b.ReportAllocs()
			wantStatus(b, runTask(b, process, engine.Input{Variables: map[string]string{"turns": strconv.Itoa(b.N)}}), engine.Complete)
		})
	}
}

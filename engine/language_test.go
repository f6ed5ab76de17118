package engine_test

import (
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

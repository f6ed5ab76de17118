package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/engine"
)

// cart gives an order with a number of lines, of which the last asks for lastCount.
func cart(lines, lastCount int) string {
	items := make([]string, lines)
	for i := range items {
		count := i%5 + 1
		if i == lines-1 {
			count = lastCount
		}
		items[i] = fmt.Sprintf(`{"code":"ITEM-%04d","label":"An article of the shop, %d","count":%d,"price":%d}`, i, i, count, 250+i%90*35)
	}
	return `{"id":"C-2077","created":"2027-03-28T08:00:00Z","buyer":{"name":"Café Example","email":"orders@example.com","country":"AT"},"items":[` +
		strings.Join(items, ",") + `]}`
}

// BenchmarkTask times a whole task, in a new runtime.
func BenchmarkTask(b *testing.B) {
	for _, test := range []struct {
		name, process, body string
		status              engine.Status
	}{
		{"hello", "hello", `{"name":"Ada"}`, engine.Complete},
		{"order", "order", cart(10, 1), engine.Complete},
		{"failure", "order", cart(10, 0), engine.CompleteWithError},
		{"order-1000", "order", cart(1000, 1), engine.Complete},
		{"order-10000", "order", cart(10000, 1), engine.Complete},
	} {
		b.Run(test.name, func(b *testing.B) {
			benchmarkTask(b, compile(b, engine.Source{Dir: "testdata/bench/" + test.process}), test.body, test.status)
		})
	}
}

// BenchmarkPackages times a task that validates with zod and works out a date with dayjs.
func BenchmarkPackages(b *testing.B) {
	needPackages(b)
	for _, reuse := range []bool{false, true} {
		b.Run(fmt.Sprint("reuse=", reuse), func(b *testing.B) {
			source := engine.Source{Dir: packages, Logics: []engine.Logic{{File: "_bench.js"}}, Reuse: reuse}
			benchmarkTask(b, compile(b, source), cart(10, 1), engine.Complete)
		})
	}
}

func benchmarkTask(b *testing.B, process *engine.Process, body string, status engine.Status) {
	input := engine.Input{Body: []byte(body)}
	wantStatus(b, runTask(b, process, input), status)
	b.ReportAllocs()
	for b.Loop() {
		if task, err := process.Run(b.Context(), input); err != nil || task.Status != status {
			b.Fatal(err, task)
		}
	}
}

func BenchmarkCompile(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		compile(b, engine.Source{Dir: "testdata/bench/order"})
	}
}

// BenchmarkGlobal times each global in a task that uses it once, and for each turn of a loop.
func BenchmarkGlobal(b *testing.B) {
	for _, global := range [][2]string{
		{"none", `0`},
		{"console", `console.log("a")`},
		{"setTimeout", `clearTimeout(setTimeout(() => {}))`},
		{"queueMicrotask", `await new Promise(queueMicrotask)`},
		{"structuredClone", `structuredClone({ a: [1, 2], b: { c: "d" } })`},
		{"performance", `performance.now()`},
		{"TextEncoder", `new TextEncoder().encode("hello")`},
		{"TextDecoder", `new TextDecoder().decode(new Uint8Array(8))`},
		{"btoa", `atob(btoa("hello"))`},
		{"Buffer", `Buffer.from("hello").toString("base64")`},
		{"Buffer.read", `(globalThis.bytes ??= Buffer.alloc(8)).readUInt32BE(4)`},
		{"Buffer.write", `(globalThis.bytes ??= Buffer.alloc(8)).writeInt16LE(turns % 100, 2)`},
		{"Buffer.writeFloat", `(globalThis.bytes ??= Buffer.alloc(8)).writeFloatBE(1.5, 2)`},
		{"Buffer.readBigInt", `(globalThis.bytes ??= Buffer.alloc(8)).readBigInt64LE()`},
		{"Buffer.writeInt", `(globalThis.bytes ??= Buffer.alloc(8)).writeIntBE(turns, 1, 6)`},
		{"createHmac", `(globalThis.nodeCrypto ??= require("node:crypto")).createHmac("sha256", "key").update("hello").digest("hex")`},
		{"ReadableStream", `await new Response("1").body.getReader().read()`},
		{"Deno", `Deno.core.encode("hello")`},
		{"URL", `new URL("https://shop.example/a?b=1").pathname`},
		{"URLSearchParams", `new URLSearchParams("a=1&b=2").get("b")`},
		{"Blob", `new Blob(["a"]).size`},
		{"File", `new File(["a"], "a").name`},
		{"FileReader", `new FileReader().readyState`},
		{"FormData", `new FormData().append("a", "b")`},
		{"Headers", `new Headers({ a: "b" }).get("a")`},
		{"Request", `new Request("https://shop.example").url`},
		{"Response", `await new Response("1").json()`},
		{"AbortController", `new AbortController().abort()`},
		{"EventTarget", `new EventTarget().dispatchEvent(new Event("a"))`},
		{"fromAsync", `await Array.fromAsync([1, 2])`},
		{"captureStackTrace", `Error.captureStackTrace({})`},
		{"randomUUID", `crypto.randomUUID()`},
		{"digest", `await crypto.subtle.digest("SHA-256", new Uint8Array(16))`},
		{"DateTimeFormat", `new Intl.DateTimeFormat("en-US", { timeZone: "Asia/Tokyo", dateStyle: "full" }).format(0)`},
		{"NumberFormat", `new Intl.NumberFormat("de-DE", { style: "currency", currency: "EUR" }).format(1234.5)`},
		{"Collator", `new Intl.Collator("en").compare("a", "b")`},
		{"toLocaleString", `(1234.5).toLocaleString()`},
		{"localeCompare", `"a".localeCompare("b")`},
	} {
		process := compile(b, logic(`for (let turns = Number(LogicVariable.get("turns") ?? 1); turns > 0; turns--) globalThis.kept = `+global[1]).source())
		b.Run(global[0]+"/task", func(b *testing.B) { benchmarkTask(b, process, "", engine.Complete) })
		b.Run(global[0]+"/loop", func(b *testing.B) {
			b.ReportAllocs()
			wantStatus(b, runTask(b, process, engine.Input{Variables: map[string]string{"turns": fmt.Sprint(b.N)}}), engine.Complete)
		})
	}
}

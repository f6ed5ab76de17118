package engine_test

import (
	"context"
	"testing"
	"time"

	"github.com/loc-host/loc-host/engine"
)

// readFile gives the events of a FileReader's read, and its result.
const readFile = `const read = (method, blob, encoding, prepare) => new Promise((resolve) => {
	const reader = new FileReader(), seen = [];
	for (const type of ["loadstart", "progress", "load", "error", "abort"]) reader["on" + type] = (event) => seen.push(event.type);
	reader.addEventListener("loadend", ({ target }) => resolve([seen.join(), target.error?.name ?? target.result]));
	reader[method](blob, encoding);
	prepare?.(reader);
});`

// These are the cases that Node.js 20 lacks, or answers otherwise.
func TestWebGlobals(t *testing.T) {
	for name, test := range map[string]struct{ body, want string }{
		"self":      {`return self === globalThis`, `true`},
		"URL.parse": {`return [URL.parse("b", "https://shop.example/a"), URL.parse("b")]`, `["https://shop.example/b",null]`},
		"a long data URL or query": {
			`return ["data:,", "https://shop.example/?"].map((start) => URL.canParse(start + "a/".repeat(50_000)))`, `[true,true]`,
		},
		"a deep clone": {
			`let list = null, depth = 0;
			for (let i = 0; i < 20_000; i++) list = { next: new Set([list]) };
			for (list = structuredClone(list); list; [list] = list.next) depth++;
			return depth`, `20000`,
		},
		"cloning a File and a DOMException": {
			`const [file, error] = structuredClone([new File(["a"], "b", { lastModified: 1 }), new DOMException("c", "AbortError")]);
			return [await file.text(), file.name, file.lastModified, error.message, error.code]`, `["a","b",1,"c",20]`,
		},
		"detached bytes are empty": {
			`const bytes = new Uint8Array(4).subarray(2), view = new DataView(bytes.buffer, 1);
			structuredClone(0, { transfer: [bytes.buffer] });
			return new Blob([bytes, view, bytes.buffer]).size`, `0`,
		},
		"an empty form": {`return [...await new Response(new FormData()).formData()]`, `[]`},
		"readAsText": {
			readFile + `return [await read("readAsText", new Blob(["é"])), await read("readAsText", new Blob())]`,
			`[["loadstart,progress,load","é"],["loadstart,load",""]]`,
		},
		"readAsText's encodings": {
			readFile + `const text = async (bytes, type, encoding) => (await read("readAsText", new Blob([new Uint8Array(bytes)], { type }), encoding))[1];
			return [await text([233], "", "latin1"), await text([233], "text/csv; charset=latin1"), await text([255, 254, 233, 0], "", "latin1"), await text([1], "", "none")]`,
			`["é","é","é","RangeError"]`,
		},
		"the other reads": {
			readFile + `const result = async (method) => (await read(method, new Blob(["é"], { type: "a/b" })))[1];
			return [await result("readAsDataURL"), await result("readAsBinaryString"), [...new Uint8Array(await result("readAsArrayBuffer"))]]`,
			`["data:a/b;base64,w6k=","Ã©",[195,169]]`,
		},
		"an aborted read": {readFile + `return read("readAsText", new Blob(["a"]), "utf-8", (reader) => reader.abort())`, `["abort",null]`},
		"awaiting only a timeout signal": {
			`const signal = AbortSignal.timeout(1);
			await new Promise((resolve) => signal.onabort = resolve);
			return signal.reason.name`, `"TimeoutError"`,
		},
	} {
		t.Run(name, func(t *testing.T) { wantResult(t, logic(test.body).run(t), test.want) })
	}
}

func TestWebGlobalsFailLoudly(t *testing.T) {
	for body, want := range map[string]string{
		`await fetch("https://shop.example")`:                                                                  "TypeError: fetch is not available in logic: use HttpAgent",
		`new Blob().stream().pipeThrough({})`:                                                                  "TypeError: pipeThrough is not available in logic: read the stream with getReader()",
		`new Blob().stream().getReader({ mode: "byob" })`:                                                      "TypeError: a reader with a mode is not available",
		`structuredClone(new URL("a:b"))`:                                                                      "DataCloneError: URL objects cannot be cloned",
		`structuredClone(1, { transfer: [null] })`:                                                             "DataCloneError: only an ArrayBuffer",
		`new Blob(Array(300).fill(new Uint8Array(1 << 20)))`:                                                   "RangeError: the data would be larger than the limit of 256 MiB",
		`new URL("https://" + "a".repeat(1e5) + "@shop.example")`:                                              "RangeError: the URL is longer than the limit",
		`new URL("a:/").pathname = "/".repeat(1e5)`:                                                            "RangeError: the URL is longer than the limit",
		`AbortSignal.abort().throwIfAborted()`:                                                                 "AbortError: This operation was aborted",
		`queueMicrotask(() => { throw new Error("late") })`:                                                    "Error: late",
		`const r = new FileReader(); r.readAsText(new Blob()); r.readAsText(new Blob())`:                       "InvalidStateError",
		`const c = new AbortController(); c.signal.onabort = () => { throw new Error("listener") }; c.abort()`: "Error: listener",
	} {
		t.Run(body, func(t *testing.T) { wantError(t, logic(body).run(t), want) })
	}
}

func TestLogicWaitsOnlyForTimersWithRef(t *testing.T) {
	process := compile(t, logic(`
		AbortSignal.timeout(2 ** 32 - 1).onabort = () => console.log("signal");
		setInterval(() => console.log("interval"), 3_600_000).unref().unref();
		setTimeout(() => console.log("unref"), 1).unref();
		setTimeout(() => console.log("ref"), 5).unref().ref();`).source())
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	task, err := process.Run(ctx, engine.Input{})
	if err != nil {
		t.Fatal(err)
	}
	wantStatus(t, task, engine.Complete)
	wantEqual(t, "log", logged(task), "unref ref")
}

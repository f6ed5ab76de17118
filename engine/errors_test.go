package engine_test

import (
	"fmt"
	"testing"

	"github.com/loc-host/loc-host/engine"
)

func TestStacks(t *testing.T) {
	tests := []struct {
		name  string
		files files
		stack string
	}{{
		name:  "TypeScript, through a helper in another folder",
		files: files{"1.ts": "import { check } from './lib/check';\ninterface A {}\nexport async function run(ctx: A): Promise<void> {\n  await check(1 as number);\n}", "lib/check.ts": "export async function check(n: number) {\n  await null;\n  throw new RangeError(`bad ${n}`);\n}"},
		stack: "RangeError: bad 1\n    at check (lib/check.ts:3:9)\n    at async run (1.ts:4:3)",
	}, {
		name:  "names that clash in the bundle",
		files: files{"1.js": "const help = () => {}; export function run() { help() }", "2 b.js": "const help = () => { throw new Error('x') };\nexport function run() { help() }"},
		stack: "Error: x\n    at help (2 b.js:1:28)\n    at run (2 b.js:2:25)",
	}, {
		name:  "at a module's top level",
		files: files{"1.js": "import './_bad.js';\nexport function run() {}", "_bad.js": "\n  throw new Error('x');"},
		stack: "Error: x\n    at _bad.js:2:9",
	}, {
		name:  "Windows line ends and a byte order mark",
		files: files{"1.js": "\ufeffexport function run() { fail() }\r\n\r\nfunction fail() {\r\n\tthrow new Error('x');\r\n}"},
		stack: "Error: x\n    at fail (1.js:4:8)\n    at run (1.js:1:25)",
	}, {
		name:  "a class, without the SDK's frames",
		files: files{"1.ts": "import { GenericLogic, Logic } from '@fstnetwork/logic';\n@Logic() export default class A extends GenericLogic {\n  run() { throw new Error('x') }\n}"},
		stack: "Error: x\n    at run (1.ts:3:17)",
	}, {
		name:  "in a constructor",
		files: files{"1.js": "class Repo { constructor() { throw new Error('x') } }\nexport const run = () => new Repo();"},
		stack: "Error: x\n    at new Repo (1.js:1:36)\n    at run (1.js:2:26)",
	}, {
		name:  "a value that is no error",
		files: files{"1.js": "export async function run() {\n  await null;\n  throw { code: 7 };\n}"},
		stack: "CustomError: {\"code\":7}\n    at run (1.js:3:3)",
	}, {
		name:  "a rejection with no line",
		files: files{"1.js": "export const run = () => Promise.reject('no');"},
		stack: "CustomError: no\n    at run (1.js)",
	}, {
		name:  "an agent's error",
		files: files{"1.js": withProbe + "\nconst save = async () => { await null; await Probe.fail() };\nexport async function run() { await save() }"},
		stack: "Error: no luck\n    at save (1.js:2:52)\n    at async run (1.js:3:31)",
	}, {
		name:  "a wrong argument",
		files: files{"1.js": sdk + "\nexport function run() { SessionStorageAgent.get(7) }"},
		stack: "TypeError: SessionStorageAgent.get: key must be a string, but is 7\n    at run (1.js:2:45)",
	}, {
		name:  "a frozen error",
		files: files{"1.js": "export function run() { throw Object.freeze(new Error('x')) }"},
		stack: "Error: x\n    at run (1.js:1:45)",
	}, {
		name:  "an error that is its own message",
		files: files{"1.js": "export function run() { const e = new Error(); e.message = e; throw e }"},
		stack: "Error: [Error]\n    at run (1.js:1:35)",
	}}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			test.files["z.js"] = station("", "ResultAgent.finalize(error.stack)")
			task := test.files.run(t, new(probe).agent())
			wantStatus(t, task, engine.CompleteWithError)
			wantEqual(t, "the record's stack", task.Error.Stack, test.stack)
			wantEqual(t, "the handler's stack", string(task.Result), fmt.Sprintf("%q", test.stack))
		})
	}
}

func TestEveryWayOfReadingAStack(t *testing.T) {
	for _, read := range []string{
		`try { null.x } catch (e) { return e.stack }`,
		`try { null.x } catch (e) { return e?.stack }`,
		`try { null.x } catch (e) { return { e }?.e?.stack }`,
		`return (await Promise.allSettled([(async () => null.x)()]).then((all) => all[0]?.reason.stack))`,
		`return (({ stack }) => stack)(new TypeError("Cannot read properties of null (reading 'x')"))`,
		`try { null.x } catch (e) { return e["stack"] }`,
		`try { null.x } catch ({ message, stack }) { return stack }`,
		`try { null.x } catch (e) { const { stack: s } = e; return s }`,
		`try { null.x } catch (e) { return JSON.parse(JSON.stringify(e, Object.getOwnPropertyNames(e)))[["st", "ack"].join("")] }`,
		`try { null.x } catch (e) { await SessionStorageAgent.putJson("e", [e]); return (await SessionStorageAgent.get("e"))[0].stack }`,
		`try { null.x } catch (e) { e.stack += ""; return e.stack }`,
		`return (async () => null.x)().catch((e) => e.stack)`,
	} {
		task := logic("\n" + read).run(t)
		wantStatus(t, task, engine.Complete)
		wantContains(t, read, string(task.Result), `"TypeError: Cannot read properties of null (reading 'x')\n    at `)
		wantContains(t, read, string(task.Result), `body (1.js:2:`)
	}
}

func TestAPropertyNamedStackIsOrdinary(t *testing.T) {
	wantResult(t, logic(`
		const a = { stack: [1] }, none = undefined;
		class B { stack = 2; read() { return this.stack } }
		a.stack.push(5);
		const b = { a: { stack() { return this === b.a } } };
		if (!(b?.a.stack)() || !delete b?.a.stack || "stack" in b.a) return;
		try { throw { stack: 3 } } catch ({ stack }) { return [a.stack, none?.stack, none?.b.stack, new B().read(), stack, delete a.stack, a] }
	`).run(t), `[[1,5],null,null,2,3,true,{}]`)
}

func TestWhatAHandlerGets(t *testing.T) {
	tests := []struct{ name, run, read, want string }{
		{"its class and fields", `throw new Http(404, { cause: "why" })`,
			`error instanceof Error, error instanceof Http, error.constructor.name, error.name, error.status, error.code, error.cause, error.isMissing()`,
			`[true,true,"Http","Http",404,"E_HTTP","why",true]`},
		{"the logic that threw", `LoggingAgent.debug("before"); Probe.note("a").then(() => console.log("after")); throw new Error()`,
			`error.logicName, error.logicRevision, error.logicPermanentIdentity === ctx.task.executedLogics[0].permanentIdentity, error.lastLog`,
			`["1",1,true,"before"]`},
		{"no last log", `throw new Error()`, `error.lastLog`, `[null]`},
		{"a string", `throw "plain"`, `error instanceof Error, error.name, error.message`, `[true,"CustomError","plain"]`},
		{"undefined", `throw undefined`, `error.message`, `["undefined"]`},
		{"a symbol", `throw Symbol("s")`, `error.message`, `["Symbol(s)"]`},
		{"an object", `throw { code: 7 }`, `error.message, error.code`, `["{\"code\":7}",7]`},
		{"a cycle", `const e = new Error("c"); e.self = e; throw e`, `error.self === error`, `[true]`},
		{"a getter that throws", `throw Object.defineProperty(new Error("g"), "bad", { enumerable: true, get() { throw 1 } })`, `error.message`, `["g"]`},
		{"an error from before classes", `function Old() { this.message = "old" }; Old.prototype = Object.create(Error.prototype); throw new Old()`, `error.name, error.message`, `["Error","old"]`},
		{"an aggregate", `await Promise.any([Promise.reject(new Error("a"))])`, `error.name, error.errors[0].message`, `["AggregateError","a"]`},
		{"an agent's", `await Probe.fail()`, `error.agent, error.connection, error.operation, error.code`, `["probe","shop","fail","E1"]`},
		{"stored at depth", `throw new Http(404)`, `Object.keys((await SessionStorageAgent.putJson("e", { list: [error] }), await SessionStorageAgent.get("e")).list[0]).join()`,
			`["name,message,stack,code,logicName,logicPermanentIdentity,logicRevision,lastLog"]`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			const imports = withProbe + `import { Http } from "./http.js";`
			task := files{
				"http.js": `export class Http extends Error {
					#status; code = "E_HTTP";
					constructor(status, options) { super("http", options); Object.setPrototypeOf(this, Http.prototype); this.#status = status; this.name = new.target.name }
					isMissing() { return this.#status === 404 }
					get status() { return this.#status }
				}`,
				"1.js": imports + station(test.run, ""),
				"2.js": imports + station("", "ResultAgent.finalize(["+test.read+"])"),
			}.run(t, new(probe).agent())
			wantStatus(t, task, engine.CompleteWithError)
			wantEqual(t, "what the handler read", string(task.Result), test.want)
		})
	}
}

func TestFrames(t *testing.T) {
	failure := engine.Error{Name: "Error", Message: "quoting\n    at other (x.js:1:1)"}
	failure.Stack = failure.Error() + "\n    at f (a (1).js:2:3)\n    at async run (b c.js:4:5)\n    at top.js:6:7\n    at run (d.js)"
	wantEqual(t, "frames", fmt.Sprintf("%#v", failure.Frames()), fmt.Sprintf("%#v", []engine.Frame{
		{Function: "f", File: "a (1).js", Line: 2, Column: 3},
		{Function: "run", File: "b c.js", Line: 4, Column: 5, Async: true},
		{File: "top.js", Line: 6, Column: 7},
		{Function: "run", File: "d.js"},
	}))
}

package engine_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/loc-host/loc-host/agents"
	"github.com/loc-host/loc-host/engine"
)

const empty = "export function run() {}"

func TestFormsOfALogic(t *testing.T) {
	const class = `import { AggregatorLogic, Context, GenericContext, Logic, RailwayError } from "@fstnetwork/logic";
		@Logic() export default class A extends AggregatorLogic {
			@Context() ctx!: GenericContext;
			kept = "";
			async run() { this.kept = this.context.task.currentLogic.name; throw new Error("boom"); }
			handleError(error: RailwayError) { console.log(this.kept, this.ctx.task.currentLogic.name, error.message); }
		}`
	tests := map[string]files{
		"exports":           {"1.mjs": `const a = () => { throw new Error("boom") }, b = (ctx, e) => console.log(1, 1, e.message); export { a as run, b as handleError }`},
		"exports passed on": {"1.js": `export * from "./lib/a.js"`, "lib/a.js": station(`throw new Error("boom")`, "console.log(1, 1, error.message)")},
		"globalThis":        {"1.js": `globalThis.run = () => { throw new Error("boom") }; globalThis.handleError = (ctx, e) => console.log(1, 1, e.message)`},
		"assigned together": {"1.js": "Object.assign(globalThis, {\n run() { throw new Error('boom') },\n handleError: (ctx, e) => console.log(1, 1, e.message) })"},
		"types imported":    {"1.js": "import {\n GenericContext, HttpAgentClient } from '@fstnetwork/logic';" + station(`throw new Error("boom")`, "console.log(1, 1, error.message)")},
		"class":             {"1.ts": class},
		"older decorators":  {"1.ts": class, "tsconfig.json": `{"compilerOptions": {"experimentalDecorators": true}}`, "node_modules/.keep": ""},
	}
	for name, files := range tests {
		t.Run(name, func(t *testing.T) {
			files["2.js"] = `globalThis.run = () => {}` // it must not inherit the first one's handler
			task := files.run(t)
			wantEqual(t, "route", route(task), "1:run,handleError 2:")
			wantEqual(t, "logs", logged(task), "1 1 boom")
		})
	}
}

func TestImports(t *testing.T) {
	process := files{
		"p/1.ts": sdk + `import { Shape, area } from "./shape.js"; import rates from "../rates.json"; import lib from "./lib";
			const slow = await new Promise<number>((done) => setTimeout(done, 1, 4));
			export async function run() { ResultAgent.finalize([area({ side: 2 } as Shape), rates.DE, lib, slow, (await import("./lib")).default]) }`,
		"p/shape.ts":     `export interface Shape { side: number }; export const area = (s: Shape) => s.side ** 2`,
		"p/lib/index.js": "#!/usr/bin/env node\nmodule.exports = 'cjs'",
		"rates.json":     `{"DE": 0.19}`,
	}
	source := process.source()
	source.Dir = "p"
	wantResult(t, runTask(t, compile(t, source), engine.Input{}), `[4,0.19,"cjs",4,"cjs"]`)
}

func TestPackagesAreResolvedAsForABrowser(t *testing.T) {
	process := files{
		"p/1.js":                        "import { fail } from 'pkg';\nexport const run = () => fail();",
		"node_modules/pkg/package.json": `{"exports": {"node": "./node.js", "browser": "./web.js"}}`,
		"node_modules/pkg/web.js":       `export function fail() { throw new Error("web") }`,
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, process.source().FS); err != nil {
		t.Fatal(err)
	}
	for _, source := range []engine.Source{{FS: process.source().FS, Dir: "p"}, {Dir: filepath.Join(dir, "p")}} {
		compiled := compile(t, source)
		wantEqual(t, "stack", runTask(t, compiled, engine.Input{}).Error.Stack, "Error: web\n    at fail (../node_modules/pkg/web.js:1:32)\n    at run (1.js:2:26)")
		line, _ := compiled.SourceLine("1.js", 2)
		wantEqual(t, "source line", line, "export const run = () => fail();")
	}
}

func TestWhichFilesMakeAProcess(t *testing.T) {
	const broken = "not JavaScript at all"
	task := files{
		"10-c.js": empty, "2-b.ts": empty, "generic-logic/3.mjs": empty, "0.js": empty, "01-a.JS": `import "./helper.js";` + empty, "zeta.js": empty, "Beta.js": empty,
		"aggregator-logic.js": empty, "helper.js": `import "./deeper.js"`, "deeper.js": "",
		".hidden.js": broken, "_draft.js": broken, "a.test.js": broken, "vite.config.ts": broken, "a.d.ts": broken, "sub/1.js": broken, "notes.txt": broken,
	}.run(t)
	wantEqual(t, "route", route(task), "0:run 01-a:run 2-b:run 3:run 10-c:run Beta:run zeta:run aggregator-logic:run")
}

func TestWhatIsAHelper(t *testing.T) {
	task := files{
		"1.ts":     `import { Logic } from "@fstnetwork/logic"; export const KEY = 1;` + "\n@Logic() class A { run() {} }",
		"2.ts":     `import { KEY } from "./1"; import type { A } from "./types.js"; import { B } from "./more"; export const run = (a: A & B) => KEY`,
		"types.ts": "export interface A {}", "more.ts": "export type B = {}",
	}.run(t)
	wantStatus(t, task, engine.Complete)
	wantEqual(t, "route", route(task), "1:run 2:run")
}

func TestConfigOfLOC(t *testing.T) {
	show := station(`console.log(ctx.task.dataProcess.name, LogicVariable.get("A"), LogicVariable.get("B"))`, "")
	process := files{
		"config.yaml": "version: 0.1.0\nname: shop\ntimeoutSeconds: 1\nlogicVariables: { A: 007, B: 1.10 }\n" +
			"aggregatorLogic: { name: last, file: a.js }\ngenericLogics:\n  - { name: first, file: z.js, logicVariables: [{ name: B, value: own }] }\n",
		"generic-logic/z.js": show, "a.js": show + "setTimeout(() => {}, 1e6)", "unlisted.js": "not JavaScript",
	}
	task := process.run(t)
	wantEqual(t, "route", route(task), "first:run last:run")
	wantEqual(t, "logs", logged(task), "shop 007 own shop 007 1.10")
	wantContains(t, "error", task.Error.Message, "time limit of 1s")
}

func TestSourceOverridesTheFolder(t *testing.T) {
	source := files{"a.js": station(`console.log(ctx.task.currentLogic, ..."HPLI".split("").map(LogicVariable.get))`, ""), "config.yaml": "["}.source()
	source.Name, source.Timeout = "named", time.Minute
	source.Variables = map[string]string{"P": "process", "L": "process", "I": "process"}
	source.Logics = []engine.Logic{
		{File: "a.js", Name: "x", PermanentIdentity: "id", Revision: 3, Variables: map[string]string{"L": "logic", "I": "logic"}},
		{File: "./a.js"},
	}
	process, err := engine.New(engine.Options{Agents: agents.Core(), Variables: map[string]string{"H": "host", "P": "host"}}).Compile(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	task := runTask(t, process, engine.Input{Variables: map[string]string{"I": "input"}})
	wantEqual(t, "logs", logged(task), `{"name":"x","permanentIdentity":"id","revision":3} host process logic input `+
		`{"name":"a","permanentIdentity":"be8d02de-4679-5ee1-8962-4f350175ea42","revision":1} host process process input`)
}

func TestBuildErrors(t *testing.T) {
	tests := []struct {
		name  string
		files files
		want  string
	}{
		{"an empty folder", files{"notes.txt": ""}, "the folder . has no logic"},
		{"syntax errors in two files", files{"1.js": "'é😀'; let a = ;", "2.js": "\n}"}, "1.js:1:16: Unexpected \";\"\n2.js:2:1: Unexpected \"}\""},
		{"a missing file", files{"1.js": `import "./a.js";` + empty}, `1.js:1:8: Could not resolve "./a.js". Check the path`},
		{"a missing package", files{"1.js": `import "@a/b/c";` + empty}, "Run `npm install @a/b`"},
		{"a module of Node.js", files{"1.js": `import "node:fs";` + empty}, "Use FileStorageAgent instead"},
		{"a name that the SDK lacks", files{"1.js": `import { ResultAgnet } from "@fstnetwork/logic";` + empty}, "Did you mean ResultAgent?"},
		{"an import from outside", files{"1.js": `import "../a.js";` + empty}, "cannot leave the file system"},
		{"no run", files{"1.js": "export function Run() {}; export const b = 1"}, `1.js:1:17: exports no run function, only "Run" and "b". Rename Run to run.`},
		{"no exports", files{"1.js": "function run() {}"}, "1.js:1:10: exports no run function, nor anything else"},
		{"a class with no decorator", files{"1.js": "export default class extends GenericLogic {}"}, "Put @Logic() before the class"},
		{"two files of one name", files{"1.js": empty, "1.ts": empty}, "1.ts: has the same place in the process as 1.js"},
		{"two aggregators", files{"aggregator.js": empty, "aggregator-logic.js": empty}, "has the same place"},
		{"not UTF-8", files{"1.js": empty + "\n'caf\xe9'"}, "1.js: line 2 is not UTF-8"},
		{"what only goja refuses", files{"1.js": empty + "\n/[a&&b]/v.test('')"}, "1.js:2:1: Invalid flags"},
		{"a config that names no file", files{"config.yaml": "genericLogics:\n  - file: a.js"}, "config.yaml:2:11: genericLogics[0].file names a.js"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := newHost().Compile(t.Context(), test.files.source())
			if _, ok := errors.AsType[*engine.BuildError](err); !ok {
				t.Fatalf("got %v, want a BuildError", err)
			}
			wantContains(t, "error", err.Error(), test.want)
		})
	}
}

func TestImportsCannotLeaveAFileSystemWithPackages(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside.json")
	if err := os.WriteFile(outside, []byte("1"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := newHost().Compile(t.Context(), files{"1.js": `import "` + filepath.ToSlash(outside) + `";` + empty, "node_modules/.keep": ""}.source())
	if err == nil {
		t.Fatal("the import was allowed")
	}
	wantContains(t, "error", err.Error(), "cannot leave the file system")
}

func TestAnAgentThatTheHostLacks(t *testing.T) {
	task := files{"1.js": `import { DatabaseAgent } from "@fstnetwork/logic"; export const run = () => DatabaseAgent.acquire("a")`}.run(t)
	wantError(t, task, "this host has no DatabaseAgent")
}

func TestARestoredProcessNeedsNoFiles(t *testing.T) {
	source := files{"1.js": sdk + `export function run() { console.log(LogicVariable.get("WORD"));
throw new Error("boom"); }`}.source()
	source.Variables, source.Timeout = map[string]string{"WORD": "kept"}, time.Minute
	original := compile(t, source)
	saved, err := original.Save()
	if err != nil {
		t.Fatal(err)
	}
	restored, err := newHost().Restore(saved)
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "digest", restored.Digest(), original.Digest())
	wantEqual(t, "time limit", restored.Timeout(), time.Minute)
	task := runTask(t, restored, engine.Input{})
	wantEqual(t, "logs", logged(task), "kept")
	wantContains(t, "stack", task.Error.Stack, "1.js:2:")
	if _, err := newHost().Restore(saved[:len(saved)/2]); err == nil {
		t.Error("half of a saved process was restored")
	}
}

// A file gets only the parts of the SDK that it names, if it plainly names them.
func TestEveryWayToImportTheSDKGivesTheSame(t *testing.T) {
	const from = ` from "@fstnetwork/loc-logic-sdk";`
	wantResult(t, files{
		"_named.ts": `import { type GenericContext, LogLevel, SessionStorageAgent as session, }` + from + `export default session;`,
		"_whole.js": `import { ResultAgent }` + from + `import * /* all */ as sdk` + from + `export default Object(sdk).SessionStorageAgent;`,
		"_again.js": `// import { ResultAgent }` + from + "\nexport { SessionStorageAgent as default }" + from,
		"_later.js": `import { ResultAgent }` + from + `export default (await import("@fst" + "network/logic")).SessionStorageAgent;`,
		"1.js": `import named from "./_named"; import whole from "./_whole.js"; import again from "./_again.js"; import later from "./_later.js";
			import { ResultAgent, SessionStorageAgent } from "@fstnetwork/logic";
			export function run() { ResultAgent.finalize([named, whole, again, later].map((agent) => agent === SessionStorageAgent && "get" in agent)) }`,
	}.run(t), `[true,true,true,true]`)
}

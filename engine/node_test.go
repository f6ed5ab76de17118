package engine_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/engine"
)

// What Node's modules answer is compared with Node.js in testdata/parity and testdata/packages. Here is what differs.

// withPackage gives a process whose logic returns what the package's function does.
func withPackage(file, source string) files {
	return files{
		"1.js":                           sdk + `import { call } from "shop"; export async function run() { ResultAgent.finalize(await call()); }`,
		"node_modules/shop/" + file:      source,
		"node_modules/shop/package.json": `{"main": "` + file + `", "browser": {"crypto": false}}`,
	}
}

func buildError(t *testing.T, process files) string {
	t.Helper()
	_, err := newHost().Compile(t.Context(), process.source())
	if _, ok := errors.AsType[*engine.BuildError](err); !ok {
		t.Fatalf("got %v, want a BuildError", err)
	}
	return err.Error()
}

func TestAPackageMayLoadModulesThatReachTheOutside(t *testing.T) {
	for name, process := range map[string]files{
		"required": withPackage("index.js", `
			const fs = require("fs"), { Agent } = require("node:https"), { promisify } = require("util");
			const read = promisify(fs.readFile), { stat } = fs.promises;
			class Pool extends Agent {}
			exports.call = () => require("os").EOL;`),
		"imported": withPackage("index.mjs", `
			import fs, { readFileSync } from "node:fs"; import * as net from "net"; import { createECDH, unheardOf } from "node:crypto";
			export const call = () => [fs.stat, readFileSync, net.connect, createECDH].every(Boolean) && !unheardOf && "\n";`),
	} {
		t.Run(name, func(t *testing.T) { wantResult(t, process.run(t), `"\n"`) })
	}
}

func TestAPackageThatReachesForTheOutsideIsToldOfTheAgent(t *testing.T) {
	for call, want := range map[string]string{
		`require("fs").readFileSync("a")`:            "TypeError: fs.readFileSync is not available in logic. Use FileStorageAgent instead.",
		`require("fs").promises.readFile("a")`:       "fs.promises.readFile is not available",
		`(await import("node:fs/promises")).rm("a")`: "fs/promises.rm is not available",
		`new (require("https").Agent)()`:             "https.Agent is not available in logic. Use HttpAgent instead.",
		`"" + require("fs").constants.O_RDONLY`:      "fs.constants.O_RDONLY is not available",
		`require("os").hostname()`:                   "Use LogicVariable instead.",
		`process.cwd()`:                              "process.cwd is not available in logic",
	} {
		t.Run(call, func(t *testing.T) {
			task := withPackage("index.js", `exports.call = async () => `+call).run(t)
			wantError(t, task, want)
		})
	}
}

func TestAPackageKeepsItsFallback(t *testing.T) {
	for _, source := range []string{
		`let fs; try { fs = require("fs") } catch {}; exports.call = () => fs ? fs.readFileSync("a") : "fallback"`,
		`exports.call = () => import("node:fs").then((fs) => fs.readFileSync("a"), () => "fallback")`,
		`exports.call = () => require("os").name`,
		`exports.call = () => require("util").name`,
		`exports.call = () => require("url").URL === URL && "fallback"`,
	} {
		t.Run(source, func(t *testing.T) {
			process := withPackage("index.js", source)
			process["node_modules/shop/package.json"] = `{"browser": {"util": "other", "url": "not-installed"}}`
			process["node_modules/os/index.js"] = `exports.name = "fallback"`
			process["node_modules/other/index.js"] = `exports.name = "fallback"`
			wantResult(t, process.run(t), `"fallback"`)
		})
	}
}

func TestASlashAsksForThePackageOfAModulesName(t *testing.T) {
	wantResult(t, files{
		"1.js":                       sdk + `import own from "util"; import npm from "util/"; export function run() { ResultAgent.finalize([typeof own.format, npm]) }`,
		"node_modules/util/index.js": `module.exports = "npm"`,
	}.run(t), `["function","npm"]`)
}

func TestWhatAPackageSeesOfProcess(t *testing.T) {
	t.Setenv("SHOP_SECRET", "hidden")
	wantResult(t, withPackage("index.js", `exports.call = async () => [
		typeof process, process.env, require("process").env.SHOP_SECRET, process.env.NODE_ENV, process.version, process.versions.node,
		await new Promise((resolve) => process.nextTick(resolve, "tick")),
		require("crypto"),
		(globalThis.process = require("process"), process.env.SHOP),
		(globalThis.process = { env: { SHOP: "given" } }, process.env.SHOP),
	]`).run(t), `["undefined",{"NODE_ENV":"production"},null,"production","v22.12.0",null,"tick",{},null,"given"]`)
}

func TestOneCommandInstallsAllThePorts(t *testing.T) {
	process := withPackage("index.js", `require("stream"); require("node:stream/promises"); require("events"); try { require("zlib") } catch {}`)
	process["2.js"] = `import "node:path"; import "events";` + empty
	message := buildError(t, process)
	wantContains(t, "error", message, `Could not resolve "events", "path", "stream" and "stream/promises"`)
	wantContains(t, "error", message, "Run `npm install events path-browserify readable-stream@4` in or above")
	wantEqual(t, "commands", strings.Count(message, "npm install"), 1)
}

func TestOwnFilesFailToBuildWithWhatIsMissing(t *testing.T) {
	for source, want := range map[string]string{
		`require("fs");`:                                "Use FileStorageAgent instead",
		`import "node:process";`:                        "Use LogicVariable instead",
		`import "node:sqlite";`:                         "Use DatabaseAgent instead",
		`import "node:events";`:                         "Run `npm install events`",
		`import { createCipheriv } from "node:crypto";`: "Logic has only a part of this module. Use crypto.subtle",
	} {
		t.Run(source, func(t *testing.T) {
			process := files{"1.js": source + empty}
			wantContains(t, "error", buildError(t, process), want)
			process["node_modules/.keep"] = "" // which has it built on disk
			wantContains(t, "error", buildError(t, process), want)
		})
	}
}

func TestOwnFilesHaveNoProcess(t *testing.T) {
	for file, source := range map[string]string{
		"lib.js":  "export function read() {\n  return process.env.A;\n}",
		"lib.ts":  "export const read = (): unknown => {\n  return process.nextTick(read);\n}",
		"lib.cjs": "exports.read = function () {\n  return process.platform;\n}",
	} {
		t.Run(file, func(t *testing.T) {
			process := withPackage("index.mjs", `export function call() { return process.env.A }`)
			process[file] = source
			process["1.js"] = `import { call } from "shop"; import { read } from "./` + file + `"; export function run() { call(); read() }`
			task := process.run(t)
			wantError(t, task, "ReferenceError: process is not defined")
			wantContains(t, "stack", task.Error.Stack, file+":2:10")
		})
	}
}

func TestOwnFilesMayAskWhetherThereIsAnEnvironment(t *testing.T) {
	wantResult(t, logic(`return typeof process === "undefined" ? "none" : process.env.A`).run(t), `"none"`)
	wantResult(t, logic(`return globalThis.process ? process.env.A : "none"`).run(t), `"none"`)
	wantResult(t, logic(`try { return process.env.A } catch { return "none" }`).run(t), `"none"`)
	wantResult(t, logic(`globalThis.process = { platform: "own" }; return process.platform`).run(t), `"own"`)
	wantResult(t, logic(`const process = { env: { A: 1 } }; return process.env.A`).run(t), `1`)
	wantResult(t, logic(`return process.env.NODE_ENV`).run(t), `"production"`)
}

func TestNodeModulesFailLoudly(t *testing.T) {
	const encrypted = `"-----BEGIN ENCRYPTED PRIVATE KEY-----\nMAA=\n-----END ENCRYPTED PRIVATE KEY-----"`
	const unknownKind = `"-----BEGIN PUBLIC KEY-----\nMAA=\n-----END PUBLIC KEY-----"`
	for body, want := range map[string]string{
		`crypto.pbkdf2Sync()`:                                           "crypto.pbkdf2Sync is not available in logic. Use",
		`crypto.createHash("ripemd160")`:                                `the hash "ripemd160" is not supported (md5, sha1,`,
		`crypto.createPrivateKey(` + encrypted + `)`:                    "decrypt it first",
		`crypto.verify(null, "", ` + unknownKind + `, Buffer.alloc(1))`: "this kind of key is not supported",
		`crypto.generateKeyPairSync("rsa", { modulusLength: 1e6 })`:     "a modulusLength of 1000000 is not supported",
		`crypto.generateKeyPairSync("ec", { namedCurve: "secp256k1" })`: `the curve "secp256k1" is not supported`,
		`crypto.randomBytes(2 ** 30)`:                                   "one call may make at most 256 MiB",
		`new crypto.KeyObject("public", {}).asymmetricKeyType`:          "the object was not made by this module",
		`require("url").parse("/a")`:                                    "url.parse is not available in logic. Use URL instead, or run `npm install url`.",
		`require("util").inspect(1, { colors: true })`:                  "colors: true is not available",
	} {
		t.Run(body, func(t *testing.T) {
			wantError(t, logic(`const crypto = require("node:crypto"); `+body).run(t), want)
		})
	}
}

// Node.js has navigator only from version 21 on.
func TestNavigator(t *testing.T) {
	wantResult(t, logic(`
		const { userAgent, language, languages, hardwareConcurrency, platform } = navigator;
		return [userAgent, language, languages, hardwareConcurrency > 0, typeof platform, navigator instanceof Navigator];
	`).run(t), `["Node.js/22","en-US",["en-US"],true,"string",true]`)
}

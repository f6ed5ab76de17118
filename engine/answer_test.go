package engine_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
)

func TestTheBodyOfAnAnswer(t *testing.T) {
	for _, test := range []struct{ code, body, contentType string }{
		{`finalize("a,b\n")`, `"a,b\n"`, "application/json"},
		{`finalize("a,b\n").httpHeader("content-type", "text/csv")`, "a,b\n", "text/csv"},
		{`httpHeader("Content-Type", "application/xml; charset=utf-8").finalize("<é/>")`, "<é/>", "application/xml; charset=utf-8"},
		{`finalize("a").httpHeader("content-type", "Application/Problem+JSON; charset=utf-8")`, `"a"`, "Application/Problem+JSON; charset=utf-8"},
		{`finalize({ a: 1 }).httpHeader("content-type", "text/plain")`, `{"a":1}`, "text/plain"},
		{`finalize(new Uint8Array([37, 80, 255]))`, "%P\xff", "application/octet-stream"},
		{`finalize(new Uint8Array([1, 37, 80, 2]).subarray(1, 3)).httpHeader("content-type", "application/pdf")`, "%P", "application/pdf"},
		{`finalize(Buffer.from("{}")).httpHeader("content-type", "application/json")`, "{}", "application/json"},
		{`finalize(new Uint8Array([37]).buffer)`, "%", "application/octet-stream"},
		{`finalize(new Uint8Array())`, "", "application/octet-stream"},
		{`finalize(new Uint8Array([37])).finalize("JQ==")`, `"JQ=="`, "application/json"},
	} {
		task := files{"1.js": sdk + "export function run() { ResultAgent." + test.code + " }"}.run(t)
		wantStatus(t, task, engine.Complete)
		body, contentType := task.Body()
		wantEqual(t, test.code, string(body), test.body)
		wantEqual(t, test.code, contentType, test.contentType)
	}
}

func TestEachCookieIsAHeader(t *testing.T) {
	task := logic(`ResultAgent.httpHeader("set-cookie", "a=1").httpHeader("Set-Cookie", "b=2").httpHeader("x-a", "1").httpHeader("x-a", "2")`).run(t)
	wantEqual(t, "cookies", strings.Join(task.HTTPHeader.Values("Set-Cookie"), " "), "a=1 b=2")
	wantEqual(t, "another header", strings.Join(task.HTTPHeader.Values("X-A"), " "), "2")
}

func TestOnlyLogicsOwnErrorsAreAuthored(t *testing.T) {
	fail := func(agent.Task, context.Context, *agent.Call) (any, error) {
		return nil, errors.New("db.internal refused")
	}
	failing := agent.Stateless("FailingAgent", agent.Methods[agent.Task]{"later": {Func: fail}, "now": {Mode: agent.Sync, Func: fail}})
	for code, want := range map[string]bool{
		`throw new Error("mine")`: true,
		`throw Error("mine")`:     true,
		`throw "mine"`:            true,
		`await null; await Promise.reject(new RangeError())`:                                       true,
		`class Refusal extends Error {}; throw new Refusal("mine")`:                                true,
		`class Refusal extends TypeError { constructor() { super("mine") } }; throw new Refusal()`: true,
		`try { await FailingAgent.later() } catch (cause) { throw new Error("mine", { cause }) }`:  true,
		`await FailingAgent.later()`:                                       false,
		`await FailingAgent.later().catch((error) => { throw { error } })`: false,
		`FailingAgent.now()`:                                               false,
		`try { await FailingAgent.later() } catch (error) { error.Authored = true; throw error }`: false,
		`await Promise.any([FailingAgent.later()])`:                                               false,
		`await SessionStorageAgent.putJson("k", new Map())`:                                       false,
		`JSON.parse("{secret")`:       false,
		`new URL("secret")`:           false,
		`new RegExp("(secret")`:       false,
		`ctx.missing.secret`:          false,
		`await new Promise(() => {})`: false,
	} {
		source := files{"1.js": sdk + `import { FailingAgent } from "@fstnetwork/loc-logic-sdk"; export async function run(ctx) { ` + code + ` }`}
		task := source.run(t, failing)
		wantStatus(t, task, engine.CompleteWithError)
		wantEqual(t, code, task.Error.Authored, want)
	}
}

func TestLogicCannotClaimToBeStuck(t *testing.T) {
	task := files{"1.js": `
		export function run() { throw Object.assign(new Error(), { stuck: true }) }
		export function handleError(ctx, error) { throw error }`}.run(t)
	wantStatus(t, task, engine.SystemError)
	wantEqual(t, "stuck", task.Stuck(), false)
}

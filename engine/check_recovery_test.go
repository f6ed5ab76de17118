package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/loc-host/loc-host/agents"
	"github.com/loc-host/loc-host/engine"
)

func TestCheckReadsRetryAndUndo(t *testing.T) {
	host := engine.New(engine.Options{Agents: agents.Core()})
	for _, test := range [][2]string{
		{`export const retry = { times: 5, pause: "1s", maxPause: 6e4, idempotent: true, when(error) { return error.retry; } };`, ""},
		{`export const retry = { idempotent: true, pause: null }; export const undo = async () => {};`, ""},
		{`const times = Number("3"); export const retry = { times, get pause() { return 1; } };`, ""},
		{`export const retry = { times: -1, ...JSON.parse("{}") };`, ""},
		{`export const retry = { pause: 5 }; retry.times = 2;`, ""},
		{`async function retry(work) { return work(); }`, ""},
		{`const retry = (work) => work(); function undo() {} retry(undo);`, ""},
		{"const retry = { times: 3 };\nconsole.log(retry.times);", ""},
		{"import { GenericLogic } from '@fstnetwork/logic';\nclass A extends GenericLogic {\n}\nclass Editor {\n  undo() {}\n}", ""},
		{`export const entry = {}, retries = 3; export function undone() { return retries; }`, ""},

		{"export const retry: object = {\n  times: 3,\n  pause: \"5 minutes\",\n} as const;", "1.ts:3:3: retry.pause must be milliseconds"},
		{`export const retry = { times: -1 };`, "1.ts:1:24: retry.times must be a whole number"},
		{`export const retry = { times: { most: 1 } };`, "1.ts:1:24: retry.times must be a whole number"},
		{`export const retry = { times: 1, when: {} };`, "1.ts:1:34: retry.when must be a function"},
		{`export const retry = { time: Number("3") };`, "Rename it to times."},
		{`export const retry = { pause: 100 };`, "1.ts:1:14: retry.times is missing"},
		{`export const retry = 3;`, "1.ts:1:14: retry must be an object"},
		{`export async function retry() {}`, "1.ts:1:23: retry must be an object such as { times: 3 }, but is a function"},
		{`export { patient as retry } from "./_policies";`, "_policies.ts:1:26: retry.times must be"},
		{`export const undo = { stock: 1 };`, "1.ts:1:14: undo must be a function"},
		{"// A retry for the bank.\nconst retry = { times: 3 };", "1.ts:2:7: retry is not exported"},
		{`export const retries = 3;`, "1.ts:1:14: retries has no meaning"},
		{`export const Retry = { times: 3 };`, "1.ts:1:14: Retry has no meaning"},
		{`async function undo() {}`, "1.ts:1:16: undo is not exported"},
		{`globalThis.undo = () => {};`, "1.ts:1:12: undo is not exported"},
		{"import { GenericLogic } from '@fstnetwork/logic';\nclass A extends GenericLogic {\n  run() {}\n\n  async undo() {}\n}", "1.ts:5:9: undo is not exported"},
		{`export function udno() {}`, "1.ts:1:17: udno is never called"},
	} {
		code, want := test[0], test[1]
		files := fstest.MapFS{
			"1.ts":         {Data: []byte(code + "\nexport function run() {}\n")},
			"_policies.ts": {Data: []byte("export const patient = { times: 1001 };")},
		}
		_, err := host.Check(t.Context(), engine.Source{FS: files})
		got := fmt.Sprint(err)
		if (err == nil) != (want == "") || !strings.Contains(got, want) || strings.Contains(got, "\n") {
			t.Errorf("%s\ngives %s\nwant  %s", code, got, want)
		}
	}
}

package process_test

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/loc-host/loc-host/agents/mock"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/testkit/must"
)

const prelude = `import { DatabaseAgent, HttpAgent, ProcessAgent, ResultAgent, SessionStorageAgent, Probe } from "@fstnetwork/loc-logic-sdk";
const read = async (ctx) => JSON.parse(new TextDecoder().decode((await ctx.payload()).http.request.data));
const caught = (promise) => promise.then(() => "no error", String);
`

// A site is some processes over mocks. Logic can call Probe.see(text), and Probe.hold() to stay for a moment.
type site struct {
	*testing.T
	mocks     *mock.Mocks
	processes map[string]mock.Process

	mu            sync.Mutex
	seen          []string
	holding, most int
}

// newSite takes the logics of each process, by its name.
func newSite(t *testing.T, logics map[string][]string) *site {
	t.Parallel()
	s := &site{T: t, processes: map[string]mock.Process{}}
	probe := agent.Stateless("Probe", agent.Methods[agent.Task]{
		"see":  {Params: []agent.Param{{Name: "text"}}, Mode: agent.Sync, Func: s.see},
		"hold": {Effect: agent.ReadOnly, Func: s.hold},
	})
	s.mocks = must.Get(mock.New(t.Context(), mock.Options{
		Processes: s.processes, Agents: []agent.Agent{probe}, Session: map[string]any{"whose": "the test's"},
		Databases: map[string]mock.Database{"shop": {SQL: "CREATE TABLE orders (id)"}},
		HTTP:      map[string][]mock.Reply{"bank": {{}}},
	}))
	t.Cleanup(func() { must.Succeed(t, s.mocks.Close()) })
	host := engine.New(engine.Options{Agents: s.mocks.Agents()})
	for name, sources := range logics {
		files := fstest.MapFS{}
		for i, source := range sources {
			files[string(rune('1'+i))+"-"+name+".js"] = &fstest.MapFile{Data: []byte(prelude + source)}
		}
		s.processes[name] = must.Get(host.Compile(t.Context(), engine.Source{Name: name, FS: files, Timeout: time.Minute}))
	}
	return s
}

func (s *site) see(_ agent.Task, _ context.Context, call *agent.Call) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen = append(s.seen, call.String(0))
	return nil, nil
}

func (s *site) hold(agent.Task, context.Context, *agent.Call) (any, error) {
	s.mu.Lock()
	s.holding++
	s.most = max(s.most, s.holding)
	s.mu.Unlock()
	time.Sleep(50 * time.Millisecond)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holding--
	return nil, nil
}

func (s *site) run(input engine.Input) *engine.Task {
	return must.Get(s.processes["parent"].Run(s.Context(), input))
}

func (s *site) wantResult(want string) {
	s.Helper()
	if task := s.run(engine.Input{}); string(task.Result) != want {
		s.Errorf("got %s (%v)\nwant %s", task.Result, task.Error, want)
	}
}

func run(body string) []string { return []string{"export async function run(ctx) { " + body + " }"} }

func TestAChildGetsJSONAndGivesItsResult(t *testing.T) {
	s := newSite(t, map[string][]string{
		"parent": run(`ResultAgent.finalize([await ProcessAgent.call("echo", "é"), await ProcessAgent.call("echo"), [...await ProcessAgent.call("bytes")]]);`),
		"echo": run(`const { method, headers } = (await ctx.payload()).http.request;
			ResultAgent.finalize([method, headers["content-type"], await read(ctx), await SessionStorageAgent.get("whose")]);`),
		"bytes": run(`ResultAgent.finalize(new Uint8Array([0, 255]));`),
	})
	s.wantResult(`[["POST","application/json","é",null],["POST","application/json",null,null],[0,255]]`)
}

func TestAChildsErrorHasBothStacks(t *testing.T) {
	s := newSite(t, map[string][]string{
		"parent": run(`await ProcessAgent.call("child");`),
		"child":  run(`throw Object.assign(new TypeError("no good"), { status: 401 });`),
	})
	thrown := s.run(engine.Input{}).Error
	var cause engine.Error
	must.Succeed(t, json.Unmarshal(thrown.Fields["cause"], &cause))
	if thrown.Error() != "TypeError: no good" || thrown.Field("status") != "401" || thrown.Field("process") != "child" {
		t.Errorf("the error is %v, with %s", thrown, thrown.Fields)
	}
	if !strings.Contains(thrown.Stack, "1-parent.js:4") || !strings.Contains(cause.Stack, "1-child.js:4") {
		t.Errorf("the stacks are\n%s\n%s", thrown.Stack, cause.Stack)
	}
}

func TestCallsNestSixteenDeep(t *testing.T) {
	s := newSite(t, map[string][]string{"parent": run(`Probe.see("x"); await ProcessAgent.call("parent");`)})
	thrown := s.run(engine.Input{}).Error
	if len(s.seen) != 17 || thrown.Error() != `RangeError: cannot call "parent": calls are nested more than 16 deep` {
		t.Errorf("%d tasks ran, and the error is %v", len(s.seen), thrown)
	}
}

func TestAThousandNestedCallsTakeTurns(t *testing.T) {
	s := newSite(t, map[string][]string{
		"parent": run(`const all = await Promise.all(Array.from({ length: 1000 }, (_, n) => ProcessAgent.call("middle", n)));
			ResultAgent.finalize(all.every((result, n) => result === 2 * n));`),
		"middle": run(`const n = await read(ctx), [a, b] = await Promise.all([ProcessAgent.call("leaf", n), ProcessAgent.call("leaf", n)]); ResultAgent.finalize(a + b);`),
		"leaf":   run(`await Probe.hold(); ResultAgent.finalize(await read(ctx));`),
	})
	s.wantResult("true")
	if s.most < 2 || s.most > 129 {
		t.Errorf("%d ran at once", s.most)
	}
}

func TestNoCallWhileATransactionIsOpen(t *testing.T) {
	s := newSite(t, map[string][]string{
		"parent": run(`const db = await DatabaseAgent.acquire("shop"), refused = [];
			const call = async () => refused.push((await caught(ProcessAgent.call("child"))).includes("while a transaction is open"));
			await call();
			await db.beginTransaction(); await call(); await db.commitTransaction(); await call();
			await db.execute("BEGIN"); await call(); await db.release(); await call();
			ResultAgent.finalize(refused);`),
		"child": run(``),
	})
	s.wantResult(`[false,true,false,true,false]`)
}

const post = `await (await HttpAgent.acquire("bank")).fetch("/", { method: "POST" });`

func TestOnlyAChildsWritesKeepItsCallerFromAnotherTry(t *testing.T) {
	s := newSite(t, map[string][]string{
		"parent": {`export const retry = { times: 5, pause: 1 };
			export async function run(ctx) { Probe.see("try"); await ProcessAgent.call("child", ctx.task.attempt); }`},
		"child": run(`if (await read(ctx) === 3) ` + post + ` throw new Error("no");`),
	})
	logic := s.run(engine.Input{}).Logics[0]
	if len(s.seen) != 3 || len(logic.Writes) != 1 || logic.Writes[0].Outcome != agent.Done {
		t.Errorf("after %d tries the logic is %+v", len(s.seen), logic)
	}
}

func TestAChildsKeysLastOverItsCallersTries(t *testing.T) {
	s := newSite(t, map[string][]string{
		"parent": {`export const retry = { times: 1, pause: 1 };
			export async function run(ctx) {
				for (const n of ctx.task.attempt === 1 ? [1, 1, 2] : [2, 1, 1]) await ProcessAgent.call("child", n);
				throw new Error("again");
			}`},
		"child": run(`Probe.see(ctx.task.idempotencyKey);`),
	})
	s.run(engine.Input{})
	s.run(engine.Input{})
	keys := s.seen
	if !slices.Equal(keys[3:6], []string{keys[2], keys[0], keys[1]}) {
		t.Errorf("the second try has other keys: %v", keys[:6])
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(keys))); len(distinct) != 6 {
		t.Errorf("two executions of three calls have %d keys", len(distinct))
	}
}

func TestALogicThatWasUndoneGetsANewKey(t *testing.T) {
	s := newSite(t, map[string][]string{
		"parent": {`export const retry = { times: 1, pause: 1 }; export const run = () => ProcessAgent.call("middle");`},
		"middle": run(`await ProcessAgent.call("child");`),
		"child": {
			`export function run(ctx) { Probe.see(ctx.task.idempotencyKey); } export function undo() {}`,
			`export function run(ctx) { Probe.see(ctx.task.idempotencyKey); throw new Error("no"); }`,
		},
	})
	var stored engine.Task
	must.Succeed(t, json.Unmarshal(must.Get(json.Marshal(s.run(engine.Input{ExecutionID: "e"}))), &stored))
	s.run(engine.Input{ExecutionID: "e", Previous: &stored})
	// The logic that was undone has four keys, and the one that failed has one.
	if distinct := slices.Compact(slices.Sorted(slices.Values(s.seen))); len(s.seen) != 8 || len(distinct) != 5 || s.seen[1] != s.seen[7] {
		t.Errorf("the keys are %v", s.seen)
	}
}

func TestAChildEndsWithItsCallerAndIsUndoneFirst(t *testing.T) {
	s := newSite(t, map[string][]string{
		"parent": {`export function run() {} export function undo() { Probe.see("parent"); }`, run(`await ProcessAgent.call("child");`)[0]},
		"child": {
			`export function run() {} export async function undo() { await new Promise((wake) => setTimeout(wake, 600)); Probe.see("child"); }`,
			run(`Probe.see("waiting"); await new Promise((wake) => setTimeout(wake, 50_000));`)[0],
		},
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		defer cancel()
		for waiting := false; !waiting && ctx.Err() == nil; time.Sleep(time.Millisecond) {
			s.mu.Lock()
			waiting = len(s.seen) > 0
			s.mu.Unlock()
		}
	}()
	task := must.Get(s.processes["parent"].Run(ctx, engine.Input{}))
	if task.Status != engine.SystemError || !slices.Equal(s.seen, []string{"waiting", "child", "parent"}) || len(task.Notes) != 1 {
		t.Errorf("the task is %s after %v, with the notes %s", task.Status, s.seen, task.Notes)
	}
}

func TestEnqueueIsCaptured(t *testing.T) {
	s := newSite(t, map[string][]string{"parent": run(`const { enqueue } = ProcessAgent;
		const first = await enqueue("a", { n: 1 }, { key: "k", at: new Date("2030-01-31T09:00:00Z") });
		ResultAgent.finalize([first === await enqueue("a", 2, { key: "k" }), first === await enqueue("b", 3, { key: "k", delay: "1h" })]);`)})
	s.wantResult(`[true,false]`)
	work := s.mocks.Enqueued()
	if len(work) != 2 || string(work[0].Body) != `{"n":1}` || work[0].At.Year() != 2030 || time.Until(work[1].At).Round(time.Hour) != time.Hour {
		t.Errorf("the work is %+v", work)
	}
}

func TestEnqueueRefusesWrongOptions(t *testing.T) {
	s := newSite(t, map[string][]string{"parent": run(`await ProcessAgent.enqueue("a", 1, await read(ctx));`)})
	for options, want := range map[string]string{
		`{"delay": -1}`:              "options.delay must be milliseconds or a duration",
		`{"delay": "2 days"}`:        "options.delay must be milliseconds or a duration",
		`{"delay": 1e300}`:           "options.delay must be milliseconds or a duration",
		`{"at": "2030-01-31 09:00"}`: "options.at must be a Date",
		`{"at": "x", "delay": 1}`:    "options cannot have both delay and at",
		`{"key": ""}`:                "options.key must have from 1 to 1024 bytes",
		`{"key": 7}`:                 "options.key must be a string",
		`{"dealy": 1}`:               `did you mean "delay"?`,
	} {
		task := s.run(engine.Input{Body: []byte(options)})
		if task.Error == nil || !strings.Contains(task.Error.Message, want) || len(task.Logics[0].Writes) > 0 {
			t.Errorf("%s gave %v, with the writes %v", options, task.Error, task.Logics[0].Writes)
		}
	}
}

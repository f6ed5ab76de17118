package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/testkit/must"
)

// A shop is an agent whose send is a write. Its argument says how that ends. It is also the task's journal.
type shop struct {
	mu          sync.Mutex
	sent        []string
	checkpoints []*engine.Checkpoint
	savedBySend []int // how many checkpoints there were at each send
}

func (s *shop) agent() agent.Agent {
	send := func(_ agent.Task, _ context.Context, call *agent.Call) (any, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		what := call.String(0)
		s.sent = append(s.sent, what)
		s.savedBySend = append(s.savedBySend, len(s.checkpoints))
		switch what {
		case "refused":
			return nil, errors.New("refused")
		case "lost":
			return nil, &agent.Error{Err: errors.New("lost"), Fields: agent.Fields{{Key: "inDoubt", Value: true}}}
		}
		return true, nil
	}
	return agent.Stateless("ShopAgent", agent.Methods[agent.Task]{"send": {Func: send, Params: []agent.Param{{Name: "what"}}}})
}

func (s *shop) Save(checkpoint *engine.Checkpoint) func(context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.checkpoints = append(s.checkpoints, checkpoint)
	return func(context.Context) error { return nil }
}

// process compiles logics that have the shop, and short names for the session and the log.
func (s *shop) process(t *testing.T, timeout time.Duration, logics files) *engine.Process {
	t.Helper()
	withImports := files{}
	for name, text := range logics {
		withImports[name] = sdk + `import { ShopAgent } from "@fstnetwork/loc-logic-sdk";` +
			`const send = (what) => ShopAgent.send(what), session = SessionStorageAgent, log = (text) => LoggingAgent.info(text);` + text
	}
	source := withImports.source()
	source.Timeout = timeout
	return compile(t, source, s.agent())
}

func (s *shop) all() string { return strings.Join(s.sent, " ") }

func ranIn(task *engine.Task) string {
	var all []string
	for _, logic := range task.Logics {
		all = append(all, fmt.Sprint(logic.Ran))
	}
	return strings.Join(all, "")
}

func TestARetryRunsOneLogicAgainFromItsCheckpoint(t *testing.T) {
	s := &shop{}
	process := s.process(t, 0, files{
		"1.js": `export async function run() { await send("order"); await session.putJson("n", 1); ResultAgent.finalize("first"); }`,
		"2.js": `export const retry = { times: 5, pause: "1m", maxPause: "3m" };
			let calls = 0;
			export async function run(ctx) {
				log([ctx.task.attempt, ++calls, await session.get("n")].join());
				await session.putJson("n", 99);
				if (ctx.task.attempt < 4) { ResultAgent.finalize("spoiled"); await send("refused"); }
			}`,
	})
	var pauses []time.Duration
	task := runTask(t, process, engine.Input{Sleep: func(_ context.Context, pause time.Duration) error {
		pauses = append(pauses, pause.Round(time.Minute))
		return nil
	}})
	wantResult(t, task, `"first"`)
	wantEqual(t, "sent", s.all(), "order refused refused refused")
	wantEqual(t, "the log", logged(task), "1,1,1 2,1,1 3,1,1 4,1,1")
	wantEqual(t, "ran", ranIn(task), "[run][run]")
	wantEqual(t, "tries", len(task.Logics[1].Tries), 3)
	wantEqual(t, "a try's write", task.Logics[1].Tries[0].Writes[0], engine.Write{Agent: "shop", Operation: "send", Outcome: agent.Failed})
	if pauses[0] != time.Minute || pauses[1] < 2*time.Minute || pauses[2] > 3*time.Minute {
		t.Errorf("pauses: %v", pauses)
	}
}

func TestWhenALogicIsNotTriedAgain(t *testing.T) {
	for _, c := range []struct{ retry, run, sent, why string }{
		{`times: 2`, `await send("refused")`, "refused refused refused", ""},
		{`times: 2`, `await send("lost")`, "lost", "(send of the shop agent: unknown), and its retry does not say idempotent"},
		{`times: 2`, `await send("a"); throw new Error("x")`, "a", "agent: done)"},
		{`times: 1, idempotent: true`, `await send("lost")`, "lost lost", ""},
		{`times: 2, when: (e) => e.message !== "refused"`, `await send("refused")`, "refused", "retry.when refused"},
		{`times: 1, pause: "1h", when: async () => 0`, `await send("refused")`, "refused refused", ""},
		{`times: 2, when() { throw new Error("oops") }`, `await send("refused")`, "refused", "retry.when threw Error: oops"},
	} {
		s := &shop{}
		text := `export const retry = { pause: 0, ` + c.retry + ` }; export async function run() {` + c.run + `}
			export function handleError(ctx, error) { log(error.logicName) }`
		task := runTask(t, s.process(t, 0, files{"1.js": text}), engine.Input{})
		wantStatus(t, task, engine.CompleteWithError)
		wantEqual(t, c.retry, s.all(), c.sent)
		wantEqual(t, "the handler", logged(task), "1")
		wantContains(t, c.retry, task.Logics[0].NotRetried, c.why)
		wantEqual(t, "has a reason", task.Logics[0].NotRetried != "", c.why != "")
	}
}

func TestAWrongRetryNamesItsKey(t *testing.T) {
	for retry, want := range map[string]string{
		`3`: "retry must be an object", `{}`: "retry.times is missing", `{ times: -1 }`: "retry.times must be", `{ times: "3" }`: "retry.times must be",
		`{ times: 1, pause: "5" }`: "retry.pause must be", `{ times: 1, maxPause: NaN }`: "retry.maxPause must be",
		`{ times: 1, when: true }`: "retry.when must be", `{ times: 1, delay: 1 }`: "retry.delay is not a key", `{ idempotent: 1 }`: "retry.idempotent must be",
	} {
		task := files{"1.js": `export const retry = ` + retry + `; export function run() { console.log("ran") }`}.run(t)
		wantError(t, task, want)
		wantEqual(t, "the log", logged(task), "")
	}
}

func TestAPauseCountsTowardTheTimeLimit(t *testing.T) {
	s := &shop{}
	task := runTask(t, s.process(t, 300*time.Millisecond, files{
		"1.js": `export function run() {} export function undo(ctx, error) { log(error.name) }`,
		"2.js": `export const retry = { times: 1, pause: "1h" }; export const run = () => send("refused");`,
	}), engine.Input{})
	wantStatus(t, task, engine.Timeout)
	wantContains(t, "the error", task.Error.Message, "while waiting for the next try")
	wantEqual(t, "the try", task.Logics[1].Tries[0].Error.Message, "refused")
	wantEqual(t, "the undo", logged(task), "TimeoutError")
}

var undoing = files{
	"1.js": `export const run = () => send("reserve"); export const undo = async (ctx, error) => send("release:" + error.name + ":" + await session.get("at"));`,
	"2.js": `export const run = () => send("charge"); export async function undo(ctx) { await send("refund"); await globalThis.eval(LogicVariable.get("undo") ?? "") }`,
	"3.js": `export async function run() { await session.putString("at", "three"); await globalThis.eval(LogicVariable.get("run")) }
		export const undo = () => send("never"); export const handleError = () => send("handle");`,
}

func TestUndoIsCalledLastFirst(t *testing.T) {
	const forEver = `new Promise((done) => setTimeout(done, 1e6))`
	for _, c := range []struct {
		run, undo, sent string
		status          engine.Status
	}{
		{`null.x`, ``, "refund release:TypeError:three handle", engine.CompleteWithError},
		{`null.x`, `null.y`, "refund release:TypeError:three handle", engine.SystemError},
		{forEver, ``, "refund release:TimeoutError:three", engine.Timeout},
		{forEver, forEver, "refund release:TimeoutError:three", engine.SystemError},
		{`null.x`, forEver, "refund refund release:TypeError:three", engine.SystemError},
	} {
		t.Run(c.run+","+c.undo, func(t *testing.T) {
			t.Parallel()
			s := &shop{}
			process := s.process(t, time.Second, undoing)
			task := runTask(t, process, engine.Input{Variables: map[string]string{"run": c.run, "undo": c.undo}})
			wantStatus(t, task, c.status)
			wantEqual(t, "sent", s.all(), "reserve charge "+c.sent)
			wantEqual(t, "where it failed", task.SwitchedAt(), 2)
			wantEqual(t, "may run again", task.Repeatable(), c.undo == "")
			_, err := process.Resume(task, task.Checkpoint(), true)
			wantContains(t, "resuming", fmt.Sprint(err), "it was undone")
		})
	}
}

func TestFinishSkipsAllButTheAggregator(t *testing.T) {
	task := files{
		"1.js":          `export async function run(ctx) { ctx.finish(); await null; console.log("end of 1") }`,
		"2.js":          `throw new Error("loaded"); export function run() {}`,
		"aggregator.js": `export function run(ctx) { console.log(ctx.task.executedLogics.length) }`,
	}.run(t)
	wantStatus(t, task, engine.Complete)
	wantEqual(t, "the log", logged(task), "end of 1 1")
	wantEqual(t, "ran", ranIn(task), "[run][][run]")
}

func TestTheIdempotencyKeyChangesOnlyWithTheExecutionOrAnUndo(t *testing.T) {
	s := &shop{}
	const logKey = `export function run(ctx) { log(ctx.task.idempotencyKey);`
	process := s.process(t, 0, files{
		"1.js": logKey + `} export function undo() {}`,
		"2.js": logKey + `throw 1 } export const retry = { times: 1, pause: 0 };`,
	})
	first := runTask(t, process, engine.Input{ExecutionID: "a"})
	again := runTask(t, process, engine.Input{ExecutionID: "a", Previous: first})
	third := runTask(t, process, engine.Input{ExecutionID: "a", Previous: again})
	other := runTask(t, process, engine.Input{ExecutionID: "b"})
	var seen []string
	shape := ""
	for key := range strings.FieldsSeq(logged(first) + " " + logged(again) + " " + logged(third) + " " + logged(other)) {
		if !slices.Contains(seen, key) {
			seen = append(seen, key)
		}
		shape += fmt.Sprint(slices.Index(seen, key))
	}
	wantEqual(t, "the keys", shape, "011"+"211"+"311"+"455")
}

func TestAResumedTaskStartsAtTheFailedLogicOnTodaysCode(t *testing.T) {
	s := &shop{}
	const first = `export async function run() { await send("order"); await session.putByteArray("id", [7]); }`
	failed := runTask(t, s.process(t, 0, files{
		"1.js": first,
		"3.js": `export async function run(ctx) { log(ctx.task.idempotencyKey); await session.delete("id"); await send("lost") }`,
	}), engine.Input{})
	mended := s.process(t, 0, files{
		"1.js": first, "2.js": `export const run = () => send("new")`,
		"3.js": `export async function run(ctx) { log(ctx.task.idempotencyKey); ResultAgent.finalize((await session.get("id"))[0]) }`,
	})
	if _, err := mended.Resume(failed, failed.Checkpoint(), false); !errors.Is(err, engine.ErrNeedsForce) {
		t.Errorf("without force: %v", err)
	}
	task := runTask(t, mended, engine.Input{Checkpoint: must.Get(mended.Resume(failed, failed.Checkpoint(), true))})
	wantResult(t, task, "7")
	wantEqual(t, "sent", s.all(), "order lost")
	wantEqual(t, "the key", logged(task), logged(failed))
	wantEqual(t, "ran earlier", task.Logics[0].Earlier, true)

	_, err := s.process(t, 0, files{"1.js": first}).Resume(failed, failed.Checkpoint(), true)
	wantContains(t, "a logic that is gone", fmt.Sprint(err), "no logic 3 any more")
}

func TestATaskWaitsOutsideAndKeepsOneRecord(t *testing.T) {
	s := &shop{}
	process := s.process(t, 0, files{
		"1.js": `export async function run() { log("checked"); await session.putString("a", "b"); ResultAgent.httpStatusCode(201) }`,
		"2.js": `export const retry = { times: 1, pause: "1h" };
			export async function run(ctx) { if (ctx.task.attempt === 1) throw new Error("later"); ResultAgent.finalize(await session.get("a")) }`,
	})
	accepted := runTask(t, process, engine.Input{StopAfter: "1"})
	wantStatus(t, accepted, engine.Waiting)
	paused := runTask(t, process, engine.Input{Checkpoint: stored(accepted.Checkpoint()), LongPause: time.Second})
	wantStatus(t, paused, engine.Waiting)
	due := stored(paused.Checkpoint())
	wantEqual(t, "waits an hour", time.Until(due.NotBefore) > 59*time.Minute, true)
	due.NotBefore = time.Time{}
	task := runTask(t, process, engine.Input{Checkpoint: due, LongPause: time.Second})
	wantResult(t, task, `"b"`)
	wantEqual(t, "the id", task.TaskID, accepted.TaskID)
	wantEqual(t, "the status code", task.HTTPStatusCode, 201)
	wantEqual(t, "the log", logged(task), "checked")
	wantEqual(t, "the try", task.Logics[1].Tries[0].Error.Message, "later")
}

// stored gives a checkpoint as it comes back from storage.
func stored(checkpoint *engine.Checkpoint) *engine.Checkpoint {
	read := &engine.Checkpoint{Session: checkpoint.Session, Result: checkpoint.Result}
	if err := json.Unmarshal(must.Get(json.Marshal(checkpoint)), read); err != nil {
		panic(err)
	}
	return read
}

// A kill at any write leaves the checkpoint that was saved last before it.
func TestATaskGoesOnFromTheCheckpointOfEachWrite(t *testing.T) {
	logics := files{
		"1.js": `export const run = () => send("reserve"); export const undo = (ctx, error) => send("release");`,
		"2.js": `export const retry = { times: 1, pause: 0, idempotent: true, when: (error) => error.inDoubt };
			export const run = () => send("charge"); export const undo = () => send("refund");`,
		"3.js": `export const run = () => send("refused"); export const handleError = () => send("handle");`,
	}
	whole := &shop{}
	runTask(t, whole.process(t, 0, logics), engine.Input{Journal: whole})
	wantEqual(t, "sent", whole.all(), "reserve charge refused refund release handle")
	for write, want := range []string{"", "charge refused refund release handle", "refund release", "refund release", "release", ""} {
		s := &shop{}
		task := runTask(t, s.process(t, 0, logics), engine.Input{Checkpoint: stored(whole.checkpoints[whole.savedBySend[write]-1])})
		wantEqual(t, "after a kill at "+whole.sent[write], s.all(), want)
		wantEqual(t, "is a System Error", task.Status == engine.SystemError, write != 1)
		if write == 0 {
			wantEqual(t, "the error", task.Error.Message, "the host stopped while the task was running, at or after its send of the shop agent")
		}
	}
}

func TestATaskThatWritesNothingSavesNothing(t *testing.T) {
	s := &shop{}
	runTask(t, s.process(t, 0, files{"1.js": `export const run = () => session.putJson("a", 1)`, "2.js": `export function run() { throw 1 }`}), engine.Input{Journal: s})
	wantEqual(t, "checkpoints", len(s.checkpoints), 0)
}

func TestManyWritesAreCounted(t *testing.T) {
	s := &shop{}
	task := runTask(t, s.process(t, 0, files{"1.js": `export async function run() { for (let i = 0; i < 250; i++) await send("a") }`}), engine.Input{})
	writes := task.Logics[0].Writes
	wantEqual(t, "entries", len(writes), 101)
	wantEqual(t, "the last", writes[100], engine.Write{Agent: "shop", Operation: "send", Outcome: agent.Done, Times: 150})
}

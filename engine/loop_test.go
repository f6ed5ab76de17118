package engine_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/engine/agent"
)

// A probe is an agent that notes what happens to it.
type probe struct {
	mu    sync.Mutex
	notes []string
	meet  chan struct{}
}

const withProbe = `import { Probe } from "@fstnetwork/loc-logic-sdk";`

func (p *probe) note(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.notes = append(p.notes, text)
}

func (p *probe) String() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return strings.Join(p.notes, " ")
}

type probeClient struct {
	*probe
	name string
}

func (c probeClient) Release(context.Context) error {
	if c.note("release " + c.name); c.name == "dirty" {
		return errors.New("left dirty")
	}
	return nil
}

func (p *probe) agent() agent.Agent {
	p.meet = make(chan struct{})
	text := []agent.Param{{Name: "text"}}
	type call = *agent.Call
	var methods agent.Methods[probeClient]
	methods = agent.Methods[probeClient]{
		"note": {Params: []agent.Param{{Name: "text"}, {Name: "ms", Kind: agent.Int, Optional: true}}, Func: func(_ probeClient, _ context.Context, c call) (any, error) {
			time.Sleep(time.Duration(c.Int(1)) * time.Millisecond)
			p.note(c.String(0))
			return agent.Self, nil
		}},
		"noteAtOnce": {Params: text, Mode: agent.Instant, Func: func(_ probeClient, _ context.Context, c call) (any, error) {
			p.note(c.String(0))
			return nil, nil
		}},
		"meet": {Mode: agent.Concurrent, Func: func(probeClient, context.Context, call) (any, error) {
			select {
			case p.meet <- struct{}{}:
			case <-p.meet:
			}
			return "met", nil
		}},
		"hang": {Func: func(_ probeClient, ctx context.Context, _ call) (any, error) {
			<-ctx.Done()
			p.note("cancelled")
			return nil, ctx.Err()
		}},
		"stall": {Mode: agent.Concurrent, Func: func(_ probeClient, _ context.Context, c call) (any, error) {
			for !c.Stalled() {
				time.Sleep(time.Millisecond)
			}
			p.note("stalled")
			return nil, nil
		}},
		"fail": {Func: func(probeClient, context.Context, call) (any, error) {
			return nil, &agent.Error{Err: errors.New("no luck"), Connection: "shop", Code: "E1"}
		}},
		"panic":       {Func: func(probeClient, context.Context, call) (any, error) { panic("oops") }},
		"panicAtOnce": {Mode: agent.Sync, Func: func(probeClient, context.Context, call) (any, error) { panic("oops") }},
		"acquire": {Params: text, Func: func(_ probeClient, _ context.Context, c call) (any, error) {
			return methods.Bind(probeClient{p, c.String(0)}), nil
		}},
	}
	return agent.New("Probe", func(agent.Task) probeClient { return probeClient{probe: p} }, methods)
}

func TestWorkThatNobodyAwaited(t *testing.T) {
	tests := []struct{ name, run, notes, failure string }{
		{"calls keep their order", `Probe.note("a", 20); Probe.noteAtOnce("b"); Probe.note("c")`, "a b c next", ""},
		{"concurrent calls overlap", `await Probe.note((await Promise.all([Probe.meet(), Probe.meet()])).join())`, "met,met next", ""},
		{"an agent learns when all waits for it", `Probe.stall(); setTimeout(() => Probe.noteAtOnce("timer"), 20)`, "timer stalled next", ""},
		{"timers are waited for", `setTimeout(() => Probe.note("timer"), 5)`, "timer next", ""},
		{"a rejection that is handled later", `const p = Probe.fail(); await Probe.note("a"); await p.catch(() => {})`, "a next", ""},
		{"a thenable", `return { then(done) { setTimeout(() => done(Probe.note("then"))) } }`, "then next", ""},
		{"an unhandled rejection", `Probe.fail(); Promise.resolve().then(() => Probe.note("a"))`, "a handler", "no luck"},
		{"the first of several rejections", `Promise.reject(new Error("one")); Promise.reject(new Error("two"))`, "handler", "one"},
		{"a throw in a timer", `setTimeout(() => { throw new Error("late") }); await new Promise((r) => setTimeout(r, 1e6))`, "handler", "late"},
		{"a throw cancels timers and waits for calls", `setInterval(() => Probe.note("timer"), 1); Probe.note("call", 20).then(() => setTimeout(() => Probe.note("new"))); throw 1`, "call handler", "1"},
		{"a branch that outlives a throw starts no call", `await Promise.all([Probe.note("first", 20).then(() => Probe.note("commit")), Promise.reject(1)])`, "first handler", "1"},
		{"a promise that nothing can settle", `await new Promise(() => {})`, "handler", "nothing can settle"},
		{"the rejection behind such a promise", `await new Promise(async () => { throw new Error("inner") })`, "handler", "inner"},
		{"clients are released when the logic has finished", `(await Probe.acquire("a")).note("x", 5); Probe.acquire("b")`, "x release b release a next", ""},
		{"clients are released before the handler", `await Probe.acquire("dirty"); throw new Error("own")`, "release dirty handler", "own"},
		{"a failed release fails the logic", `await Probe.acquire("dirty")`, "release dirty handler", "left dirty"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var p probe
			task := files{
				"1.js": withProbe + station(test.run, `Probe.note("handler")`),
				"2.js": withProbe + station(`Probe.note("next")`, ""),
			}.run(t, p.agent())
			if test.failure == "" {
				wantStatus(t, task, engine.Complete)
			} else {
				wantError(t, task, test.failure)
			}
			wantEqual(t, "notes", p.String(), test.notes)
		})
	}
}

func TestTimeout(t *testing.T) {
	tests := []struct{ name, run, message, place, notes string }{
		{"an empty loop", "\nfor (;;) {}", "time limit of 200ms", "run (1.js:2:", ""},
		{"a loop that catches", "\nwhile (true) try { Math.random() } catch {} finally {}", "time limit", "run (1.js:2:", ""},
		{"endless promises", "\nwhile (true) await null;", "time limit", "run (1.js:2:", ""},
		{"a timer", "\nawait new Promise((r) => setTimeout(r, 1e6))", "while waiting for a timer", "1.js:2:26", ""},
		{"an interval that is never cleared", "\nsetInterval(() => {}, 1e6)", "while waiting for a timer", "run (1.js:2:1)", ""},
		{"an agent call", "const c = await Probe.acquire('a');\ntry { await c.hang() } catch { Probe.note('caught') }", "while waiting for Probe client.hang", "run (1.js:2:15)", "cancelled release a"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var p probe
			source := files{"1.js": withProbe + station(`ResultAgent.finalize("stale");`+test.run, ""), "2.js": station("", "")}.source()
			source.Timeout = 200 * time.Millisecond
			task := runTask(t, compile(t, source, p.agent()), engine.Input{})

			wantStatus(t, task, engine.Timeout)
			wantContains(t, "message", task.Error.Message, test.message)
			wantContains(t, "stack", task.Error.Stack, test.place)
			wantEqual(t, "route", route(task), "1:run 2:")
			wantEqual(t, "result", string(task.Result), "null")
			wantEqual(t, "notes", p.String(), test.notes)
		})
	}
}

func TestTimeoutInAHandlerKeepsTheOriginalError(t *testing.T) {
	source := files{"1.js": station(`throw new Error("first")`, "for (;;) {}")}.source()
	source.Timeout = 200 * time.Millisecond
	task := runTask(t, compile(t, source), engine.Input{})
	wantStatus(t, task, engine.Timeout)
	wantEqual(t, "error", task.Error.Message, "first")
	wantEqual(t, "handler's error", task.Logics[0].HandlerError.Name, "TimeoutError")
}

func TestTimeoutAfterAThrowKeepsTheError(t *testing.T) {
	source := files{"1.js": withProbe + station(`Probe.hang(); throw new Error("first")`, "")}.source()
	source.Timeout = 200 * time.Millisecond
	task := runTask(t, compile(t, source, new(probe).agent()), engine.Input{})
	wantStatus(t, task, engine.Timeout)
	wantEqual(t, "error", task.Error.Message, "first")
	wantContains(t, "later error", task.Logics[0].HandlerError.Message, "while waiting for Probe.hang")
}

func TestTimeoutDoesNotWaitForWhatCannotBeInterrupted(t *testing.T) {
	free := make(chan struct{})
	defer close(free)
	source := logic(`console.log("blocks")`).source()
	source.Timeout = 200 * time.Millisecond
	task := runTask(t, compile(t, source), engine.Input{OnLog: func(engine.LogEntry) { <-free }})
	wantStatus(t, task, engine.Timeout)
	if sandboxes == nil { // with them it is the host that is blocked, and not the task
		wantEqual(t, "stuck", task.Stuck(), true)
		wantContains(t, "message", task.Error.Message, "cannot be interrupted")
		wantContains(t, "the line of its last call", task.Error.Stack, "at body (1.js:1:")
	}
}

func TestCancellingStopsTheTask(t *testing.T) {
	var p probe
	process := compile(t, files{"1.js": withProbe + station(`await Probe.acquire("a"); console.log("go"); for (;;) {}`, "")}.source(), p.agent())
	ctx, cancel := context.WithCancelCause(t.Context())
	task, err := process.Run(ctx, engine.Input{OnLog: func(engine.LogEntry) { cancel(errors.New("shutting down")) }})
	if err != nil {
		t.Fatal(err)
	}
	wantStatus(t, task, engine.SystemError)
	wantEqual(t, "message", task.Error.Message, "shutting down")
	wantEqual(t, "notes", p.String(), "release a")

	if _, err := process.Run(ctx, engine.Input{}); !errors.Is(err, context.Canceled) {
		t.Errorf("running with an ended context gave %v", err)
	}
}

func TestAPanicIsASystemErrorOfItsTask(t *testing.T) {
	for _, method := range []string{"panic", "panicAtOnce"} {
		var p probe
		task := files{"1.js": withProbe + station("await Probe.acquire('a');\ntry { await Probe."+method+"() } catch {}", "")}.run(t, p.agent())
		wantStatus(t, task, engine.SystemError)
		wantEqual(t, "stack", task.Error.Stack, "SystemError: Go code panicked: oops\n    at run (1.js:2:19)")
		wantContains(t, "Go stack", task.Error.Field("goStack"), "loop_test.go")
		wantEqual(t, "notes", p.String(), "release a")
	}
}

func TestTasksAreIsolated(t *testing.T) {
	process := compile(t, files{"1.js": "let count = 0;" + station(`
		const { data } = (await ctx.payload()).http.request;
		const before = [count++, globalThis.mark, [].mark, TextDecoder.mark, SessionStorageAgent.mark, await SessionStorageAgent.get("mark")];
		globalThis.mark = Array.prototype.mark = TextDecoder.mark = SessionStorageAgent.mark = 1;
		await SessionStorageAgent.putJson("mark", 1);
		await new Promise(setImmediate);
		ResultAgent.finalize([...before, data[0]++, new Error().stack]);`, "")}.source())

	var group sync.WaitGroup
	for i := range byte(16) {
		group.Go(func() {
			body := []byte{i}
			for range 10 {
				task, err := process.Run(t.Context(), engine.Input{Body: body})
				if want := fmt.Sprintf(`[0,null,null,null,null,null,%d,"Error\n    at run (1.js:7:47)"]`, i); err != nil || string(task.Result) != want {
					t.Errorf("got %s and %v, want %s", task.Result, err, want)
				}
			}
		})
	}
	group.Wait()
}

func TestFailedTasksLeaveNoGoroutine(t *testing.T) {
	var p probe
	source := files{"1.js": withProbe + station(`setTimeout(() => {}, 1e6); Probe.note("a"); Probe[LogicVariable.get("how")](); Probe.note("b"); throw 1`, "")}.source()
	source.Timeout = 10 * time.Millisecond
	process := compile(t, source, p.agent())

	before := runtime.NumGoroutine()
	for range 10 {
		for _, how := range []string{"hang", "fail", "panic"} {
			runTask(t, process, engine.Input{Variables: map[string]string{"how": how}})
		}
	}
	for tries := 0; runtime.NumGoroutine() > before; tries++ { // the last may still be returning
		if time.Sleep(10 * time.Millisecond); tries > 1000 {
			t.Fatalf("%d goroutines became %d", before, runtime.NumGoroutine())
		}
	}
}

func TestPayloadLimit(t *testing.T) {
	process, err := engine.New(engine.Options{MaxPayload: 3}).Compile(t.Context(), files{"1.js": "export function run() {}"}.source())
	if err != nil {
		t.Fatal(err)
	}
	wantStatus(t, runTask(t, process, engine.Input{Body: []byte("abc")}), engine.Complete)
	if _, err := process.Run(t.Context(), engine.Input{Body: []byte("abcd")}); !errors.Is(err, engine.ErrPayloadTooLarge) {
		t.Errorf("a body past the limit gave %v", err)
	}
}

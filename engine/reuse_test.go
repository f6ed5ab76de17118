package engine_test

import (
	"sync"
	"testing"
	"time"

	"github.com/loc-host/loc-host/engine"
)

func TestReuseKeepsModulesAndNothingOfATask(t *testing.T) {
	var p probe
	source := files{"1.js": withProbe + "let count = 0; const { get } = SessionStorageAgent;" + station(`
		console.log(++count, await get("k"), LogicVariable.get("then"));
		await SessionStorageAgent.putJson("k", 1);
		await Probe.acquire("c" + count);
		eval(LogicVariable.get("then"))`, "")}.source()
	source.Reuse, source.Timeout = true, 500*time.Millisecond
	process := compile(t, source, p.agent())

	for _, step := range []struct {
		then, count string
		status      engine.Status
	}{
		{"0", "1", engine.Complete},
		{"throw 1", "2", engine.CompleteWithError},
		{"for (;;);", "3", engine.Timeout},
		{"0", "1", engine.Complete},
		{"(function f() { f() })()", "2", engine.CompleteWithError},
		{"0", "1", engine.Complete},
	} {
		task := runTask(t, process, engine.Input{Variables: map[string]string{"then": step.then}})
		wantStatus(t, task, step.status)
		wantEqual(t, "logs", logged(task), step.count+" null "+step.then)
	}
	wantEqual(t, "notes", p.String(), "release c1 release c2 release c3 release c1 release c2 release c1")
}

func TestReuseLoadsAgainAModuleThatThrew(t *testing.T) {
	source := files{"1.js": station("", "") + `if (LogicVariable.get("fail")) throw 1`}.source()
	source.Reuse = true
	process := compile(t, source)
	wantError(t, runTask(t, process, engine.Input{Variables: map[string]string{"fail": "yes"}}), "1")
	wantStatus(t, runTask(t, process, engine.Input{}), engine.Complete)
}

func TestReusedRuntimesServeOneTaskAtATime(t *testing.T) {
	source := files{"1.ts": `import { GenericLogic, Logic, ResultAgent } from "@fstnetwork/logic";
		let current;
		@Logic() export default class extends GenericLogic {
			runs = 0;
			async run() {
				current = this.context.task.taskKey.taskId;
				await new Promise(setImmediate);
				ResultAgent.finalize(current + ++this.runs);
			}
		}`}.source()
	source.Reuse = true
	process := compile(t, source)

	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 50 {
				if task, err := process.Run(t.Context(), engine.Input{}); err != nil || string(task.Result) != `"`+task.TaskID+`1"` {
					t.Errorf("got %+v, %v", task, err)
				}
			}
		})
	}
	group.Wait()
}

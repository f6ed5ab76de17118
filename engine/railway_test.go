package engine_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

// station gives a logic with these bodies for run and handleError.
func station(run, handleError string) string {
	return sdk + "export async function run(ctx) {" + run + "}\nexport async function handleError(ctx, error) {" + handleError + "}"
}

// route shows which functions ran, such as "1:run 2:run,handleError".
func route(task *engine.Task) string {
	var stops []string
	for _, logic := range task.Logics {
		stops = append(stops, strings.NewReplacer("[", ":", "]", "", " ", ",").Replace(fmt.Sprintf("%s%v", logic.Name, logic.Ran)))
	}
	return strings.Join(stops, " ")
}

func TestRailway(t *testing.T) {
	const boom, tell = `throw new Error("boom")`, `console.log(error.message)`
	tests := []struct {
		name                string
		files               files
		status              engine.Status
		route, logs, result string
	}{{
		name:   "no throw",
		files:  files{"1.js": station("", tell), "2.js": station(`ResultAgent.finalize(1).finalize(2)`, tell)},
		status: engine.Complete, route: "1:run 2:run", result: "2",
	}, {
		name:   "a throw switches to every remaining handler",
		files:  files{"1.js": station("", tell), "2.js": station(boom, tell), "3.js": "export function run() {}", "4.js": station("", tell)},
		status: engine.CompleteWithError, route: "1:run 2:run,handleError 3: 4:handleError", logs: "boom boom", result: "null",
	}, {
		name:   "a result from before the switch is discarded",
		files:  files{"1.js": station(`ResultAgent.finalize("ok")`, ""), "2.js": station(`setTimeout(() => {}); Promise.resolve().then().then(() => ResultAgent.finalize("late"));`+boom, "")},
		status: engine.CompleteWithError, route: "1:run 2:run,handleError", result: "null",
	}, {
		name:   "a handler's result is kept",
		files:  files{"1.js": station(boom, `ResultAgent.finalize(error.logicName)`)},
		status: engine.CompleteWithError, route: "1:run,handleError", result: `"1"`,
	}, {
		name:   "a throw while loading starts at the next handler",
		files:  files{"1.js": station("", tell), "2.js": station("", tell) + boom, "3.js": station("", tell)},
		status: engine.CompleteWithError, route: "1:run 2: 3:handleError", logs: "boom", result: "null",
	}, {
		name:   "a file that failed to load leaves no handler behind",
		files:  files{"1.js": `globalThis.run = globalThis.handleError = () => console.log("stale");` + boom, "2.js": empty},
		status: engine.CompleteWithError, route: "1: 2:", result: "null",
	}, {
		name:   "a module loads only when its turn comes",
		files:  files{"1.js": station(`console.log("run")`, ""), "2.js": station("", "") + `console.log("load")`},
		status: engine.Complete, route: "1:run 2:run", logs: "run load", result: "null",
	}, {
		name:   "later handlers get the original after a handler throws",
		files:  files{"1.js": station(boom, `throw new Error("worse")`), "2.js": station("", tell)},
		status: engine.SystemError, route: "1:run,handleError 2:handleError", logs: "boom", result: "null",
	}, {
		name:   "a module that throws while loading after the switch",
		files:  files{"1.js": station(boom, ""), "2.js": station("", tell) + `throw 1`, "3.js": station("", tell)},
		status: engine.SystemError, route: "1:run,handleError 2: 3:handleError", logs: "boom", result: "null",
	}, {
		name: "each handler has its own copy, at any depth",
		files: files{
			"1.js": station(`throw globalThis.kept = Object.assign(new Error("boom", { cause: new Error("why") }), { data: { list: [1], bytes: new Uint8Array(1), map: new Map([[1, []]]) } })`,
				`error.message = error.cause.message = kept.message = "changed"; error.data.list.push(2); error.data.bytes[0]++; error.data.map.get(1).push(2); kept.data.list.push(3)`),
			"2.js": station("", `console.log(error.message, error.cause.message, error.data)`),
		},
		status: engine.CompleteWithError, route: "1:run,handleError 2:handleError", logs: `boom why {"list":[1],"bytes":{"0":0},"map":{"Map":[[1,[]]]}}`, result: "null",
	}}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			task := test.files.run(t)
			wantStatus(t, task, test.status)
			wantEqual(t, "route", route(task), test.route)
			wantEqual(t, "logs", logged(task), test.logs)
			wantEqual(t, "result", string(task.Result), test.result)
		})
	}
}

func TestRailwayProperties(t *testing.T) {
	const length = 5
	all := files{}
	for i := range length {
		act := `const how = LogicVariable.get("%s%d"); if (how === "late") await new Promise(setImmediate); if (how) throw new Error("%[1]s%[2]d");`
		all[fmt.Sprint(i, ".js")] = station(fmt.Sprintf(act, "run", i), "console.log(error.message);"+fmt.Sprintf(act, "handler", i))
	}
	process := compile(t, all.source())

	testenv.Check(t, func(r *rapid.T) {
		variables, status := map[string]string{}, engine.Complete
		var stops, logs []string
		first := ""
		for i := range length {
			run, handler := fmt.Sprint("run", i), fmt.Sprint("handler", i)
			for _, name := range []string{run, handler} {
				variables[name] = rapid.SampledFrom([]string{"", "", "", "now", "late"}).Draw(r, name)
			}
			var ran []string
			if first == "" {
				if ran = append(ran, "run"); variables[run] != "" {
					first, status = run, engine.CompleteWithError
				}
			}
			if first != "" {
				if ran, logs = append(ran, "handleError"), append(logs, first); variables[handler] != "" {
					status = engine.SystemError
				}
			}
			stops = append(stops, fmt.Sprint(i, ":", strings.Join(ran, ",")))
		}
		task := runTask(t, process, engine.Input{Variables: variables})
		if task.Status != status || route(task) != strings.Join(stops, " ") || logged(task) != strings.Join(logs, " ") {
			r.Fatalf("got %s, %s, %s; want %s, %s, %s", task.Status, route(task), logged(task), status, stops, logs)
		}
	})
}

func TestStatusAndHeadersAreDiscardedAtTheSwitch(t *testing.T) {
	set := `ResultAgent.httpStatusCode(201).httpHeader("x-a", "1").httpHeader("X-A", "2");`
	task := files{"1.js": station(set, "")}.run(t)
	wantEqual(t, "answer", fmt.Sprint(task.HTTPStatusCode, task.HTTPHeader), "201 map[X-A:[2]]")

	task = files{"1.js": station(set+"throw 1", "")}.run(t)
	wantEqual(t, "answer", fmt.Sprint(task.HTTPStatusCode, task.HTTPHeader), "0 map[]")
}

func TestRecordSurvivesJSON(t *testing.T) {
	task := files{"1.js": station(`console.warn("<a>"); throw Object.assign(new Error("<b>"), { code: 7, Name: "n" })`, `throw "again"`)}.run(t)
	first, err := json.Marshal(task)
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range []string{`"httpStatusCode":null`, `"code":7`, `"ran":["run","handleError"]`, `"level":"warn"`, `"handlerError":{"name":"CustomError"`} {
		wantContains(t, "record", string(first), part)
	}
	var read engine.Task
	if err := json.Unmarshal(first, &read); err != nil {
		t.Fatal(err)
	}
	second, _ := json.Marshal(read)
	wantEqual(t, "record", string(second), string(first))
}

func TestLogKeepsBothEnds(t *testing.T) {
	count := 0
	process := compile(t, logic(`for (let i = 0; i < 5000; i++) LoggingAgent.info(i + " ".repeat(1000)); console.log("é".repeat(1e6))`).source())
	task := runTask(t, process, engine.Input{OnLog: func(engine.LogEntry) { count++ }})

	wantEqual(t, "messages passed on", count, 5001)
	wantEqual(t, "first", strings.TrimSpace(task.Logs[0].Message), "0")
	wantEqual(t, "last but one", strings.TrimSpace(task.Logs[len(task.Logs)-2].Message), "4999")
	wantContains(t, "last", task.Logs[len(task.Logs)-1].Message, "é… (1737856 more bytes)")
	wantContains(t, "gap", logged(task), fmt.Sprint(5001-len(task.Logs)+1, " messages are left out"))
	if size := len(logged(task)); size > 1<<20 {
		t.Errorf("the record has %d bytes of log", size)
	}
}

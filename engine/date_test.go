package engine_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

// A process has one time zone, so this runs the comparison with Node.js again in others. They have
// changes at midnight, of half an hour, of two hours and of a whole day.
func TestLocalTimesInOtherZones(t *testing.T) {
	testenv.Slow(t)
	testenv.NoRaceToFind(t)
	zones := []string{
		"America/New_York", "Europe/Berlin", "Europe/London", "Europe/Dublin", "America/Sao_Paulo", "America/Havana",
		"America/St_Johns", "Asia/Kolkata", "Australia/Lord_Howe", "Pacific/Auckland", "Pacific/Apia", "Antarctica/Troll",
	}
	for _, zone := range zones {
		t.Run(zone, func(t *testing.T) {
			t.Parallel()
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^TestPrintsTheSameAsNode$/^local-times$")
			child.Env = append(os.Environ(), "TZ="+zone)
			output, err := child.CombinedOutput()
			if err != nil {
				t.Fatalf("%v\n%.4000s", err, output)
			}
			if strings.Contains(string(output), "--- SKIP") {
				t.Skipf("%s", output)
			}
			wantContains(t, "output", string(output), "--- PASS: TestPrintsTheSameAsNode/local-times")
		})
	}
}

// Logic gets Dates from agents and from ctx, and can use them without naming the class.
func TestDatesThatGoMakesAreCorrectedToo(t *testing.T) {
	task := logic(`
		const started = ctx.task.startTimestamp;
		return [new started.constructor("2024-02-29 10:00:00-05"), /\(.{6,}\)$/.test(started)];`).run(t)
	wantResult(t, task, `["2024-02-29T15:00:00.000Z",true]`)
}

func TestBuiltInsAreCorrectedHoweverTheyAreNamed(t *testing.T) {
	for body, want := range map[string]string{
		`const D = Date; return new D("0000-00-00").toJSON()`:       `null`,
		`return globalThis["Date"].parse("1970-01-01 00:00-01")`:    `3600000`,
		`return Date.parse("1970-01-01 00:00-01")`:                  `3600000`,
		`const { log10 } = Math; return log10(1e15)`:                `15`,
		`return Math["log10"](1e15)`:                                `15`,
		`return ["0x-1"].map(Number).map(String)`:                   `["NaN"]`,
		`return String(Number.call(null, "0x-1"))`:                  `"NaN"`,
		`return ["a", "b"]["sort"](() => -0)`:                       `["a","b"]`,
		`return Promise["any"]([]).catch(({ message }) => message)`: `"All promises were rejected"`,
	} {
		t.Run(body, func(t *testing.T) { wantResult(t, logic(body).run(t), want) })
	}
}

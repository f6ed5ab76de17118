package engine_test

import (
	"errors"
	"testing"
	"time"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/testkit/must"
)

// These tests go on from a checkpoint that lacks something, or on code that has changed.

func TestAKilledTaskKeepsTheWritesOfALogicThatIsGone(t *testing.T) {
	const (
		reserve = `export const run = () => send("reserve"); export const undo = () => send("release");`
		charge  = `export const run = () => send("charge");`
	)
	whole := &shop{}
	runTask(t, whole.process(t, 0, files{"1.js": reserve, "2.js": charge}), engine.Input{Journal: whole})
	atCharge := whole.checkpoints[whole.savedBySend[1]-1]

	s := &shop{}
	task := runTask(t, s.process(t, 0, files{"1.js": reserve, "2-renamed.js": charge}), engine.Input{Checkpoint: stored(atCharge)})
	wantEqual(t, "sent", s.all(), "release")
	wantEqual(t, "ran", ranIn(task), "[run undo][][run]")
	wantEqual(t, "in doubt", task.InDoubt, true)
	wantEqual(t, "may run again", task.Repeatable(), false)

	task = runTask(t, s.process(t, 0, files{"1-renamed.js": reserve, "2.js": charge}), engine.Input{Checkpoint: stored(atCharge)})
	wantEqual(t, "ran", ranIn(task), "[][run][run]")
	wantEqual(t, "where it failed", task.SwitchedAt(), 1)
	wantContains(t, "the undo", task.Logics[2].UndoError.Message, "was not called")
}

func TestResumingNeedsForceIfALogicThatWroteHasMovedBehindTheFailedOne(t *testing.T) {
	s := &shop{}
	source := files{
		"a.js": `import { ShopAgent } from "@fstnetwork/loc-logic-sdk"; export const run = () => ShopAgent.send("charge");`,
		"b.js": `export function run() { throw new Error("no") }`,
	}.source()
	failed := runTask(t, compile(t, source, s.agent()), engine.Input{})

	source.Logics = []engine.Logic{{File: "b.js"}, {File: "a.js"}}
	reordered := compile(t, source, s.agent())
	if _, err := reordered.Resume(failed, failed.Checkpoint(), false); !errors.Is(err, engine.ErrNeedsForce) {
		t.Errorf("without force: %v", err)
	}
	must.Get(reordered.Resume(failed, failed.Checkpoint(), true))
}

func TestAnUndoCannotTakeALostSessionForAnEmptyOne(t *testing.T) {
	logics := files{
		"1.js": `export function run() {} export const undo = () => send("release");`,
		"2.js": `export const run = () => session.putString("id", "7"); export const undo = async () => send("refund:" + await session.get("id"));`,
		"3.js": `export const run = () => send("ship");`,
	}
	whole := &shop{}
	runTask(t, whole.process(t, 0, logics), engine.Input{Journal: whole})
	from := stored(whole.checkpoints[0])
	from.Session = nil
	from.SessionLost = true

	s := &shop{}
	task := runTask(t, s.process(t, 0, logics), engine.Input{Checkpoint: from})
	wantEqual(t, "sent", s.all(), "release")
	wantContains(t, "the undo", task.Logics[1].UndoError.Message, `cannot get "id"`)
}

func TestUndosKeepTheirSessionWhenALogicIsGone(t *testing.T) {
	const (
		undo   = `export const undo = async () => send("release:" + await session.get("id"));`
		hangs  = `export function run() {} export const undo = () => new Promise((done) => setTimeout(done, 1e6));`
		charge = `export const run = () => send("charge");`
	)
	for want, run := range map[string]string{
		"release:null": `export function run() {}`,
		"release:7":    `export const run = () => session.putString("id", "7");`,
	} {
		whole := &shop{}
		runTask(t, whole.process(t, 0, files{"1.js": run + undo, "2.js": hangs, "3.js": charge}), engine.Input{Journal: whole})

		s := &shop{}
		renamed := s.process(t, 300*time.Millisecond, files{"1.js": run + undo, "2.js": hangs, "3-renamed.js": charge})
		task := runTask(t, renamed, engine.Input{Checkpoint: stored(whole.checkpoints[0])})
		wantEqual(t, "sent", s.all(), want)
		wantEqual(t, "the session is left to no resume", task.Checkpoint().SessionLost, true)
	}
}

func TestAFinishedTaskIsNotPostponedWhenItsAggregatorIsTriedAgain(t *testing.T) {
	s := &shop{}
	task := runTask(t, s.process(t, 0, files{
		"1.js":          `export function run(ctx) { ctx.finish() }`,
		"aggregator.js": `export const retry = { times: 1, pause: 0 }; export function run(ctx) { if (ctx.task.attempt === 1) throw 1 }`,
	}), engine.Input{StopAfter: "1"})
	wantStatus(t, task, engine.Complete)
}

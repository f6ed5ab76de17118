//go:build linux

package main

import (
	"strings"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

func TestHungAsyncTasksHoldUpNothingElse(t *testing.T) {
	testenv.Slow(t)
	s := newSite(t, map[string]string{
		"loc.yaml": `
routes:
  - { method: POST, path: /hung, processes: [hung], mode: async }
  - { method: POST, path: /quick, processes: [quick], mode: async }
schedules: [{ every: 200ms, processes: [tick] }]`,
		"hung/1.js":  answering(`console.log("holding"); await sleep(1e6);`),
		"quick/1.js": answering(``),
		"tick/1.js":  answering(`console.log("turn"); await sleep(500);`),
	})
	s.serve("")
	for range 300 {
		s.want(s.call("POST /hung", ""), 202, "")
	}
	s.awaitLog("] holding", 250)
	s.want(s.outcome(s.call("POST /quick", "")), 200, "Complete")
	s.awaitLog("] turn", strings.Count(s.logged(), "] turn")+2)
	s.want(s.call("GET "+s.console+"/metrics", ""), 200, "loc_host_skipped_turns_total{")
	if running := strings.Count(s.logged(), "] holding"); running != 250 {
		t.Errorf("%d hung tasks run, want half of the room", running)
	}
	if warnings := strings.Count(s.logged(), "skipped a turn"); warnings != 1 {
		t.Errorf("%d warnings of skipped turns, want 1", warnings)
	}
}

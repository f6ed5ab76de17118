//go:build linux

package main

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/testkit/must"
)

// TestTheQueueOfTheFirstReleaseOpensWhole kills that release while it has tasks that run, that wait for room and
// that wait for a retry.
func TestTheQueueOfTheFirstReleaseOpensWhole(t *testing.T) {
	released := os.Getenv("LOC_HOST_TEST_RELEASED")
	if released == "" {
		t.Skip("LOC_HOST_TEST_RELEASED does not name the first release's program")
	}
	const requests = 520 // it runs 500 at once
	onBothStates(t, map[string]string{
		"loc.yaml": `
processes: { slow: { timeout: 1h, retries: 2 }, flaky: { retries: 9 } }
routes:
  - { method: POST, path: /slow, processes: [slow], mode: async }
  - { method: POST, path: /flaky, processes: [flaky], mode: async }
schedules: [{ every: 500ms, processes: [tick] }]`,
		"slow/1.js":  answering(`console.log("holding"); await sleep(1e5);`),
		"flaky/1.js": answering(`throw new Error("not yet");`),
		"tick/1.js":  answering(`console.log("turn");`),
	}, func(t *testing.T, s *site, state string) {
		folder := t.TempDir()
		must.Succeed(t, os.Symlink(released, filepath.Join(folder, "loc-host")))
		s.serve("PATH="+folder+";", "--state", state)
		s.awaitLog("] turn", 1)
		flaky := s.want(s.call("POST /flaky", ""), 202, "")
		s.awaitLog("not yet", 1)
		var accepted []answer
		for range requests {
			accepted = append(accepted, s.want(s.call("POST /slow", ""), 202, ""))
		}
		s.awaitLog("] holding", 500)
		s.signalAll(syscall.SIGKILL)
		<-s.ended

		if strings.HasPrefix(state, "postgres") {
			// There, a node without a lease counts as dead only after its tasks' time limit, and a new leader looks at once.
			db := must.Get(sql.Open("pgx", state))
			defer db.Close()
			must.Get(db.Exec(`UPDATE river_job SET attempted_at = attempted_at - interval '2 hours'; DELETE FROM river_leader`))
		}
		s.write("slow/1.js", answering(`console.log("ran");`))
		s.write("flaky/1.js", answering(``))
		s.serve("", "--state", state)
		s.want(s.outcome(flaky), 200, "Complete")
		s.awaitLog("] turn", 2)
		for _, one := range accepted {
			s.outcome(one)
		}
		var cutShort, complete int
		tasks := s.history("--process", "slow", "--state", state)
		for _, task := range tasks {
			if task.Status == engine.Complete {
				complete++
			} else if strings.Contains(task.Error.Message, "may have done some or all of its work") {
				cutShort++
			}
		}
		if ran := strings.Count(s.logged(), "] ran"); len(tasks) != requests || cutShort != 500 || complete != 20 || ran != 20 {
			t.Errorf("%d records, of which %d are cut short and %d complete, and %d tasks ran", len(tasks), cutShort, complete, ran)
		}
	})
}

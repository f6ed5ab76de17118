package queue_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/execution"
	"github.com/loc-host/loc-host/host/internal/history"
	"github.com/loc-host/loc-host/host/internal/queue"
	"github.com/loc-host/loc-host/host/internal/state"
	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

const victimVariable = "QUEUE_TEST_VICTIM"

// victim is a host under load, which prints what it does until it is killed. Only its "quick" tasks
// end: a "saved" one hangs once its record is saved, and the others while they run.
func victim(dir string) {
	ctx := context.Background()
	db := must.Get(state.Open(ctx, dir))
	writer := history.NewWriter(db, history.Options{})
	q := must.Get(queue.Start(ctx, queue.Options{
		State: db, Process: retries(0),
		Run: func(ctx context.Context, e *execution.Execution, process, id string) execution.Record {
			fmt.Println("ran", e.ID, process)
			if process == "hung" || process == "retried" {
				select {}
			}
			return complete(ctx, e, process, id)
		},
		Save: func(ctx context.Context, r execution.Record) error {
			must.Do(writer.Save(ctx, r))
			fmt.Println("saved", r.Execution.ID, r.Process)
			if r.Process == "saved" {
				select {}
			}
			return nil
		},
	}))
	for range 8 {
		go func() {
			for {
				e := request(nil, "quick", "saved", "hung", "retried")
				must.Do(q.Enqueue(ctx, e))
				fmt.Println("accepted", e.ID)
			}
		}()
	}
	select {}
}

// killVictim gives the lines that a victim printed, having let it accept more than it has room to start.
func killVictim(t *testing.T, dir string) (did map[string]bool, accepted []string) {
	child := exec.CommandContext(t.Context(), os.Args[0])
	child.Env, child.Stderr = append(os.Environ(), victimVariable+"="+dir), os.Stderr
	lines := bufio.NewScanner(must.Get(child.StdoutPipe()))
	must.Do(child.Start())
	did = map[string]bool{}
	for saves := 0; lines.Scan(); {
		did[lines.Text()] = true
		if id, ok := strings.CutPrefix(lines.Text(), "accepted "); ok {
			accepted = append(accepted, id)
		} else if strings.HasSuffix(lines.Text(), " saved") && strings.HasPrefix(lines.Text(), "saved ") {
			saves++
		}
		if len(accepted) >= 200 && saves > 0 {
			_ = child.Process.Kill()
		}
	}
	if err := child.Wait(); len(accepted) < 200 {
		t.Fatalf("the victim ended by itself: %v", err)
	}
	return did, accepted
}

func TestKilledUnderLoad(t *testing.T) {
	testenv.Slow(t)
	dir := t.TempDir()
	did, accepted := killVictim(t, dir)

	h := newHost(t, dir)
	h.Warn = func(err error) { t.Log(err) } // River warns when its queries are slow, as under the race detector
	var reran sync.Map
	h.Process = func(name string) queue.Process { return queue.Process{Retries: map[string]int{"retried": 1}[name]} }
	h.Run = func(ctx context.Context, e *execution.Execution, process, id string) execution.Record {
		reran.Store(e.ID+" "+process, nil)
		return complete(ctx, e, process, id)
	}
	q := h.start()
	for left := h.count("queue_tasks"); left > 0; {
		before := left
		must.Eventually(t, "progress", func() bool { left = h.count("queue_tasks"); return left < before })
	}

	done, failed, redone := []engine.Status{engine.Complete}, []engine.Status{engine.SystemError}, []engine.Status{engine.SystemError, engine.Complete}
	unstarted := 0
	for _, id := range accepted {
		outcome := h.outcome(q, id)
		for _, process := range []string{"quick", "saved", "hung", "retried"} {
			task, got := id+" "+process, outcome[process]
			ran := did["ran "+task]
			_, again := reran.Load(task)
			// The kill may fall between a step and the line that tells of it.
			allowed := [][]engine.Status{done, failed}
			switch {
			case did["saved "+task]:
				allowed = [][]engine.Status{done}
			case process == "retried" && ran:
				allowed = [][]engine.Status{redone}
			case process == "retried":
				allowed = [][]engine.Status{done, redone}
			case process == "hung" && ran:
				allowed = [][]engine.Status{failed}
			}
			if !slices.ContainsFunc(allowed, func(want []engine.Status) bool { return slices.Equal(got, want) }) {
				t.Errorf("%s has the records %v, want one of %v", task, got, allowed)
			}
			if ran && again && process != "retried" {
				t.Errorf("%s ran twice", task)
			}
			if !ran && again {
				unstarted++
			}
		}
	}
	if unstarted == 0 {
		t.Error("no task that had not started ran after the restart")
	}
}

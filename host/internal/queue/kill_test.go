package queue_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/execution"
	"github.com/loc-host/loc-host/host/internal/history"
	"github.com/loc-host/loc-host/host/internal/lease"
	"github.com/loc-host/loc-host/host/internal/queue"
	"github.com/loc-host/loc-host/host/internal/runner"
	"github.com/loc-host/loc-host/host/internal/state"
	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

const victimVariable = "QUEUE_TEST_VICTIM"

// victim is a host under load, which prints what it does until it is killed. Only its "quick" tasks
// end: a "saved" one hangs once its record is saved, and a "hung" one while it runs.
func victim(dir string) {
	ctx := context.Background()
	db := must.Get(state.Open(ctx, dir))
	writer := history.NewWriter(db, history.Options{})
	q := must.Get(queue.Start(ctx, queue.Options{
		State: db, Process: retries(0), Node: must.Get(lease.Join(ctx, db, lease.Options{Exclusive: true})),
		Run: func(ctx context.Context, job runner.Job) execution.Record {
			fmt.Println("ran", job.Execution.ID, job.Name)
			if job.Name == "hung" {
				select {}
			}
			return complete(ctx, job)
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
				e := request(nil, "quick", "saved", "hung")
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
		if len(accepted) >= 300 && saves > 0 {
			_ = child.Process.Kill()
		}
	}
	if err := child.Wait(); len(accepted) < 300 {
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
	var continued sync.Map
	h.Run = func(ctx context.Context, job runner.Job) execution.Record {
		if _, twice := continued.Swap(job.Execution.ID+" "+job.Name, job.Continue); twice {
			t.Errorf("%s of %s ran twice after the restart", job.Name, job.Execution.ID)
		}
		return complete(ctx, job)
	}
	h.Node = must.Get(lease.Join(t.Context(), h.State, lease.Options{Exclusive: true}))
	defer h.Node.Close()
	q := must.Get(queue.Start(t.Context(), h.Options))
	defer stop(q)

	unstarted := 0
	for _, id := range accepted {
		want := statuses{"quick": {engine.Complete}, "saved": {engine.Complete}, "hung": {engine.Complete}}
		if got := h.outcome(q, id); !reflect.DeepEqual(got, want) {
			t.Errorf("%s has the records %v", id, got)
		}
		for process := range want {
			task := id + " " + process
			goesOn, again := continued.Load(task)
			switch {
			case again && did["saved "+task]:
				t.Errorf("%s ran again after its record was saved", task)
			case goesOn == false && did["ran "+task]:
				t.Errorf("%s started anew, and not from its checkpoint", task)
			case goesOn == false:
				unstarted++
			}
		}
	}
	if unstarted == 0 {
		t.Error("no task that had not started ran after the restart")
	}
}

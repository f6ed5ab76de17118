//go:build linux

package main

import (
	"syscall"
	"testing"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/testkit/must"
)

func TestTasksLeaveAFrozenSandbox(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	s := newSite(t, map[string]string{"p/1.js": answering(`result.finalize("done");`)}).serve("")
	s.want(s.call("GET /p", ""), 200, "done")
	frozen := s.sandboxes()[0]
	must.Succeed(t, syscall.Kill(frozen, syscall.SIGSTOP))

	s.want(s.call("GET /p", ""), 200, "done")
	s.eventually("the end of the frozen sandbox", func() bool { return syscall.Kill(frozen, 0) != nil })
}

func TestManyTasksThatLeakAtOnceAreEachBlamed(t *testing.T) {
	needMemoryCap(t)
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	s := &site{t: t, dir: t.TempDir()}
	s.write("leaks/1.js", agentImports+answering(`await LocalStorageAgent.putString("k", "v"); const all = []; for (;;) all.push({ id: all.length });`))
	s.serve(memoryCap, "--memory", "64MiB")
	for _, got := range s.callTogether(8, "GET /leaks")() {
		s.want(got, 500, "failed")
	}
	s.signal(syscall.SIGTERM)
	for _, task := range s.history() {
		if !task.Bystander { // one may take the whole sandbox with it
			s.wantError(task, engine.SystemError, "held about", "1.js")
		} else {
			s.wantError(task, engine.SystemError, "another task took too much memory", "1.js")
		}
	}
}

func TestAWorkerKeepsItsChunkWhileAnInputRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes longer than a lease lasts without renewals")
	}
	t.Parallel()
	c := newCluster(t, numbered(1, `await sleep(13000);`))
	c.worker()
	c.worker()
	c.start().wantExit(0)
	c.wantRuns(1, 0)
}

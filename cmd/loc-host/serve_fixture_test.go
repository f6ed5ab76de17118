//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

// A site is a workspace, and the serve that is running on it.
type site struct {
	t               testing.TB
	dir             string
	command         *exec.Cmd
	routes, console string
	ended           chan struct{}

	mu  sync.Mutex
	log strings.Builder
}

// answering gives a logic with this body, in which request and result are at hand.
func answering(body string) string {
	return `import { ResultAgent as result } from "@fstnetwork/loc-logic-sdk";
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
export async function run(ctx) { const payload = await ctx.payload(), request = payload.http?.request; ` + body + ` }`
}

func newSite(t *testing.T, files map[string]string) *site {
	t.Parallel()
	s := &site{t: t, dir: t.TempDir()}
	for name, text := range files {
		s.write(name, text)
	}
	return s
}

// write saves a file as many editors do, by renaming.
func (s *site) write(name, text string) {
	name = filepath.Join(s.dir, name)
	must.Succeed(s.t, os.MkdirAll(filepath.Dir(name), 0o700))
	must.Succeed(s.t, os.WriteFile(name+"~", []byte(text), 0o600))
	must.Succeed(s.t, os.Rename(name+"~", name))
}

// serve starts the server under a shell's limits, if any, and waits until it serves.
func (s *site) serve(limits string, args ...string) *site {
	s.t.Helper()
	return s.launch(limits, slices.Concat(serveArgs, args)...).awaitServing()
}

var serveArgs = []string{"serve", "--listen", "127.0.0.1:0", "--console", "127.0.0.1:0"}

// launch starts any command in the workspace, in a process group of its own.
func (s *site) launch(limits string, args ...string) *site {
	s.t.Helper()
	command := exec.Command("sh", append([]string{"-c", limits + ` exec loc-host "$@"`, "sh"}, args...)...)
	command.Dir, command.SysProcAttr, command.Env = s.dir, &syscall.SysProcAttr{Setpgid: true}, append(os.Environ(), "TMPDIR="+s.dir+"/.tmp")
	must.Succeed(s.t, os.MkdirAll(s.dir+"/.tmp", 0o700))
	stderr, err := command.StderrPipe()
	must.Succeed(s.t, err)
	must.Succeed(s.t, command.Start())
	ended := make(chan struct{})
	s.command, s.ended = command, ended
	s.log.Reset()
	go func() {
		defer close(ended)
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			s.mu.Lock()
			s.log.WriteString(lines.Text() + "\n")
			s.mu.Unlock()
		}
		_ = command.Wait()
	}()
	s.t.Cleanup(func() {
		select {
		case <-ended:
		default:
			_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
			<-ended
		}
		// The race detector changes the exit code, which a process that is killed does not have.
		if _, race, found := strings.Cut(s.logged(), "WARNING: DATA RACE"); found {
			s.t.Errorf("a data race:%.5000s", race)
		}
	})
	return s
}

func (s *site) awaitServing() *site {
	s.t.Helper()
	s.awaitLog("serving on", 1)
	addresses := regexp.MustCompile(`http://[\d.:]+`).FindAllString(s.logged(), 2)
	s.routes, s.console = addresses[0], addresses[1]
	return s
}

func (s *site) logged() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

func (s *site) eventually(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("waited in vain for %s; the log is:\n%.3000s", what, s.logged())
		}
	}
}

func (s *site) awaitLog(text string, count int) {
	s.t.Helper()
	s.eventually(text, func() bool { return strings.Count(s.logged(), text) >= count })
}

// signal signals the host, and gives its exit code.
func (s *site) signal(signal syscall.Signal) int {
	must.Succeed(s.t, s.command.Process.Signal(signal))
	<-s.ended
	return s.command.ProcessState.ExitCode()
}

type answer struct {
	status int // 0 if there was none
	header http.Header
	body   string
}

// call sends a request such as "POST /a", with headers such as "Origin: x".
func (s *site) call(line, body string, headers ...string) answer {
	method, target, _ := strings.Cut(line, " ")
	if strings.HasPrefix(target, "/") {
		target = s.routes + target
	}
	request, _ := http.NewRequest(method, target, strings.NewReader(body))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if request.Header.Set(name, value); name == "Host" {
			request.Host = value
		}
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return answer{body: err.Error()}
	}
	return answer{response.StatusCode, response.Header, string(text)}
}

func (s *site) want(got answer, status int, text string) answer {
	s.t.Helper()
	if got.status != status || !strings.Contains(got.body, text) {
		s.t.Errorf("got %d %.600s\nwant %d with %s", got.status, got.body, status, text)
	}
	return got
}

// outcome waits for the answer of an async execution.
func (s *site) outcome(accepted answer, headers ...string) (got answer) {
	s.t.Helper()
	s.eventually("an answer", func() bool {
		got = s.call("GET "+accepted.header.Get("Location"), "", headers...)
		return got.status != http.StatusAccepted
	})
	return got
}

// run runs another command in the workspace.
func (s *site) run(args ...string) answer {
	command := exec.Command("loc-host", args...)
	command.Dir = s.dir
	output, _ := command.CombinedOutput()
	return answer{status: command.ProcessState.ExitCode(), body: string(output)}
}

func (s *site) history(args ...string) (tasks []engine.Task) {
	s.t.Helper()
	for line := range strings.Lines(s.run(append([]string{"history", "--json", "--limit", "1000000"}, args...)...).body) {
		var task engine.Task
		if err := json.Unmarshal([]byte(line), &task); err != nil {
			s.t.Fatal(err, line)
		}
		tasks = append(tasks, task)
	}
	return tasks
}

func (s *site) awaitHistory(count int, args ...string) (tasks []engine.Task) {
	s.t.Helper()
	s.eventually("the history", func() bool { tasks = s.history(args...); return len(tasks) >= count })
	return tasks
}

// crashing is code that no guard sees: reading the string takes 8 GB at once, more than memoryCap allows.
const (
	crashing  = `let s = ["x"]; for (let i = 0; i < 33; i++) s = [s[0] + s[0]]; s[0].indexOf("y");`
	memoryCap = "ulimit -d 2000000;"
)

func needMemoryCap(t *testing.T) {
	if testenv.DetectsRaces() {
		t.Skip("the race detector needs more memory than the cap allows")
	}
}

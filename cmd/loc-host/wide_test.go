//go:build linux

package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/agents"
	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/testkit/must"
)

// BenchmarkWide times the workloads in testdata/wide, at their usual size and ten times it, in each way
// that a task can be run and in Node.js.
func BenchmarkWide(b *testing.B) {
	for _, usual := range []workload{
		{"text", 1000}, {"deep", 1000}, {"bytes", 100_000}, {"logics", 50}, {"logs", 10_000}, {"regexps", 1000}, {"awaits", 10_000},
	} {
		for _, w := range []workload{usual, {usual.name, 10 * usual.size}} {
			b.Run(fmt.Sprint(w.name, "=", w.size), func(b *testing.B) {
				b.Run("api", w.api)
				b.Run("run", w.run)
				b.Run("batch", w.batch)
				b.Run("serve", w.serve)
				b.Run("node", w.node)
			})
		}
	}
}

type workload struct {
	name string
	size int
}

func (w workload) payload() string { return strconv.Itoa(w.size) }

// workspace gives a site with a route to the workload, and the workload's folder.
func (w workload) workspace(b *testing.B) (s *site, process string) {
	s = &site{t: b, dir: b.TempDir()}
	must.Succeed(b, os.CopyFS(s.dir, os.DirFS("testdata/wide")))
	s.write("loc.yaml", "routes: [{ method: POST, path: /work, processes: ["+w.name+"] }]")
	process = filepath.Join(s.dir, w.name)
	for i := 1; w.name == "logics" && i < w.size; i++ {
		must.Succeed(b, os.Link(filepath.Join(process, "work.js"), filepath.Join(process, fmt.Sprint(i, ".js"))))
	}
	return s, process
}

// task compiles a process, and gives a function that runs it and gives the result.
func (w workload) task(b *testing.B, dir string) func() string {
	process, err := engine.New(engine.Options{Agents: agents.Core()}).Compile(b.Context(), engine.Source{Dir: dir})
	must.Succeed(b, err)
	return func() string {
		task, err := process.Run(b.Context(), engine.Input{Body: []byte(w.payload())})
		if must.Succeed(b, err); task.Error != nil {
			b.Fatal(task.Error.Stack)
		}
		return string(task.Result)
	}
}

func (w workload) api(b *testing.B) {
	_, process := w.workspace(b)
	task := w.task(b, process)
	b.ReportAllocs()
	for b.Loop() {
		task()
	}
}

func (w workload) run(b *testing.B) {
	_, process := w.workspace(b)
	for b.Loop() {
		command(b, "loc-host", "run", process, "--data", w.payload())
	}
}

func (w workload) batch(b *testing.B) {
	_, process := w.workspace(b)
	input := inputsFile(b, "sizes.jsonl", func(int) string { return w.payload() })
	command(b, "loc-host", "batch", process, "--input", input, "--parallel", "1", "--out", b.TempDir())
}

func (w workload) serve(b *testing.B) {
	s, _ := w.workspace(b)
	s.serve("")
	for b.Loop() {
		s.want(s.call("POST /work", w.payload()), http.StatusOK, `"status":"Complete"`)
	}
}

// node also checks that Node.js and loc-host give the same result.
func (w workload) node(b *testing.B) {
	s, process := w.workspace(b)
	want := w.task(b, process)()
	b.ResetTimer()
	printed, err := exec.Command("node", filepath.Join(s.dir, "_node.js"), process, w.payload(), strconv.Itoa(b.N)).CombinedOutput()
	mean, result, _ := strings.Cut(strings.TrimSpace(string(printed)), " ")
	if err != nil || result != want {
		b.Fatalf("Node.js printed %.500s (%v), and loc-host gave %.500s", printed, err, want)
	}
	nanoseconds, err := strconv.ParseFloat(mean, 64)
	must.Succeed(b, err)
	b.ReportMetric(nanoseconds, "ns/op")
}

// BenchmarkServe times one of 32 clients' requests, with the server on the first core. Run it on another.
func BenchmarkServe(b *testing.B) {
	for _, test := range []struct {
		name, process, body string
		status              int
	}{
		{"hello", "hello", `{"name":"Ada"}`, http.StatusOK},
		{"order", "order", order(1), http.StatusOK},
		{"failure", "order", strings.Replace(order(1), `"count":2`, `"count":0`, 1), http.StatusUnprocessableEntity},
	} {
		b.Run(test.name, func(b *testing.B) {
			const clients = 32
			s := &site{t: b, dir: b.TempDir()}
			must.Succeed(b, os.CopyFS(s.dir, os.DirFS(benchProcesses)))
			s.write("loc.yaml", "routes: [{ method: POST, path: /work, processes: ["+test.process+"] }]")
			s.serve("taskset -pc 0 $$;")
			http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = clients
			b.SetParallelism(max(clients/runtime.GOMAXPROCS(0), 1))
			b.ResetTimer()
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					s.want(s.call("POST /work", test.body), test.status, "")
				}
			})
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "requests/s")
		})
	}
}

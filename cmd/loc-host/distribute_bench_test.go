//go:build linux

package main

import (
	"bufio"
	"database/sql"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testdb"
)

// BenchmarkWorkers times one input whose logic waits 20 ms, on one worker and on four. Each outcome is saved by itself.
func BenchmarkWorkers(b *testing.B) {
	dir := b.TempDir()
	must.Succeed(b, os.WriteFile(filepath.Join(dir, "1.js"), []byte(`export const run = () => new Promise((done) => setTimeout(done, 20));`), 0o600))
	for _, parallel := range []string{"4", "8"} {
		for _, workers := range []int{1, 4} {
			b.Run(fmt.Sprintf("parallel=%s/workers=%d", parallel, workers), func(b *testing.B) { distribute(b, dir, workers, "--parallel", parallel) })
		}
	}
}

// BenchmarkOneWorker times one input of `order` in a local batch, and on one worker that shares the
// cores with the batch and PostgreSQL.
func BenchmarkOneWorker(b *testing.B) {
	dir := filepath.Join(benchProcesses, "order")
	b.Run("local", func(b *testing.B) {
		command(b, "loc-host", "batch", dir, "--input", inputsFile(b, "orders.jsonl", order), "--out", b.TempDir(), "--log-level", "warn")
		b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "inputs/s")
	})
	b.Run("worker", func(b *testing.B) { distribute(b, dir, 1) })
}

// distribute times a whole batch on workers that are waiting for it. BENCH_POSTGRES may give the URL
// of a server on this machine that, unlike the throwaway one, waits for its disk.
func distribute(b *testing.B, dir string, workers int, flags ...string) {
	state := os.Getenv("BENCH_POSTGRES")
	if state == "" {
		state = testdb.PostgreSQL(b).URL()
	}
	for range workers {
		startWorker(b, append([]string{"worker", dir, "--state", state, "--log-level", "warn"}, flags...))
	}
	server := postmaster(b, state)
	before, input := cpuOfFamily(server), inputsFile(b, "orders.jsonl", order)
	batch := exec.Command("loc-host", "batch", dir, "--input", input, "--out", b.TempDir(), "--distribute", "--state", state)
	if output, err := batch.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%.2000s", err, output)
	}
	b.StopTimer()
	perInput := func(cpu time.Duration) float64 { return float64(cpu.Microseconds()) / float64(b.N) }
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "inputs/s")
	b.ReportMetric(perInput(cpuOfFamily(server)-before), "postgres-cpu-µs/op")
	b.ReportMetric(perInput(batch.ProcessState.UserTime()+batch.ProcessState.SystemTime()), "batch-cpu-µs/op")
}

func startWorker(b *testing.B, args []string) {
	worker := exec.Command("loc-host", args...)
	log, err := worker.StderrPipe()
	must.Succeed(b, err)
	must.Succeed(b, worker.Start())
	b.Cleanup(func() {
		_ = worker.Process.Signal(syscall.SIGTERM)
		_, _ = io.Copy(io.Discard, log)
		must.Succeed(b, worker.Wait())
	})
	if line, _ := bufio.NewReader(log).ReadString('\n'); !strings.Contains(line, "waiting for batches") {
		b.Fatal(line)
	}
}

// postmaster gives the id of the server's first process.
func postmaster(b *testing.B, url string) string {
	db, err := sql.Open("pgx", url)
	must.Succeed(b, err)
	defer db.Close()
	var backend string
	must.Succeed(b, db.QueryRow("SELECT pg_backend_pid()").Scan(&backend))
	parent, _ := processStatus("/proc/" + backend)
	return parent
}

// cpuOfFamily is the CPU time of a process and of its children, living or ended.
func cpuOfFamily(id string) (sum time.Duration) {
	all, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range all {
		if parent, cpu := processStatus(dir); parent == id || filepath.Base(dir) == id {
			sum += cpu
		}
	}
	return sum
}

func processStatus(dir string) (parent string, cpu time.Duration) {
	text, err := os.ReadFile(dir + "/stat")
	if err != nil {
		return "", 0 // it has just ended
	}
	fields := strings.Fields(string(text[strings.LastIndexByte(string(text), ')')+1:]))
	for _, field := range fields[11:15] { // utime, stime, cutime and cstime
		ticks, _ := strconv.Atoi(field)
		cpu += time.Duration(ticks) * 10 * time.Millisecond
	}
	return fields[1], cpu
}

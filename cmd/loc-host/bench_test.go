package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var benchProcesses = filepath.Join(repository, "engine/testdata/bench")

func command(b *testing.B, name string, args ...string) {
	if output, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%.2000s", err, output)
	}
}

// inputsFile writes a file with b.N lines after its head, and starts the clock.
func inputsFile(b *testing.B, name, head string, line func(n int) string) string {
	var text strings.Builder
	text.WriteString(head)
	for n := range b.N {
		text.WriteString(line(n) + "\n")
	}
	name = filepath.Join(b.TempDir(), name)
	if err := os.WriteFile(name, []byte(text.String()), 0o600); err != nil {
		b.Fatal(err)
	}
	b.ResetTimer()
	return name
}

func order(n int) string {
	items := strings.Repeat(`,{"code":"ITEM-0001","label":"An article of the shop","count":2,"price":250}`, 10)
	return fmt.Sprintf(`{"id":"C-%d","buyer":{"name":"Café Example","email":"orders@example.com","country":"AT"},"items":[%s]}`, n, items[1:])
}

// BenchmarkRun times the whole command, with bundling.
func BenchmarkRun(b *testing.B) {
	for b.Loop() {
		command(b, "loc-host", "run", filepath.Join(benchProcesses, "order"), "--data", order(1))
	}
}

// BenchmarkBatch times one input, with its journal and outputs.
func BenchmarkBatch(b *testing.B) {
	for _, cores := range []string{"0", "0,1"} {
		b.Run("cores="+cores, func(b *testing.B) {
			input := inputsFile(b, "orders.jsonl", "", order)
			command(b, "taskset", "-c", cores, "loc-host", "batch", filepath.Join(benchProcesses, "order"), "--input", input, "--out", b.TempDir())
		})
	}
}

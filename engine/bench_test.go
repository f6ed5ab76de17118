package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/engine"
)

// cart gives an order with a number of lines, of which the last asks for lastCount.
func cart(lines, lastCount int) string {
	items := make([]string, lines)
	for i := range items {
		count := i%5 + 1
		if i == lines-1 {
			count = lastCount
		}
		items[i] = fmt.Sprintf(`{"code":"ITEM-%04d","label":"An article of the shop, %d","count":%d,"price":%d}`, i, i, count, 250+i%90*35)
	}
	return `{"id":"C-2077","created":"2027-03-28T08:00:00Z","buyer":{"name":"Café Example","email":"orders@example.com","country":"AT"},"items":[` +
		strings.Join(items, ",") + `]}`
}

// BenchmarkTask times a whole task, in a new runtime.
func BenchmarkTask(b *testing.B) {
	for _, test := range []struct {
		name, process, body string
		status              engine.Status
	}{
		{"hello", "hello", `{"name":"Ada"}`, engine.Complete},
		{"order", "order", cart(10, 1), engine.Complete},
		{"failure", "order", cart(10, 0), engine.CompleteWithError},
		{"order-1000", "order", cart(1000, 1), engine.Complete},
		{"order-10000", "order", cart(10000, 1), engine.Complete},
	} {
		b.Run(test.name, func(b *testing.B) {
			benchmarkTask(b, compile(b, engine.Source{Dir: "testdata/bench/" + test.process}), test.body, test.status)
		})
	}
}

func benchmarkTask(b *testing.B, process *engine.Process, body string, status engine.Status) {
	input := engine.Input{Body: []byte(body)}
	wantStatus(b, runTask(b, process, input), status)
	b.ReportAllocs()
	for b.Loop() {
		if task, err := process.Run(b.Context(), input); err != nil || task.Status != status {
			b.Fatal(err, task)
		}
	}
}

func BenchmarkCompile(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		compile(b, engine.Source{Dir: "testdata/bench/order"})
	}
}

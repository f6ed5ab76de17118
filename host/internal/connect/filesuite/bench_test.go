package filesuite_test

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkFiles times whole tasks, each of which acquires a client and makes the call.
func BenchmarkFiles(b *testing.B) {
	for _, name := range []string{inFolder, onS3, onSFTP} {
		b.Run(name, func(b *testing.B) {
			f := newFixture(b, name, false)
			f.write("1KB", strings.Repeat("x", 1e3))
			f.write("10MB", strings.Repeat("x", 1e7))
			for i := range 1100 {
				f.write(fmt.Sprintf("%d/%d", map[bool]int{true: 100, false: 1000}[i < 100], i), "")
			}
			for _, c := range []struct{ name, body string }{
				{"get-1KB", `await fs.simpleGet("1KB")`},
				{"get-10MB", `await fs.simpleGet("10MB")`},
				{"get-50-at-once", `await Promise.all(Array.from({ length: 50 }, () => fs.simpleGet("1KB")))`},
				{"put-1KB", `await fs.simplePut("new", new Uint8Array(1e3))`},
				{"put-10MB", `await fs.simplePut("new", new Uint8Array(1e7))`},
				{"list-100", `await fs.list("100")`},
				{"list-1000", `await fs.list("1000")`},
			} {
				b.Run(c.name, func(b *testing.B) { f.Bench(b, c.body) })
			}
		})
	}
}

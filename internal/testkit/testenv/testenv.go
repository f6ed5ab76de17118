// Package testenv holds what the tests of all packages do alike.
package testenv

import (
	"flag"
	"os"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// Missing skips the test and says why. In CI, where all must be installed, it fails the test.
func Missing(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("CI") != "" {
		tb.Fatalf("this test needs %s", what)
	}
	tb.Skipf("this test needs %s", what)
}

// Check runs a property test with a fixed seed, unless -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	seed.Do(func() {
		if value := flag.Lookup("rapid.seed").Value; value.String() == "0" {
			_ = value.Set("1")
		}
	})
	rapid.Check(t, property)
}

var seed sync.Once

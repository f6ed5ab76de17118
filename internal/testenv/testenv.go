// Package testenv decides what becomes of a test that needs something which is not installed.
package testenv

import (
	"os"
	"testing"
)

// Missing skips the test and says why. In CI, where all must be installed, it fails the test.
func Missing(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("CI") != "" {
		tb.Fatalf("this test needs %s", what)
	}
	tb.Skipf("this test needs %s", what)
}

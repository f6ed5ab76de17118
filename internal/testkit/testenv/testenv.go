// Package testenv holds what the tests of all packages do alike.
package testenv

import (
	"flag"
	"os"
	"runtime/debug"
	"slices"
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

// Slow skips, under -short, a test that takes a second or more.
func Slow(tb testing.TB) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("this test is slow")
	}
}

// NoRaceToFind skips, under -race, a test that is slow and has no concurrency of its own to check.
func NoRaceToFind(tb testing.TB) {
	tb.Helper()
	if DetectsRaces() {
		tb.Skip("this test has no concurrency to check")
	}
}

// DetectsRaces tells whether the tests were built with -race.
func DetectsRaces() bool {
	build, _ := debug.ReadBuildInfo()
	return slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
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

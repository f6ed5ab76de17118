// Package must ends a test when what it relies on does not hold.
package must

import (
	"fmt"
	"reflect"
	"testing"
	"time"
)

// Succeed ends the test if there is an error.
func Succeed(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Do panics if there is an error. It is for code that has no test at hand, or runs beside it.
func Do(err error) {
	if err != nil {
		panic(err)
	}
}

// Get is like [Do], for a call that also gives a value.
func Get[T any](value T, err error) T {
	Do(err)
	return value
}

// Equal ends the test unless the values are deeply equal.
func Equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if !reflect.DeepEqual(got, want) {
		tb.Fatalf("%s:\n got %.2000s\nwant %.2000s", what, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

// Eventually waits for what happens beside the test, for long enough that a busy machine does not fail it.
func Eventually(tb testing.TB, what string, happened func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("waited in vain: %s", what)
		}
	}
}

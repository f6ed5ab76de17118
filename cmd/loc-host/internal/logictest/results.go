package logictest

import (
	"strings"
	"time"

	"github.com/loc-host/loc-host/engine"
)

// A File is what became of one test file.
type File struct {
	Path string
	// Broken is why none of its tests could run, or nil.
	Broken   *Failure
	Tests    []Test
	Duration time.Duration
	// Reads are what it and the processes that it ran were built from, if files are watched.
	Reads []string
}

// A Test is what became of one test, or of an afterAll that failed.
type Test struct {
	// Names are those of its suites, and then its own.
	Names   []string
	Line    int
	Skipped bool
	// Failure is nil if it passed or was skipped.
	Failure  *Failure
	Duration time.Duration
}

// Title is the test's whole name.
func (t Test) Title() string { return strings.Join(t.Names, " > ") }

// A Failure is why a test failed. It has a Thrown, a Problem or both.
type Failure struct {
	// Thrown is the test's error, and Code the test file.
	Thrown *engine.Error
	Code   Code
	// Problem is why the test file, or a process that it ran, could not be built.
	Problem error
	// Task is the last one that the test ran, if any, and TaskCode its process.
	Task     *engine.Task
	TaskCode Code
	// GivenError tells that the task started with an error of the test's.
	GivenError bool
}

// Message gives the failure in one line.
func (f *Failure) Message() string {
	err := f.Problem
	if f.Thrown != nil {
		err = f.Thrown
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// Code is a process, with the folder that its stacks name files from.
type Code struct {
	*engine.Process
	Dir string
}

// Totals count tests, and the files that could run none.
type Totals struct {
	Passed, Failed, Skipped, Broken int
}

// Count adds up the files.
func Count(files ...*File) (totals Totals) {
	for _, file := range files {
		if file.Broken != nil {
			totals.Broken++
		}
		for _, test := range file.Tests {
			switch {
			case test.Skipped:
				totals.Skipped++
			case test.Failure != nil:
				totals.Failed++
			default:
				totals.Passed++
			}
		}
	}
	return totals
}

// Tests is how many there were.
func (t Totals) Tests() int { return t.Passed + t.Failed + t.Skipped }

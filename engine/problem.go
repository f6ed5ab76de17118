package engine

import (
	"strings"

	"github.com/loc-host/loc-host/internal/problem"
)

// A BuildError lists why a process does not compile.
type BuildError struct {
	Problems []Problem
}

// A Problem is one mistake in a process's files.
type Problem struct {
	// File is relative to the process's folder. It is empty for a problem with the folder itself.
	File string
	// Line and Column count from 1, the column in UTF-16 units. Both are 0 if the whole file is meant.
	Line, Column int
	// Source is the text of the line, if known.
	Source  string
	Message string
	// Fix says what to do, where the message does not.
	Fix string
}

func newBuildError(problems problem.List) *BuildError {
	e := &BuildError{}
	for _, p := range problems {
		e.Problems = append(e.Problems, Problem(p))
	}
	return e
}

// Error gives each problem on a line of its own.
func (e *BuildError) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		lines[i] = problem.Problem(p).Error()
	}
	return strings.Join(lines, "\n")
}

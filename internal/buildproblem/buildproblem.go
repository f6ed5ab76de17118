// Package buildproblem turns the engine's build errors into problems that a person can open.
package buildproblem

import (
	"errors"
	"path/filepath"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/internal/problem"
)

// InFolder gives the files of a build error the paths by which an editor can open them. It leaves other errors alone.
func InFolder(dir string, err error) error {
	build, ok := errors.AsType[*engine.BuildError](err)
	if !ok {
		return err
	}
	var problems problem.List
	for _, found := range build.Problems {
		if found.File != "" {
			found.File = filepath.Join(dir, found.File)
		}
		problems = append(problems, problem.Problem(found))
	}
	return problems
}

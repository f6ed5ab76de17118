package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/loc-host/loc-host/engine/internal/bundle"
	"github.com/loc-host/loc-host/internal/problem"
)

// A survey looks at all of a process's files before they are bundled, and finds all their mistakes at once.
type survey struct {
	// strict also looks for mistakes that do not stop a build, which become the doubts.
	strict bool
	doubts problem.List
}

// logics gives those of a process, which are the listed ones if there are any.
func (s *survey) logics(ctx context.Context, f folder, bundler *bundle.Bundler, listed []Logic) ([]Logic, error) {
	files, problems, err := filesToInspect(f, listed)
	if err != nil || len(files) == 0 {
		return nil, cmp.Or(err, problems.Err(), noLogic(f))
	}
	found, err := bundler.Inspect(ctx, files)
	if problems = append(problems, found.Problems...); err != nil || found.Modules == nil {
		return nil, cmp.Or(err, problems.Err())
	}
	if s.strict {
		s.doubts = bundler.Lint(found)
	}

	logics, otherFix := listed, ""
	if len(listed) == 0 {
		logics, otherFix = findLogics(f, files, found.Modules), " If it is no logic, start its name with _."
		problems = append(problems, checkOrder(logics)...)
	}
	for _, file := range filesOf(logics) {
		if i := slices.Index(files, file); i >= 0 && hasKnownExports(f, file, found.Modules[i], found) {
			problems = append(problems, checkForm(f, file, found.Modules[i], otherFix)...)
			if s.strict {
				s.doubts = append(s.doubts, checkHandler(f, file, found.Modules[i])...)
				s.doubts = append(s.doubts, checkRecovery(ctx, f, bundler, file, found.Modules[i])...)
			}
		}
	}
	if len(logics)+len(problems) == 0 {
		return nil, noLogic(f)
	}
	return logics, problems.Sorted().Err()
}

// filesToInspect gives the listed files that exist and a problem for each other, or else the folder's candidates.
func filesToInspect(f folder, listed []Logic) (files []string, missing problem.List, err error) {
	if len(listed) == 0 {
		files, err = candidates(f)
		return files, nil, err
	}
	for _, file := range filesOf(listed) {
		if f.isFile(file) {
			files = append(files, file)
		} else {
			missing = append(missing, problem.Problem{File: file, Message: "there is no such file in " + f.dir})
		}
	}
	return files, missing, nil
}

// hasKnownExports keeps a mistake in one place from raising a false alarm in another.
func hasKnownExports(f folder, file string, module bundle.Module, found bundle.Inspection) bool {
	return !module.Broken && (len(found.Problems) == 0 || !f.matches(file, `export\s*\*`))
}

package logictest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loc-host/loc-host/internal/problem"
)

// Find lists the test files in and below some folders. A file that is named counts whatever its name.
func Find(paths []string) (files []string, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			err = problem.List{{Message: "there is no folder or file " + path, Fix: "Name a folder that holds tests, or a test file."}}
		case err == nil && info.IsDir():
			files, err = appendTests(files, path)
		default:
			files = append(files, filepath.Clean(path))
		}
		if err != nil {
			return nil, err
		}
	}
	if len(files) == 0 {
		return nil, problem.List{{Message: "there are no tests in " + strings.Join(paths, " or "), Fix: "Add a file whose name ends in .test.js or .test.ts."}}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

func appendTests(files []string, dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case err != nil || strings.HasPrefix(name, ".") || name == "node_modules":
		case entry.IsDir():
			files, err = appendTests(files, filepath.Join(dir, name))
		case isTest(name):
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files, err
}

func isTest(name string) bool {
	return slices.ContainsFunc([]string{".test.js", ".test.mjs", ".test.ts"}, func(end string) bool {
		return strings.HasSuffix(strings.ToLower(name), end)
	})
}

package files

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/loc-host/loc-host/agents/files/internal/partial"
	"github.com/loc-host/loc-host/engine/agent"
)

// maxPath is more than any back end takes.
const maxPath = 4096

// clean gives logic's path as a [Store] takes it. A slash at the start stands for the root.
func clean(given string) (string, error) {
	if len(given) > maxPath {
		return "", agent.TypeError("path has %d bytes, and may have %d", len(given), maxPath)
	}
	if !utf8.ValidString(given) || strings.ContainsRune(given, 0) {
		return "", agent.TypeError("path %q has a NUL or half a surrogate pair", given)
	}
	cleaned := path.Clean(strings.TrimLeft(given, "/"))
	if cleaned == ".." || strings.HasPrefix(cleaned, "../") {
		return "", agent.TypeError("path %q %w", given, ErrOutsideRoot)
	}
	if slices.ContainsFunc(strings.Split(cleaned, "/"), partial.Is) {
		return "", agent.TypeError("path %q has a name that is reserved for files which are being written", given)
	}
	return cleaned, nil
}

// needName refuses a path such as "out/", which is what `out/${name}` gives for an empty name.
func needName(given string) error {
	if _, name := path.Split(given); name == "" || name == "." || name == ".." {
		return agent.TypeError("path %q does not end in a file's name", given)
	}
	return nil
}

package globals

import (
	"slices"
	"strings"
)

// A patch changes built-ins of goja.
type patch struct {
	// mentions are the words without which code cannot, in practice, reach those built-ins.
	mentions []string
	apply    func(*realm)
}

// Patches is a set of patches.
type Patches uint64

var patches = slices.Concat(languagePatches, localePatches, builtInPatches)

var languagePatches = []patch{captureStackPatch, disposePatch, fromAsyncPatch, lastMatchPatch}

// PatchesFor gives the patches that a script may need.
func PatchesFor(script string) Patches {
	return mentioned(patches, script)
}

func mentioned(patches []patch, script string) (set Patches) {
	for i, p := range patches {
		if slices.ContainsFunc(p.mentions, func(word string) bool { return strings.Contains(script, word) }) {
			set |= 1 << i
		}
	}
	return set
}

func (r *realm) patch(set Patches) {
	set &^= r.patched
	r.patched |= set
	for i, p := range r.patches {
		if set&(1<<i) != 0 {
			p.apply(r)
		}
	}
}

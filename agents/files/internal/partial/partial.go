// Package partial names the hidden file that is written before it is renamed into place.
package partial

import (
	"crypto/rand"
	"strings"
)

const prefix, suffix = ".loc-host-", ".part"

// Name gives a new name. It has nothing of the file's own, which may be as long as a name can be,
// and which another program may be watching for.
func Name() string { return prefix + rand.Text() + suffix }

// Is tells whether [Name] gave the name.
func Is(name string) bool { return strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) }

// Package ids makes the ids that logic and the history see.
package ids

import (
	"encoding/base64"

	"github.com/google/uuid"
)

// New gives an id as tasks and executions have it. It starts with the time, so that ids made
// together are stored together.
func New() string {
	id := uuid.Must(uuid.NewV7())
	return base64.RawURLEncoding.EncodeToString(id[:])
}

// Derived gives the UUID of a name, which is the same on every machine. What is stored refers to
// these, so they must never change.
func Derived(name string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("loc-host:"+name)).String()
}

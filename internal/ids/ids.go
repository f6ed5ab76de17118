// Package ids makes the ids that logic and the history see.
package ids

import "github.com/google/uuid"

// Derived gives the UUID of a name, which is the same on every machine. What is stored refers to
// these, so they must never change.
func Derived(name string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("loc-host:"+name)).String()
}

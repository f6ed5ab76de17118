//go:build !unix

package hangup

import "syscall"

// readable cannot peek at a socket on this system.
func readable(syscall.Conn) bool { return false }

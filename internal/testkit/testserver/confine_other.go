//go:build !linux

package testserver

import "os/exec"

// confine does nothing here: only Linux can tie a program's life to its parent's.
func (Program) confine(*exec.Cmd) error { return nil }

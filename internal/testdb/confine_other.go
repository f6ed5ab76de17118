//go:build !linux

package testdb

import (
	"os"
	"os/exec"
)

// confine does nothing here: only Linux can tie a program's life to its parent's.
func confine(*exec.Cmd, os.Signal) error { return nil }

package supervisor

import (
	"os"
	"runtime"
)

// CanPassOutput tells whether this system can do what [Options.PassOutput] asks.
const CanPassOutput = runtime.GOOS != "windows"

// firstFile is the descriptor of the first file that a child is passed.
const firstFile = 3

// Output gives the supervisor's standard output, if [Options.PassOutput] was set.
func (Child) Output() *os.File { return os.NewFile(firstFile, "stdout") }

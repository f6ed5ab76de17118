package testdb

import (
	"os"
	"os/exec"
	"syscall"
)

const nobody = 65534

// confine has the kernel end the program if the test binary dies first. The servers refuse to run
// as root, so root runs them as nobody.
func confine(cmd *exec.Cmd, quit os.Signal) error {
	signal, _ := quit.(syscall.Signal)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: signal}
	if os.Geteuid() != 0 {
		return nil
	}
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	return os.Chown(cmd.Dir, nobody, nobody)
}

package testserver

import (
	"os"
	"os/exec"
	"syscall"
)

// confine has the kernel end the program if the test binary dies first.
func (p Program) confine(cmd *exec.Cmd) error {
	signal, _ := p.Quit.(syscall.Signal)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: signal}
	if !p.RefusesRoot || os.Geteuid() != 0 {
		return nil
	}
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	return os.Chown(cmd.Dir, nobody, nobody)
}

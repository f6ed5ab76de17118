//go:build unix

package hangup

import (
	"errors"
	"syscall"
)

// readable peeks, which never blocks on one of Go's sockets. It uses Control, since Read would wait
// for a goroutine of the driver's that is reading.
func readable(socket syscall.Conn) bool {
	raw, err := socket.SyscallConn()
	if err != nil {
		return true
	}
	var peeking error
	err = raw.Control(func(fd uintptr) {
		_, _, peeking = syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK)
	})
	return err != nil || !errors.Is(peeking, syscall.EAGAIN)
}

package sqlopen

import (
	"errors"
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// setUserTimeout limits for how long data may go unacknowledged, unless the time is zero.
func setUserTimeout(dialer *net.Dialer, milliseconds int) {
	dialer.Control = func(network, _ string, socket syscall.RawConn) error {
		if milliseconds == 0 || network == "unix" {
			return nil
		}
		var setting error
		err := socket.Control(func(fd uintptr) {
			setting = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, milliseconds)
		})
		return errors.Join(err, setting)
	}
}

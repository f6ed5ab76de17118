//go:build !linux

package sqlopen

import "net"

// setUserTimeout has no effect on a system without TCP_USER_TIMEOUT, as in libpq.
func setUserTimeout(*net.Dialer, int) {}

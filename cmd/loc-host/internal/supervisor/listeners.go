package supervisor

import (
	"fmt"
	"net"
	"os"
	"runtime"
	"strings"
)

// A Listener is a socket that the supervisor holds for its children, so that clients wait rather than
// fail while one is replaced. Windows cannot pass one on, and there each child listens anew.
type Listener struct {
	Address net.Addr
	file    *os.File
}

const listenersVariable = "LOC_HOST_LISTENERS"

// Listen opens a TCP socket, for [Options.Listeners].
func Listen(address string) (*Listener, error) {
	if !strings.Contains(address, ":") {
		return nil, fmt.Errorf("%q is no address: write a host and a port, as in 127.0.0.1:8080", address)
	}
	socket, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	listener := &Listener{Address: socket.Addr()}
	if runtime.GOOS != "windows" {
		listener.file, err = socket.(*net.TCPListener).File()
	}
	return listener, err
}

// Close lets go of the socket, which stays open as long as a child has it.
func (l *Listener) Close() {
	_ = l.file.Close()
}

func passListeners(listeners []*Listener) (files []*os.File, variable string) {
	var addresses []string
	for _, listener := range listeners {
		if addresses = append(addresses, listener.Address.String()); listener.file != nil {
			files = append(files, listener.file)
		}
	}
	return files, listenersVariable + "=" + strings.Join(addresses, " ")
}

// Listeners gives the supervisor's sockets, in the order of [Options.Listeners].
func (Child) Listeners() (listeners []net.Listener, err error) {
	for i, address := range strings.Fields(os.Getenv(listenersVariable)) {
		var listener net.Listener
		if runtime.GOOS == "windows" {
			listener, err = net.Listen("tcp", address)
		} else {
			file := os.NewFile(uintptr(firstFile+i), address)
			listener, err = net.FileListener(file)
			_ = file.Close() // the listener has its own copy
		}
		if err != nil {
			return nil, err
		}
		listeners = append(listeners, listener)
	}
	return listeners, nil
}

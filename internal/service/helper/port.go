package helper

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"syscall"

	"golang.org/x/sys/unix"

	"concbench/internal/load"
)

// Port is the fact that gives a helper's port on 127.0.0.1.
const Port = "port"

// These ports lie under those that Linux and macOS give to any program that asks for a free one.
const firstPort, portCount = 20000, 5000

// TakePort returns the wanted port if it is free on both loopback addresses, for a program that will take a while to open it.
// For 0 it picks one, which no other concbench on the machine gets until release is called.
func TakePort(wanted int) (port int, release func(), err error) {
	if wanted == 0 {
		return reservePort()
	} else if IsOpen(wanted) {
		return 0, nil, fmt.Errorf("another process listens on %d", wanted)
	}
	return wanted, func() {}, nil
}

// IsOpen reports whether something listens on a port of either loopback address.
func IsOpen(port int) bool {
	return (load.Target{Port: port}).Listening() || (load.Target{Port: port, IPv6: true}).Listening()
}

func reservePort() (port int, release func(), err error) {
	const tries = 100
	for range tries {
		port = firstPort + rand.IntN(portCount)
		// The reservation is a UDP port of another number, so that it is in no program's way and ends with this process.
		var reservation net.PacketConn
		if reservation, err = net.ListenPacket("udp4", load.Loopback(port+portCount)); err != nil {
			continue
		}
		if err = checkFree(port); err == nil {
			return port, func() { _ = reservation.Close() }, nil
		}
		_ = reservation.Close()
	}
	return 0, nil, fmt.Errorf("found no free port from %d to %d: %w", firstPort, firstPort+portCount-1, err)
}

// checkFree opens a port as a program without SO_REUSEADDR would, which the closed connections of an earlier run prevent.
func checkFree(port int) error {
	config := net.ListenConfig{Control: func(_, _ string, socket syscall.RawConn) error {
		return socket.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_REUSEADDR, 0) })
	}}
	listener, err := config.Listen(context.Background(), "tcp4", load.Loopback(port))
	if err != nil {
		return err
	}
	if err = listener.Close(); err == nil && (load.Target{Port: port, IPv6: true}).Listening() {
		return syscall.EADDRINUSE
	}
	return err
}

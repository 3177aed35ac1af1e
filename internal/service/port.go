package service

import (
	"context"
	"time"

	"concbench/internal/load"
	"concbench/internal/service/helper"
)

// awaitPort returns when the port was first open, or the zero time if ctx ended or it was hopeless first. It chooses ::1
// only for a server that does not open 127.0.0.1 as well, so that every run has the same address.
func awaitPort(ctx context.Context, port int, hopeless func() bool) (opened time.Time, ipv6 bool) {
	const pause, secondAddress = 2 * time.Millisecond, 100 * time.Millisecond
	open := false
	if poll(ctx, pause, func() bool { open = helper.IsOpen(port); return open || hopeless() }); !open {
		return time.Time{}, false
	}
	opened = time.Now()
	poll(ctx, pause, func() bool {
		ipv6 = !(load.Target{Port: port}).Listening()
		return !ipv6 || time.Since(opened) > secondAddress
	})
	return opened, ipv6
}

// poll waits for a condition, and returns false if ctx ends first.
func poll(ctx context.Context, pause time.Duration, holds func() bool) bool {
	for ctx.Err() == nil {
		if holds() {
			return true
		}
		time.Sleep(pause)
	}
	return false
}

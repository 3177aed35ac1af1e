package service

import (
	"cmp"
	"context"
	"io"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"concbench/internal/load"
	"concbench/internal/result"
	"concbench/internal/run/measure"
	"concbench/internal/run/trial"
	"concbench/internal/service/helper"
)

// portPlaceholder stands for the port in a service's command and `env`.
const portPlaceholder = "{port}"

// exitPatience is how long a service has between SIGTERM and SIGKILL, in which a profiler can write.
const exitPatience = 3 * time.Second

// portStart is for a program that knows nothing of the protocol. It gets a free port, and is awaited there.
type portStart struct {
	// port is the one that the program insists on, or 0, and from the launch on the one that it has.
	port int
	env  []string
	tls  bool
	// ready, if set, is asked until it answers with a status of success.
	ready load.Script
	// container is set if another process is meant to hold the port.
	container bool
	// own is set for the user's service, which has crashed whatever it ran out of.
	own bool

	releasePort func()
	output      outputGate
	// usurped is set if another process was seen to hold it anyway.
	usurped bool
	// unixSocket is where the program listens in the place of its port, if that was seen.
	unixSocket string
}

func (s *portStart) launch(t *trial.Trial, cores int) *result.Outcome {
	var err error
	if s.port, s.releasePort, err = helper.TakePort(s.port); err != nil {
		return trial.Failure(result.Failed,
			"its port is not free (%v), and the load must not go to another program. End that one, or let the service take $PORT", err)
	}
	number := strconv.Itoa(s.port)
	s.output.to = &t.Stderr
	t.Launch = trial.Launch{
		Cores: cores, UnderLoad: true, Env: append([]string{"PORT=" + number}, s.env...), Placeholders: strings.NewReplacer(portPlaceholder, number),
		Input:  true, // Some servers take the end of their input as an order to stop.
		Stdout: &s.output, Stderr: &s.output,
	}
	return nil
}

func (s *portStart) await(ctx context.Context, p *prober) bool {
	p.target = load.Target{Port: s.port, TLS: s.tls}
	p.opened, p.target.IPv6 = awaitPort(ctx, s.port, s.watchForUnixSocket(p))
	p.Ready = p.opened
	return !p.opened.IsZero() && s.holdsPort(p.Process) && (s.ready == nil || p.awaitReadyPath(ctx, s.ready))
}

// watchForUnixSocket returns a function that reports whether the program has settled down to listen only on a Unix socket.
// One with a `ready` path may take its time to start, so it has to stay that way for longer.
func (s *portStart) watchForUnixSocket(p *prober) func() bool {
	const idleShare = 0.02
	since, before := time.Now(), time.Duration(0)
	return func() bool {
		idleFor := 3 * time.Second
		if s.ready != nil {
			idleFor = 10 * time.Second
		}
		if time.Since(since) < idleFor || s.container {
			return false
		}
		used, _ := p.Process.CPU()
		idle := (used - before).Seconds() < idleShare*idleFor.Seconds()
		since, before, s.unixSocket = time.Now(), used, p.Process.UnixListener()
		return idle && s.unixSocket != ""
	}
}

func (s *portStart) holdsPort(process *measure.Process) bool {
	s.usurped = s.usurped || !s.container && process.AnotherProcessListens(s.port)
	return !s.usurped
}

// stop keeps what the server prints as it shuts down from its last lines, which are to explain a failure.
func (s *portStart) stop(t *trial.Trial, _ bool) {
	s.holdsPort(t.Process)
	s.output.shut.Store(t.Process.Alive())
	t.Process.Terminate(exitPatience)
	s.releasePort()
}

func (s *portStart) failure(p *prober, _ bool) *result.Outcome {
	const remedy = "It must stay in the foreground, and listen on 127.0.0.1 or ::1 at $PORT, " + portPlaceholder + " or the `port` of its table"
	timedOut := p.Usage.Ending == measure.TimedOut
	switch {
	case s.usurped:
		return trial.Failure(result.Failed, "another process took its port, %d. End that one, or let the service take $PORT. "+
			"If its command starts a container that holds the port, add container = true", s.port)
	case s.unixSocket != "" && p.opened.IsZero() && (timedOut || s.output.shut.Load()):
		return trial.Failure(result.Failed, "it listens on the Unix socket %q, and not on its port. Load goes only to a TCP port on loopback. %s", s.unixSocket, remedy)
	case timedOut && p.opened.IsZero():
		return trial.Failure(result.Timeout, "it did not listen on its port, and was %s. %s", p.LimitPassed().Reason, remedy)
	case p.Usage.Ending == measure.Exited && p.Crash() == nil:
		return trial.Failure(result.Failed, "it exited by itself. %s", remedy)
	case p.notReady != nil && p.notReady.Status == result.Wrong:
		return p.notReady
	case p.notReady != nil && timedOut:
		return trial.Failure(result.Timeout, "it listened, but was not ready (%v), and was %s", p.err, p.LimitPassed().Reason)
	case s.own:
		return cmp.Or(p.LimitPassed(), p.Crash(), p.notReady)
	}
	return cmp.Or(p.LimitPassed(), p.ClassifiedCrash(), p.notReady)
}

// An outputGate passes output on until it is shut.
type outputGate struct {
	to   io.Writer
	shut atomic.Bool
}

func (g *outputGate) Write(p []byte) (int, error) {
	if g.shut.Load() {
		return len(p), nil
	}
	return g.to.Write(p)
}

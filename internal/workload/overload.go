package workload

import (
	"fmt"
	"slices"
	"time"

	"concbench/internal/load"
	"concbench/internal/result"
	"concbench/internal/result/served"
	"concbench/internal/run/host"
	"concbench/internal/run/trial"
	"concbench/internal/runtimes"
	"concbench/internal/service"
	"concbench/internal/service/helper"
	"concbench/internal/service/work"
	"concbench/internal/text/units"
)

// Overload is the workload in which the upstream of the bare servers and the stacks stalls, and then a burst arrives.
var Overload = Register(defineOverload())

// burstLength is in seconds.
const burstLength = 1

var overloadParams = []Param{
	{Name: "rate", Help: "how many requests arrive a second", Kind: Number, Defaults: "300", Min: 20, Max: 2000},
	{Name: "cpu", Help: "how long every request computes", Kind: Duration, Defaults: "1ms", Max: 1},
	{Name: "stall", Help: "how long the upstream is slow, and how long each call then takes", Kind: Duration, Defaults: "2500ms", Min: 0.1, Max: 30},
	{Name: "burst", Help: "how many times the rate arrives in the burst, which lasts a second", Kind: Number, Defaults: "4", Min: 1.1, Max: 20},
	{Name: "patience", Help: "how long a user waits before leaving", Kind: Duration, Defaults: "1s", Min: 0.1, Max: 60},
	{Name: "watch", Help: "how long the load goes on after each of the two", Kind: Duration, Defaults: "10s", Min: served.LeastWatch, Max: 120},
	{
		Name: "warmup", Help: "how long the same load runs first, unmeasured; auto is until the server levels off", Kind: Duration,
		Defaults: Auto, Max: 600, Words: []string{Auto},
	},
}

func defineOverload() *Workload {
	w := overloadOf(Serve)
	w.Upstream = func(s Setup) (*load.Upstream, error) { return Serve.Upstream(w.lent(s)) }
	w.Driver = func(t *trial.Trial, _ *Workload, s Setup) (trial.Session, error) {
		s.Cores = host.ServerCores(s.Cores, host.This())
		return service.Bare(overloadCase(w.lent(s), service.ShortPatience), w.Arguments(s)).Drive(t)
	}

	stacks := overloadOf(API)
	stacks.Helpers = func(s Setup) []helper.Helper { return API.Helpers(stacks.lent(s)) }
	stacks.Driver = func(t *trial.Trial, _ *Workload, s Setup) (trial.Session, error) {
		return driveStack(t, stacks.lent(s), overloadCase(stacks.lent(s), stackPatience(s)))
	}
	w.Stacks, stacks.Packages = stacks, API.Packages
	return w
}

// overloadOf returns the workload as the programs of another run it.
func overloadOf(lender *Workload) *Workload {
	w := &Workload{
		Position: API.Position + 1, Server: lender.Server, KeepsInput: true, DriverMetrics: serverMetrics, Params: overloadParams, Lender: lender,
		Workload: result.Workload{
			Name: "overload", Summary: "What a server does when its upstream stalls, and when a burst arrives", RankedBy: served.P99,
			Proof:    "Every reply carried the checksum of its computation, and the upstream's token if it asked for one (observed).",
			Guidance: &result.Guidance{Load: result.Stalling, Size: "{rate} requests a second, and a stall of {stall}"},
		},
		Small:      map[string]string{"rate": "50", "stall": "200ms", "watch": "1s", "warmup": "100ms"},
		AcrossRuns: Serve.AcrossRuns, Events: len(overloadEvents(Setup{})), Requests: []string{work.CallingName, work.LocalName},
	}
	// Python and Node have two processes on any machine, and so Flask has 200 threads, as Tomcat does.
	w.Lent = func(s Setup) map[string]string {
		events := overloadEvents(s)
		duration := toDuration(events[len(events)-1].End() + s.Number("watch"))
		return map[string]string{"duration": units.ExactDuration(duration), "heavy": "0", "offload": "no", "queries": "0", "processes": "2"}
	}
	w.Lasts = func(s Setup) float64 { return lender.Lasts(w.lent(s)) }
	w.Guess = func(s Setup) float64 { return lender.Guess(w.lent(s)) }
	w.Needs = overloadNeeds
	w.Brief = func(s Setup) result.Brief {
		b := lender.Brief(w.lent(s))
		b.Events, b.Caveats = overloadEvents(s), slices.DeleteFunc(b.Caveats, func(c result.Caveat) bool { return c.About == served.P99 })
		b.Sentence = fmt.Sprintf("Serve %s requests a second that compute for %s. Half of them (%s) first call an upstream, and half (%s) do not. Users leave after %s.",
			s.Word("rate"), s.Word("cpu"), work.CallingName, work.LocalName, s.Word("patience"))
		return b
	}
	return w
}

func overloadEvents(s Setup) []result.Event {
	stall := result.Event{At: 1, For: s.Number("stall"), Helper: service.Upstream, Wait: s.Number("stall")}
	return []result.Event{stall, {At: stall.End() + s.Number("watch"), For: burstLength, Rate: s.Number("burst")}}
}

// localShare is that of the requests which do not need the upstream.
const localShare = 0.5

// overloadCase takes a setup that has the lender's parameters too.
func overloadCase(s Setup, patience time.Duration) service.Case {
	c := serverCase(s, patience)
	c.Demand.Work.Local = localShare
	c.Demand, c.Events, c.UserTimeout = service.NewDemand(c.Demand.Schedule, c.Demand.Work), overloadEvents(s), s.Duration("patience")
	return c
}

// overloadNeeds allows for every call of the stall to be held at once, and every request of the burst. Each has two sockets.
func overloadNeeds(s Setup) Needs {
	held := int64(s.Number("rate") * max(s.Number("stall"), s.Number("burst")*burstLength))
	needs := Needs{Files: 2 * held, Accepts: held}
	if s.Traits.Has(runtimes.ThreadPerTask) {
		needs.Threads = held
	}
	return needs
}

// Package capacity finds the highest rate at which a server holds a p99. Its functions are pure and
// work from recorded steps, so the run that makes the steps and every later report reach the same answer.
package capacity

import (
	"cmp"
	"math"

	"concbench/internal/judge/analysis"
	"concbench/internal/result"
	"concbench/internal/result/served"
)

// A Bound is what gave out first. The words are those of the JSON summary.
type Bound string

// The bounds. With the last two, the server's own limit was not found.
const (
	P99     Bound = "p99"
	CPU     Bound = "cpu"
	Errors  Bound = "errors"
	Helper  Bound = "helper"
	Pool    Bound = "pool"
	Harness Bound = "harness"
	Time    Bound = "time"
)

// Only a step has these metrics: the cores that all helpers kept busy, and those of the server's that other load did.
const (
	HelpersBusy = "helpers_busy"
	// DatabaseConnections is the mean count of open connections, to the database that had the most.
	DatabaseConnections = "database_connections"
	OthersBusy          = "others_busy"
)

// FullShare is the share of a core beyond which it counts as full.
const FullShare = 0.85

// GaveOut returns why a step did not hold the target, or "" if it did.
func GaveOut(s result.Step, target float64) Bound {
	m := s.Metrics
	switch {
	case s.Ended == result.Limit:
		return Harness
	case s.Ended != "":
		return Errors
	}
	// A request that was only very slow counts in the p99, like any other slow one.
	_, hasP99 := m[served.P99]
	behind, failed := FellBehind(s), m[served.Errors] > m[served.Overdue] || m[served.Errors] > 0 && !hasP99
	switch {
	case !behind && !failed && m[served.P99] <= target && m[served.Unsent] == 0 && !served.LeftOutForLogins(m):
		// The harness's delays only add to a latency, so they cannot make a server hold the target.
		return ""
	case served.HarnessBound(m, behind) && (behind || latenessExplains(m, failed, target)), harnessTookTheCores(m), OutsideCauseOf(s, target) != "":
		return Harness
	case failed && m[served.Overloaded] == 0:
		return Errors
	case served.HelperIsLimit(m):
		return Helper
	// Full cores slow the queries too, and so fill the pool.
	case CoreShare(m) >= FullShare:
		return CPU
	case served.PoolIsLimit(m):
		return Pool
	// An event loop or a GIL cannot use a second core.
	case FillsOneCore(m):
		return CPU
	}
	return P99
}

// latenessExplains reports whether the harness was late enough to cause a step's failed requests or, if it had none, its p99.
func latenessExplains(m map[string]float64, failed bool, target float64) bool {
	// A harness that is this late sends requests in a bunch, which a service may refuse.
	const bunching = 0.02
	late := m[served.Lateness] + m[served.UpstreamLateness]
	if failed {
		return late >= bunching
	}
	return m[served.P99]-late <= target
}

// An OutsideCause is something beside the server and the client that may be why a step missed.
type OutsideCause string

// The outside causes.
const (
	Logins    OutsideCause = "logins"
	OtherLoad OutsideCause = "other load"
)

// OutsideCauseOf returns "" if the step's miss has none.
func OutsideCauseOf(s result.Step, target float64) OutsideCause {
	switch {
	case loginsExplain(s, target):
		return Logins
	case otherLoadExplains(s, target):
		return OtherLoad
	}
	return ""
}

// otherLoadExplains reports whether other processes left a server that computes no core to spare, or delayed it by enough.
// The client's lateness shows such a delay. A request meets it at each wake-up, of the client and of the server, and then in the queue that they leave.
// In a server that computes, that queue has no bound: a hold ends as soon as it has missed, so a short burst of other load can end it.
func otherLoadExplains(s result.Step, target float64) bool {
	const computes, felt, delaysOfRequest = 0.25, 0.1, 5
	m := s.Metrics
	share := m[OthersBusy] / cmp.Or(m[served.ServerCores], 1)
	starved := m[served.Busy] > computes && CoreShare(m)+share >= FullShare
	delayed := m[served.Lateness] > felt*target && (FellBehind(s) || m[served.Busy] > computes || m[served.P99]-delaysOfRequest*m[served.Lateness] <= target)
	return share > analysis.DisturbingShare && (starved || delayed)
}

// loginsExplain reports whether users who logged in again may be why a step missed: too much of its load was left
// out for them, or they took long enough to delay as many requests as were slow. That is never the server's limit.
func loginsExplain(s result.Step, target float64) bool {
	const delaysTail, delaysMedian = (1 - served.RankedShare) / 2, 0.25
	m := s.Metrics
	median, measured := m[served.P50]
	return served.LeftOutForLogins(m) && m[served.Overloaded] == 0 || m[served.LoggingIn] > delaysMedian || m[served.LoggingIn] > delaysTail && measured && median <= target
}

// FillsOneCore reports whether a server kept about one core busy.
func FillsOneCore(m map[string]float64) bool { return math.Abs(m[served.Busy]-1) <= 1-FullShare }

// backlogOf returns how many of a step's requests were still open at its end.
func backlogOf(s result.Step) float64 {
	return s.Metrics[served.Requests] - s.Metrics[served.Throughput]*s.Seconds - s.Metrics[served.Errors]
}

// FellBehind reports whether a queue grew during the step. A slight overload need not show in the
// step's p99, but a longer load would miss any target.
func FellBehind(s result.Step) bool {
	// The backlog may be this share of the requests, but no more than come in toleratedSeconds.
	const toleratedShare, toleratedSeconds, felt = 0.02, 0.25, 0.4
	m := s.Metrics
	// By chance alone, more requests may be in progress at the end than at the start.
	chance := 2*math.Sqrt(2*s.Rate*m[served.P50]) + 2
	backlog, tolerated := backlogOf(s), min(toleratedShare*m[served.Requests], toleratedSeconds*s.Rate)
	// A queue that grew throughout delayed the median by half its final length, and a stall at the end did not.
	return m[served.Overloaded] > 0 || backlog > max(tolerated, chance) && m[served.P50] >= felt*backlog/s.Rate
}

// harnessTookTheCores reports whether shared cores were full, more of the harness's work than of the server's.
func harnessTookTheCores(m map[string]float64) bool {
	return m[served.HarnessCores] == 0 && m[served.Busy] > 0 && CoreShare(m) >= FullShare && m[served.HarnessBusy] > m[served.Busy]
}

// CoreShare returns the share of the server's cores that was in use, by it and by whatever shared them.
func CoreShare(m map[string]float64) float64 {
	busy := m[served.Busy]
	if m[served.HarnessCores] == 0 {
		busy += m[served.HarnessBusy] + m[HelpersBusy]
	}
	return busy / cmp.Or(m[served.ServerCores], 1)
}

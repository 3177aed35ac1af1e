package guide

import (
	"slices"

	"concbench/internal/judge/analysis"
	"concbench/internal/lists"
	"concbench/internal/result"
)

// In a workload of this load the first event is a stall of the upstream. Its first request calls that, and its second does not.
const callingRequest, localRequest = 0, 1

// findStalling tells, for each server, whether a stall holds up the requests that do not need the upstream.
func (a *adviser) findStalling() {
	for _, kind := range []result.ServerKind{result.BareServer, result.StackServer} {
		ofKind := func(t analysis.Table) []analysis.Row {
			return lists.Filter(a.rows(t), func(r analysis.Row) bool { return r.Server == kind })
		}
		for _, row := range ofKind(a.pick(func(t analysis.Table) bool { return len(ofKind(t)) > 0 })) {
			a.Findings = append(a.Findings, a.stallFinding(row))
		}
	}
}

func (a *adviser) stallFinding(row analysis.Row) Finding {
	f, impacts := a.newFinding(row), row.Impacts()
	malformed := func(run result.Run) bool { return len(run.Impacts[0].ByRequest) <= localRequest }
	if len(impacts) == 0 || len(row.Unjudged) > 0 || slices.ContainsFunc(row.Runs, malformed) {
		return f
	}
	f.Stall = impacts[0]
	switch p99 := f.Stall.ByRequest[localRequest].P99; spread(row) {
	case Small:
		f.Standing, f.Kept = Fine, p99
	case Large:
		f.Standing, f.Broken = NeedsCare, p99
	default:
		f.Standing, f.Broken, f.Open = Near, p99, []int{row.ID}
	}
	return f
}

// spread sets the p99 of the local requests against that of those which met the stall. The effect is that of over half the runs.
func spread(row analysis.Row) Effect {
	const smallShare, largeShare = 0.15, 0.5
	votes := map[Effect]int{}
	for _, run := range row.Runs {
		calling, local := run.Impacts[0].ByRequest[callingRequest], run.Impacts[0].ByRequest[localRequest]
		switch {
		case local.Errors == 0 && local.P99 <= smallShare*calling.P99:
			votes[Small]++
		// Other load can hold up the local requests as a stall does.
		case !row.Disturbed && local.Affected && local.P99 >= largeShare*calling.P99:
			votes[Large]++
		}
	}
	for effect, count := range votes {
		if 2*count > len(row.Runs) {
			return effect
		}
	}
	return Borderline
}

// CallsHeld returns the most calls that a server had waiting in the stall.
func CallsHeld(f Finding) float64 {
	return slices.Max(append(lists.Map(f.Stall.Calls, func(c result.MockCalls) float64 { return c.MostAtOnce }), 0))
}

// Unbounded reports whether a server took on nearly every call that came during the stall.
func Unbounded(f Finding) bool {
	const nearlyAll = 0.8
	return f.Standing == Fine && CallsHeld(f) >= nearlyAll*f.Stall.ByRequest[callingRequest].Requests
}

func stallingRule(e Entry) Rule {
	switch {
	case e.has(NeedsCare):
		return IsolateCalls
	case slices.ContainsFunc(e.Findings, Unbounded):
		return BoundCalls
	case e.has(Fine) && !e.has(Near):
		return StallIsContained
	}
	return Unclear
}

package claims

import (
	"slices"
	"strings"

	"concbench/internal/judge/analysis"
	"concbench/internal/result"
	"concbench/internal/result/served"
)

// narrowed returns a row with the figures of the event and the request that a claim names. If it names
// neither, a p99 is still that of the worst event, which the calm rest of the run would dilute.
func narrowed(claim result.Claim, row analysis.Row) analysis.Row {
	if claim.Event == 0 && claim.Request == "" && (claim.Metric != served.P99 || len(row.Events) == 0) {
		return row
	}
	return row.Narrowed(claim.Event, claim.Request)
}

// doubtIfEventMissed keeps a claim from holding through an event that did not reach the server, or in which its request was not sent.
func (j *Judgement) doubtIfEventMissed(of []analysis.Row) {
	unsent := func(n result.NamedEffect) bool { return strings.EqualFold(n.Name, j.Request) && n.Requests == 0 }
	for _, row := range of {
		for i, impact := range row.Impacts() {
			switch {
			case j.Verdict != Holds || j.Event != 0 && j.Event != i+1 || !slices.Contains(served.EventFigures, j.Metric):
			case impact.Unreached:
				j.Verdict, j.Basis, j.Row, j.Term = Untestable, EventMissed, row, impact.Helper
			case slices.ContainsFunc(impact.ByRequest, unsent):
				j.Verdict, j.Basis, j.Row = Untestable, RequestUnsent, row
			}
		}
	}
}

// failIfEventsHideIt fails an upper bound on a figure that a server lacks through what its events did.
func (j *Judgement) failIfEventsHideIt(of []analysis.Row) {
	claimed := slices.ContainsFunc(of, func(row analysis.Row) bool { return row.ID == j.Row.ID })
	if j.Basis != TermAbsent || j.Term != j.Metric || len(j.Row.Events) == 0 {
		return
	}
	bounded := claimed && j.Max != nil
	impacts := j.Row.Impacts()
	switch named := func(n result.NamedEffect) bool { return n.Name == j.Request }; {
	case len(impacts) == 0:
		// That says nothing of a published claim on the events, but a service has not kept its user's.
		if j.Basis = UnwellBefore; bounded && j.Gate {
			j.Verdict = Fails
		}
	case !bounded:
	case j.Request != "" && !slices.ContainsFunc(impacts[0].ByRequest, named):
	case j.Metric == served.RecoveredAfter:
		j.Verdict, j.Basis = Fails, NotRecovered
	case slices.Contains([]string{served.P50, served.P99, served.Max}, j.Metric) && j.Row.Total(served.Errors) > 0:
		j.Verdict, j.Basis = Fails, AmongFailures
	}
}

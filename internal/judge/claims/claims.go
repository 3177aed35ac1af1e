// Package claims judges claims by the runs in a results file.
package claims

import (
	"slices"

	"concbench/internal/judge/analysis"
	"concbench/internal/judge/stats"
	"concbench/internal/judge/verdict"
	"concbench/internal/result"
	"concbench/internal/text/units"
)

// The verdicts of claims, beside analysis.Undecided, whose interval straddles an edge of the range.
const (
	Holds      analysis.Verdict = "holds"      // the whole interval is inside the range
	Fails      analysis.Verdict = "fails"      // the whole interval is outside it
	Untestable analysis.Verdict = "untestable" // a runtime, cores or a case is missing
)

// A Basis is what the verdict on a claim rests on.
type Basis int

// The bases. All from TooFewCores on make a claim untestable, but a service's fault makes it fail.
const (
	ByInterval    Basis = iota
	ByStatus            // the claim is about the status of its cases
	BrokeDown           // a server collapsed
	Unanswered          // so badly that it has no figure
	UnwellBefore        // a server was overloaded before its first event
	NotRecovered        // it was not seen to recover from one
	AmongFailures       // so many requests failed in one that the latency is not known

	TooFewCores
	CaseAbsent // the file has no run of a case
	CaseNotOK
	MetricUnjudged // the metric is among the row's Unjudged
	EventMissed    // the server made no call to the helper, named in Term, of an event
	RequestUnsent  // no request of the claim's name was sent in an event
	NoCase
	SameCase // a case is compared only with itself
	UnlikeMachines
	Indivisible    // the Pair has no runs whose ratio can be taken
	SlopeWithTerms // a slope is given a minus, a per or every_run
	NoSlope
	FlatDivisor // the slope to divide by may be 0
	ZeroDivisor
	TermAbsent
	BaselineUnlike // the empty program ran on an unlike machine
	BaselineAbsent
)

// IsCollapse reports whether a verdict rests on a server that gave way, and not on an interval.
func (b Basis) IsCollapse() bool { return b >= BrokeDown && b <= AmongFailures }

// A Judgement is a claim with its verdict.
type Judgement struct {
	result.Claim
	Verdict analysis.Verdict
	Basis   Basis
	// Row is the one that the Basis is about, if it is about one. Term is the metric or parameter that it lacks.
	Row  analysis.Row
	Term string
	// Measured is the quantity, or nil if there is none. Of several pairs of cases it is the one
	// that decides the verdict, and Pair then has their contenders.
	Measured *stats.Estimate
	Unit     string
	Pair     []string
	// Disturbed is set if other load disturbed the runs of any of the cases.
	Disturbed bool
	Caveats   []Caveat
	// Open holds the IDs of the cases whose further runs could settle an undecided claim.
	Open []int
	// AtFileSizes is set if a built-in claim on a slope was judged at whatever sizes the file has.
	AtFileSizes bool

	onSlope bool
}

// Judge judges claims by the runs in a file.
func Judge(file *result.File, claims []result.Claim) []Judgement {
	e := evaluator{analysis.Open(file)}
	var judgements []Judgement
	for _, claim := range claims {
		judgement := e.judge(claim)
		judgement.doubtCollapseUnderLoad()
		judgements = append(judgements, judgement)
	}
	return judgements
}

// JudgeBest judges each claim in the first of its forms that the file can test. Every list in
// forms has the same claims in the same order, at other sizes or core counts.
func JudgeBest(file *result.File, forms [][]result.Claim) []Judgement {
	var best []Judgement
	for _, claims := range forms {
		judgements := Judge(file, claims)
		if best == nil {
			best = judgements
		}
		for i, j := range judgements {
			if best[i].Verdict == Untestable && (j.Verdict != Untestable || best[i].Basis == CaseAbsent) {
				best[i] = j
			}
		}
	}
	for i := range best {
		best[i].AtFileSizes = best[i].onSlope
	}
	return best
}

// An evaluator judges claims on one file.
type evaluator struct{ file *analysis.View }

func (e evaluator) judge(claim result.Claim) Judgement {
	rows := make([]analysis.Row, 0, len(claim.Of)+len(claim.Over))
	for i, selector := range slices.Concat(claim.Of, claim.Over) {
		found, known := e.file.Find(selector.Key())
		wanted := analysis.Row{Case: result.Case{Workload: selector.Workload, Params: selector.Params, Cores: selector.Cores, Contender: selector.Contender}}
		switch {
		case selector.Cores < claim.MinCores:
			return *untestable(claim, TooFewCores, wanted)
		case !known:
			return *untestable(claim, CaseAbsent, wanted)
		}
		row := e.file.Row(found)
		if row.Status != result.OK && row.Status != claim.Status {
			blocked := untestable(claim, CaseNotOK, row)
			// A service that does not answer keeps no promise.
			if i < len(claim.Of) && row.IsService() && row.Status.Fault() {
				blocked.Verdict = Fails
			}
			return *blocked
		}
		if slices.Contains(row.Unjudged, claim.Metric) {
			return *untestable(claim, MetricUnjudged, row)
		}
		rows = append(rows, row)
	}
	if len(claim.Of) == 0 {
		return *untestable(claim, NoCase, analysis.Row{})
	}
	if slices.ContainsFunc(rows, func(r analysis.Row) bool { return e.file.KindOf(r.Case) != e.file.KindOf(rows[0].Case) }) {
		return *untestable(claim, UnlikeMachines, rows[0])
	}
	if claim.Status != "" {
		return judgeStatus(claim, rows)
	}
	judgement := e.judgeQuantity(claim, rows[:len(claim.Of)], rows[len(claim.Of):])
	judgement.Disturbed = slices.ContainsFunc(rows, func(r analysis.Row) bool { return r.Disturbed })
	w := e.file.WorkloadOf(rows[0].Case)
	if judgement.Verdict == Untestable {
		judgement.failIfEventsHideIt(rows[:len(claim.Of)])
		judgement.failIfUnanswered(rows[:len(claim.Of)], w)
		return judgement
	}
	if i := slices.IndexFunc(rows[:len(claim.Of)], analysis.Row.Collapsed); i >= 0 {
		judgement.allowForCollapse(rows[i], w.Unit(claim.Metric) == units.Seconds)
	}
	if judgement.onSlope = analysis.IsSlope(w, claim.Metric); judgement.onSlope {
		e.addSlopeWarnings(rows)
	}
	judgement.Caveats = caveatsOn(claim.Metric, rows)
	judgement.doubtIfEventMissed(rows[:len(claim.Of)])
	return judgement
}

func untestable(claim result.Claim, basis Basis, row analysis.Row) *Judgement {
	return &Judgement{Claim: claim, Verdict: Untestable, Basis: basis, Row: row}
}

func judgeStatus(claim result.Claim, rows []analysis.Row) Judgement {
	for _, row := range rows {
		if row.Status != claim.Status {
			return Judgement{Claim: claim, Verdict: Fails, Basis: ByStatus, Row: row}
		}
	}
	return Judgement{Claim: claim, Verdict: Holds, Basis: ByStatus, Row: rows[0]}
}

// judgeQuantity requires the claim of every pair of cases, so one pair that fails is enough.
func (e evaluator) judgeQuantity(claim result.Claim, of, over []analysis.Row) Judgement {
	var sides [][]analysis.Row
	for _, a := range of {
		if len(over) == 0 {
			sides = append(sides, []analysis.Row{a})
		}
		for _, b := range over {
			if a.ID != b.ID {
				sides = append(sides, []analysis.Row{a, b})
			}
		}
	}
	if len(sides) == 0 {
		return *untestable(claim, SameCase, of[0])
	}
	alpha := verdict.DesignOf(e.file.Header.Settings.Runs).Alpha()
	var judgement Judgement
	var open []int
	for i, rows := range sides {
		estimate, unit, blocked := e.quantity(claim, rows, alpha)
		// A claim holds only if every pair does, but any one of them can make it fail.
		if blocked == nil && len(sides) > 1 && verdictOn(claim, estimate) == Fails {
			estimate, unit, blocked = e.quantity(claim, rows, alpha/float64(len(sides)))
		}
		if blocked != nil {
			return *blocked
		}
		pair := Judgement{Claim: claim, Verdict: verdictOn(claim, estimate), Measured: &estimate, Unit: unit}
		for _, row := range rows {
			if pair.Verdict == analysis.Undecided {
				open = append(open, e.inputs(claim, row)...)
			}
			if len(sides) > 1 {
				pair.Pair = append(pair.Pair, row.Contender)
			}
		}
		if i == 0 || pair.weakerThan(judgement) {
			judgement = pair
		}
	}
	if judgement.Verdict == analysis.Undecided {
		slices.Sort(open)
		judgement.Open = slices.Compact(open)
	}
	return judgement
}

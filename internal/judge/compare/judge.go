package compare

import (
	"math"
	"slices"

	"concbench/internal/judge/analysis"
	"concbench/internal/result"
	"concbench/internal/result/served"
)

// A Verdict says how a case, or one of its metrics, changed.
type Verdict string

// The verdicts.
const (
	Broke      Verdict = "broke"      // it was ok, and is not
	Worse      Verdict = "worse"      // shown to have lost more than the drift
	Changed    Verdict = "changed"    // an untimed case was seen to do something else
	Undecided  Verdict = "undecided"  // the runs cannot tell
	Better     Verdict = "better"     // shown to have gained more than the drift
	Fixed      Verdict = "fixed"      // it was not ok, and is
	NoChange   Verdict = "no change"  // within the drift, by an interval narrow enough to say so
	Unmeasured Verdict = "unmeasured" // it is ok in neither file, or has no metric that was asked for
)

// Verdicts lists the verdicts, the most serious first. A case takes the most serious of its held measures'.
var Verdicts = []Verdict{Broke, Worse, Changed, Undecided, Better, Fixed, NoChange, Unmeasured}

func moreSerious(a, b Verdict) Verdict {
	return Verdicts[min(slices.Index(Verdicts, a), slices.Index(Verdicts, b))]
}

// A Change is one case in both files.
type Change struct {
	Workload result.Workload
	Old, New analysis.Row
	Verdict  Verdict
	Basis    CaseBasis
	Measures []Measure
	// Fails is set if the case fails the gate, and Unjudged if its Basis keeps it from passing.
	Fails, Unjudged bool
}

// A CaseBasis is what the verdict on a case rests on.
type CaseBasis int

// The bases of a case's verdict.
const (
	ByMeasures           CaseBasis = iota
	ByOutcome                      // it is untimed
	ByStatus                       // it is not ok in some file
	LacksMetrics                   // it has none of the metrics that were asked for
	RankingNotCompared             // its ranking metric is absent, or means nothing
	Collapsed                      // a server kept up with its load, and no longer does
	CollapsedUnderLoad             // so it did, but other load disturbed it
	OtherReplies                   // the size of a service's replies changed widely
	MoreFailures                   // a server fails more of its requests, though not so many that it collapsed
	MissesTarget                   // a server met the target of `advise`, and now misses it
	MayMissTarget                  // it met the target, and now neither meets it nor is shown to miss it
	NotSteady                      // it had a steady capacity, and now gets worse the longer it runs
	OtherEvents                    // its load has different events in the two files
	EventMissed                    // an event reached the server, and no longer does
	Unrecovered                    // a server recovered from an event, and no longer does
	UnrecoveredUnderLoad           // so it did, but other load or the harness disturbed it
)

// Broke reports whether the case stopped doing what it did, whatever its figures are.
func (change Change) Broke() bool { return change.Verdict == Broke || change.Basis == Collapsed }

func (change *Change) add(m Measure) {
	if change.Measures = append(change.Measures, m); m.Held {
		change.Verdict, change.Fails = moreSerious(change.Verdict, m.Verdict), change.Fails || m.Fails
	}
}

func (r Rules) judge(w result.Workload, before, after analysis.Row) Change {
	change := Change{Workload: w, Old: before, New: after, Verdict: NoChange, Basis: ByStatus}
	switch wasOK, isOK := before.Status == result.OK, after.Status == result.OK; {
	case w.Untimed && before.Status.Conclusive() && after.Status.Conclusive():
		if change.Basis = ByOutcome; !before.ObservedAlike(after) {
			change.Verdict = Changed
		}
	case wasOK && !isOK:
		change.Verdict, change.Fails = Broke, r.FailOver != nil
	case !wasOK && isOK:
		change.Verdict = Fixed
	case !wasOK:
		change.Verdict, change.Unjudged = Unmeasured, after.Status.Fault()
	case len(before.Events)+len(after.Events) > 0:
		change.Basis = ByMeasures
		r.judgeEvents(&change)
	default:
		change.Basis = ByMeasures
		r.judgeFigures(&change)
	}
	return change
}

// judgeFigures judges a case that is ok in both files.
func (r Rules) judgeFigures(change *Change) {
	w, before, after := change.Workload, change.Old, change.New
	shown, held := r.metricsOf(w, before, after)
	for _, metric := range shown {
		change.add(r.measure(w, metric, slices.Contains(held, metric), before, after))
	}
	switch {
	case len(r.Metrics) > 0 && len(held) == 0:
		change.Verdict, change.Basis = Unmeasured, LacksMetrics
	case len(r.Metrics) == 0 && !slices.Contains(held, w.RankedBy):
		change.Basis = RankingNotCompared
		if before.Unranked != after.Unranked || len(held) == 0 || has(before, w.RankedBy) != has(after, w.RankedBy) ||
			servesRequests(after) && !sameRuns(w, before, after) {
			change.Verdict, change.Unjudged = moreSerious(change.Verdict, Undecided), true
		}
	}
	if after.RepliesDiffer(before) {
		change.Basis, change.Unjudged = OtherReplies, true
	}
	if servesRequests(after) && r.failsMore(before, after) {
		change.Verdict, change.Basis, change.Unjudged = moreSerious(change.Verdict, Undecided), MoreFailures, true
	}
	// Other load can make a server fall behind, so a disturbed one is left to its figures.
	if !before.FellBehind && !before.FailedTooMany && after.Collapsed() {
		if change.Basis = Collapsed; after.Disturbed {
			change.Basis, change.Unjudged = CollapsedUnderLoad, true
			return
		}
		if change.Fails = r.FailOver != nil; change.Verdict != Worse || len(after.Runs) == 1 {
			change.Verdict = Broke
		}
	}
}

// failsMore reports whether a server failed more requests than its old share of failures, drift and chance
// explain. One is enough if it failed none before.
func (r Rules) failsMore(before, after analysis.Row) bool {
	const deviations = 3
	expected := before.Total(served.Errors) / max(1, before.Total(served.Requests)) * after.Total(served.Requests)
	return after.Total(served.Errors) > r.band()*expected+deviations*math.Sqrt(expected)
}

package wording

import (
	"cmp"
	"fmt"
	"strings"

	"concbench/internal/judge/analysis"
	"concbench/internal/judge/claims"
	"concbench/internal/lists"
	"concbench/internal/text/units"
)

// PublishedOn explains the letters by which the built-in claims name the machines of their published figures.
const PublishedOn = "Published on A: Apple M2 Max, 12 cores. B: Apple Silicon, Java 21 in Docker. C: Linux, 16 cores."

// ClaimRange says when a claim holds.
func ClaimRange(j claims.Judgement) string {
	show := func(edge *float64) string { return units.Format(*edge, j.Unit) }
	var text string
	switch {
	case j.Status != "":
		return string(j.Status)
	case j.Min != nil && j.Max != nil:
		text = show(j.Min) + " to " + show(j.Max)
	case j.Above != nil && j.Max != nil:
		text = "over " + show(j.Above) + ", up to " + show(j.Max)
	case j.Min != nil:
		text = "at least " + show(j.Min)
	case j.Above != nil:
		text = "over " + show(j.Above)
	case j.Max != nil:
		text = "at most " + show(j.Max)
	}
	if j.EveryRun {
		text += " in every run"
	}
	return text
}

// ClaimSizes names the sizes at which a built-in claim was judged, and is "" for any other claim.
func ClaimSizes(j claims.Judgement) string {
	if j.AtFileSizes {
		return "the file's"
	}
	return j.Sizes
}

// ClaimPair names the cases that decided a claim on several, and is "" for a claim on one.
func ClaimPair(j claims.Judgement) string { return strings.Join(j.Pair, " ÷ ") }

// ClaimReason is the clause that says why a claim got its verdict.
func ClaimReason(j claims.Judgement) string {
	if j.Disturbed && (j.Basis == claims.ByInterval || j.Basis.IsCollapse()) {
		return describeBasis(j) + "; other load disturbed the runs"
	}
	return describeBasis(j)
}

func describeBasis(j claims.Judgement) string {
	row := j.Row
	switch j.Basis {
	case claims.TooFewCores:
		return fmt.Sprintf("it needs %d cores, and there are %d", j.MinCores, row.Cores)
	case claims.CaseAbsent:
		return fmt.Sprintf("the file has no run of %s on %s %s", row.Contender, row.Workload, row.Params)
	case claims.CaseNotOK:
		return fmt.Sprintf("%s is %s: %s", row.Contender, row.Status, row.Reason)
	case claims.MetricUnjudged:
		return fmt.Sprintf("the %s of %s is not judged: %s", j.Metric, row.Contender, Unranked(row))
	case claims.EventMissed:
		return fmt.Sprintf("%s made no call to %s during its event, so that tested nothing", row.Contender, j.Term)
	case claims.RequestUnsent:
		return fmt.Sprintf("%s was sent no request %s during the event, so that tested nothing. Raise its weight or the rate", row.Contender, j.Request)
	case claims.NoCase:
		return "it names no case"
	case claims.SameCase:
		return "it compares a case with itself"
	case claims.UnlikeMachines:
		return "its cases ran on unlike machines"
	case claims.Indivisible:
		return fmt.Sprintf("%s have no runs whose %s can be divided", units.List(j.Pair), j.Metric)
	case claims.SlopeWithTerms:
		return j.Metric + " is a slope, which takes no minus, per or every_run"
	case claims.NoSlope:
		return fmt.Sprintf("%s has no %s, which takes runs at two sizes or more", row.Contender, j.Metric)
	case claims.FlatDivisor:
		return fmt.Sprintf("the %s of %s is too near 0 to divide by", j.Metric, row.Contender)
	case claims.ZeroDivisor:
		return fmt.Sprintf("%s of %s is 0, and the claim divides by it", j.Per, row.Contender)
	case claims.TermAbsent:
		return row.Contender + " has no " + j.Term
	case claims.BaselineUnlike:
		return "the empty program of " + row.Runtime + " ran on an unlike machine"
	case claims.BaselineAbsent:
		return "the empty program of " + row.Runtime + " was not measured"
	case claims.ByStatus:
		if j.Verdict == claims.Holds {
			return cmp.Or(row.Reason, "it is "+string(j.Status))
		}
		return fmt.Sprintf("%s is %s", row.Contender, row.Status)
	case claims.Unanswered:
		return fmt.Sprintf("%s broke down (%s), and left too many requests unanswered to have a %s", row.Contender, Unranked(row), j.Metric)
	case claims.UnwellBefore:
		return row.Contender + " did not keep up even before the first event"
	case claims.NotRecovered:
		return notRecovered(j)
	case claims.AmongFailures:
		return fmt.Sprintf("%s failed too many requests to have a %s", row.Contender, j.Metric)
	case claims.BrokeDown:
		if j.Verdict == claims.Fails {
			return fmt.Sprintf("%s broke down (%s), and its figure is outside the range (%s)", row.Contender, Unranked(row), ClaimRange(j))
		}
		return fmt.Sprintf("%s broke down (%s), so its figure settles nothing", row.Contender, Unranked(row))
	}
	return describeInterval(j)
}

func describeInterval(j claims.Judgement) string {
	subject := "the interval"
	if j.EveryRun {
		subject = "the span of the runs"
	}
	subject = Join(" of ", subject, ClaimPair(j))
	switch {
	case j.Verdict == claims.Holds:
		return fmt.Sprintf("%s is inside the range (%s)", subject, ClaimRange(j))
	case j.Verdict == claims.Fails && j.EveryRun:
		return fmt.Sprintf("%s leaves the range (%s)", subject, ClaimRange(j))
	case j.Verdict == claims.Fails:
		return fmt.Sprintf("%s is outside the range (%s)", subject, ClaimRange(j))
	case !j.Measured.Bounded:
		return "one run gives no interval"
	}
	return fmt.Sprintf("%s straddles an edge of the range (%s)", subject, ClaimRange(j))
}

// ClaimCaveats gives each warning that bears on a claim once, after the rows that have it and what their proofs showed.
func ClaimCaveats(j claims.Judgement) []string {
	var texts []string
	holders := map[string][]string{}
	for _, caveat := range j.Caveats {
		text := Warning(caveat.Row, caveat.Warning)
		texts, holders[text] = lists.AppendNew(texts, text), lists.AppendNew(holders[text], describeHolder(caveat.Row))
	}
	return lists.Map(texts, func(text string) string { return strings.Join(holders[text], "; ") + ": " + text })
}

func describeHolder(row analysis.Row) string { return Join(", ", row.Contender, Proof(row)) }

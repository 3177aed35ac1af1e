package wording

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"concbench/internal/judge/compare"
	"concbench/internal/result/served"
	"concbench/internal/text/suggest"
	"concbench/internal/text/units"
)

// ChangeReason is the clause that explains a case's verdict where its measures do not, or "".
func ChangeReason(rules compare.Rules, change compare.Change) string {
	before, after := change.Old, change.New
	switch change.Basis {
	case compare.ByOutcome:
		if change.Verdict == compare.Changed {
			return fmt.Sprintf("was “%s”, and is “%s”", Observed(before), Observed(after))
		}
		return Observed(after)
	case compare.ByStatus:
		text := fmt.Sprintf("was %s, and is %s", before.Status, after.Status)
		if change.Verdict == compare.Broke {
			return Join(": ", text, after.Reason)
		}
		return text
	case compare.LacksMetrics:
		return "it does not have " + strings.Join(rules.Metrics, " or ")
	case compare.RankingNotCompared:
		return fmt.Sprintf("its %s is not compared: %s", change.Workload.RankedBy, cmp.Or(Unranked(after), Unranked(before), "a file lacks it"))
	case compare.Collapsed:
		return "kept up, and no longer does: " + Unranked(after)
	case compare.CollapsedUnderLoad:
		return "kept up, and no longer does, which other load may have caused: " + Unranked(after)
	case compare.OtherReplies:
		return "the size of its replies changed widely, so it may not do the same work"
	case compare.MoreFailures:
		return fmt.Sprintf("it failed %s of %s requests, against %s of %s before", units.Whole(after.Total(served.Errors)),
			units.Whole(after.Total(served.Requests)), units.Whole(before.Total(served.Errors)), units.Whole(before.Total(served.Requests)))
	case compare.OtherEvents:
		return "its events differ in the two files, so its figures do not compare"
	case compare.EventMissed:
		return "it no longer calls the helper of an event, so that event is not compared"
	case compare.Unrecovered:
		return "recovered from an event, and no longer does"
	case compare.UnrecoveredUnderLoad:
		return "recovered from an event, and no longer does, which other load may have caused"
	case compare.MissesTarget:
		return "met the target, and now misses it"
	case compare.MayMissTarget:
		return "met the target, and is no longer shown to"
	case compare.NotSteady:
		return "had a steady capacity, and now has none"
	}
	return ""
}

// bases has each basis of a measure as a clause, and what would settle a doubt.
var bases = map[compare.Basis]struct{ clause, remedy string }{
	compare.ZeroInOne:      {clause: "it is 0 in every run of one file, and not in the other"},
	compare.BeyondLoad:     {clause: "the change is more than other load or the harness's lateness can explain"},
	compare.ByPlainGap:     {clause: "too few runs, or a wild one, leave no narrow interval, but the usual runs of the two files lie far apart"},
	compare.NewLacksIt:     {clause: "the new file lacks it"},
	compare.FileLacksIt:    {"a file lacks it", "measure both versions again in the same way, or leave it out with --metric"},
	compare.MoreBadRuns:    {"more of the new runs than of the old are far worse than the rest", "repeat the runs on a quiet machine, and if that stays, look for a stall"},
	compare.WithinLateness: {"the client's own lateness can explain a change of this size", "measure both versions with more --runs"},
	compare.OtherLoad:      {"other load or the harness's lateness can explain or hide a change of this size", "repeat the runs on a quiet machine"},
	compare.NoRatio:        {clause: "a figure is zero or less, so there is no ratio"},
	compare.TooFewRuns:     {"too few runs for an interval", "use --runs 15"},
	compare.WideInterval:   {"the interval allows both drift and a real change", "more runs will narrow it"},
	compare.OtherTarget:    {"the two searches held different targets", "give both the same --p99"},
	compare.NoLimit:        {"a search did not find both a rate that was met and one that was missed", "the table of `concbench report FILE` says what ended it"},
	compare.WideBracket:    {"the rates that were met and missed lie too far apart", "repeat `advise` with --runs 3"},
}

// Measure names a metric with the part of a load with events that it is of, as "p99 of home in event 2".
func Measure(m compare.Measure) string {
	name := Join(" of ", m.Metric, m.Request)
	if m.Event > 0 {
		name += fmt.Sprint(" in event ", m.Event)
	}
	return name
}

// MeasureReason explains a metric's verdict where its interval does not, and is otherwise "".
func MeasureReason(m compare.Measure) string {
	if m.Basis == compare.Unranked {
		return "not ranked: " + Unranked(m.Obstacle)
	}
	return Join("; ", bases[m.Basis].clause, bases[m.Basis].remedy)
}

// GateDoubt says why a held metric is shown neither to pass the gate nor to fail it, and how to settle that.
func GateDoubt(m compare.Measure) string {
	switch m.Doubt {
	case compare.NoBasis:
		return ""
	case compare.Unranked:
		return "not ranked: " + Unranked(m.Obstacle) + "; `concbench report FILE` has the remedy"
	case compare.WideInterval:
		return "the runs allow a change on either side of the limit; measure both versions with more --runs"
	}
	return Join("; ", bases[m.Doubt].clause, bases[m.Doubt].remedy)
}

// RefusedMetric says why a metric cannot be held, and what to do.
func RefusedMetric(m compare.RefusedMetric) string {
	if m.OnlyInNew {
		return fmt.Sprintf("the old file has no metric %q in a case that both files have. Measure it again", m.Name)
	}
	return suggest.Unknown("metric", m.Name, m.Valid).Error() + ". Only the metrics of the cases that both files have can be held"
}

// Change writes a ratio as a change: 1.4 is +40.0%.
func Change(ratio float64) string {
	switch percent := 100 * (ratio - 1); {
	case math.Abs(percent) < 0.05:
		return "0.0%"
	case percent >= 1e6:
		return fmt.Sprintf("%+.0e%%", percent)
	case percent >= 99.95:
		return "+" + units.Whole(percent) + "%"
	default:
		return fmt.Sprintf("%+.1f%%", percent)
	}
}

// Bounds gives the changes that the runs allow, or "". It leaves out a bound that says nothing: one
// that is far from the change itself, and does not even tell its direction.
func Bounds(m compare.Measure) string {
	const far = 3
	centre := 1.0
	if m.Ratio != nil {
		centre = m.Ratio.Median
	}
	hasLeast, hasMost := m.Least > min(1, centre/far), m.Most > 0 && m.Most < max(1, centre*far)
	switch {
	case hasLeast && hasMost:
		return span(Change(m.Least), Change(m.Most))
	case hasLeast:
		return Change(m.Least) + " or more"
	case hasMost:
		return Change(m.Most) + " or less"
	}
	return ""
}

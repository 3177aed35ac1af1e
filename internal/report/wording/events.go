package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"concbench/internal/judge/analysis"
	"concbench/internal/judge/claims"
	"concbench/internal/lists"
	"concbench/internal/result"
	"concbench/internal/result/served"
	"concbench/internal/text/units"
)

// Event says in a few words what goes wrong, as "prices takes 2 s".
func Event(e result.Event) string {
	switch {
	case e.Helper == "":
		return fmt.Sprintf("the rate is %g×", e.Rate)
	case e.Pause:
		return e.Helper + " is paused"
	case e.Status == 0:
		return fmt.Sprintf("%s takes %g s", e.Helper, e.Wait)
	case e.Wait == 0:
		return fmt.Sprintf("%s answers %d", e.Helper, e.Status)
	}
	return fmt.Sprintf("%s answers %d after %g s", e.Helper, e.Status, e.Wait)
}

// TimedEvent is Event with its times.
func TimedEvent(e result.Event) string {
	return fmt.Sprintf("%s from %g to %.6g s", Event(e), e.At, e.End())
}

// Recovery writes the seconds of one, which are known to a tenth.
func Recovery(after float64) string { return fmt.Sprintf("%.1f s", after) }

// AffectedRequests names those of a mix that an event slowed or failed.
func AffectedRequests(impact analysis.Impact) string {
	affected := lists.Filter(impact.ByRequest, func(n result.NamedEffect) bool { return n.Affected })
	switch {
	case len(affected) == 0 && impact.Unreached:
		return "not reached"
	case len(affected) == 0:
		return "none"
	case len(affected) == len(impact.ByRequest):
		return "all"
	}
	return strings.Join(lists.Map(affected, func(n result.NamedEffect) string { return n.Name }), ", ")
}

// eventsVerdict is ServiceVerdict for a row that is OK and has events.
func eventsVerdict(row analysis.Row, load string) string {
	impacts := row.Impacts()
	switch {
	case len(row.Unjudged) > 0:
		return fmt.Sprintf("%s is not judged at %s: %s.", row.Contender, load, Unranked(row))
	case len(impacts) == 0:
		return fmt.Sprintf("%s did not keep up with %s even before the first event, so the events show nothing. Lower the rate.", row.Contender, load)
	}
	text := fmt.Sprintf("%s at %s.", row.Contender, load)
	for i, impact := range impacts {
		text += " When " + TimedEvent(impact.Event)
		last := served.LastToEnd(row.Events, i)
		if i > 0 && impacts[i-1].Unrecovered > 0 {
			text += ", before it has recovered"
		}
		if text += ", " + describeImpact(impact, len(row.Runs)); last != i {
			text += fmt.Sprintf(" (counted from the end of event %d, which it runs into)", last+1)
		}
		text += "."
	}
	if row.Disturbed && slices.ContainsFunc(impacts, func(impact analysis.Impact) bool { return impact.Unrecovered > 0 }) {
		text += " Other load disturbed the runs, which may be why."
	}
	return text
}

func describeImpact(impact analysis.Impact, runs int) string {
	if impact.Unreached && !impact.Affected {
		return "nothing is tested, since it makes no call to " + impact.Helper + ". If it should, check its `needs` and `env`"
	}
	if !impact.Affected && impact.Errors == 0 && impact.RecoveredAfter != nil && *impact.RecoveredAfter == 0 {
		return "p99 is " + seconds(impact.P99) + " with no errors, and no request is clearly hit"
	}
	harm := "p99 is " + seconds(impact.P99) + " with no errors"
	if impact.Errors > 0 {
		harm = "it fails " + units.Plural(int64(impact.Errors), "request")
	}
	if hit := AffectedRequests(impact); len(impact.ByRequest) > 1 && slices.ContainsFunc(impact.ByRequest, func(n result.NamedEffect) bool { return n.Affected }) {
		harm += " (hit: " + hit + ")"
	}
	switch {
	case impact.Unrecovered == runs:
		return fmt.Sprintf("%s, and it never settles back to normal in the %g s that follow", harm, impact.Watched)
	case impact.Unrecovered > 0:
		return fmt.Sprintf("%s, and in %d of %d runs it never settles back to normal in the %g s that follow", harm, impact.Unrecovered, runs, impact.Watched)
	case *impact.RecoveredAfter == 0:
		return harm + ", and new requests are back to normal at once"
	}
	return fmt.Sprintf("%s, and it is back to normal %s after the end", harm, Recovery(*impact.RecoveredAfter))
}

// notRecovered is the reason of a claim that fails for want of a recovery, which may only not have been waited for.
func notRecovered(j claims.Judgement) string {
	text := j.Row.Contender + " was not seen to recover in the time that followed the event"
	for i, impact := range j.Row.Impacts() {
		if impact.Unrecovered > 0 && (j.Event == 0 || j.Event == i+1) && j.Max != nil && len(j.Over) == 0 && !served.ShowsRecovery(impact.Watched, *j.Max) {
			return fmt.Sprintf("%s, but those %g s are too few to show a recovery of %g s. Leave more time after event %d", text, impact.Watched, *j.Max, i+1)
		}
	}
	return text
}

// eventsFinding is Finding's sentence for a table whose load has events. It has one for each.
func eventsFinding(t analysis.Table) string {
	type line struct {
		name string
		analysis.Impact
	}
	var sentences []string
	for i, event := range t.Rows[0].Events {
		var lines []line
		for _, row := range t.Rows {
			if impacts := row.Impacts(); len(impacts) > i && len(row.Unjudged) == 0 && (!impacts[i].Unreached || impacts[i].Affected) {
				lines = append(lines, line{row.Contender, impacts[i]})
			}
		}
		if len(lines) == 0 {
			continue
		}
		named := func(some []line) string {
			if len(some) == len(t.Rows) && len(some) > 1 {
				return "every row"
			}
			return units.List(lists.Map(some, func(l line) string { return l.name }))
		}
		var clauses []string
		spread := lists.Filter(lines, func(l line) bool { return len(l.ByRequest) > 1 && AffectedRequests(l.Impact) == "all" })
		if event.Helper != "" && len(spread) > 0 {
			clauses = append(clauses, "all requests suffer in "+named(spread))
		}
		byErrors := func(a, b line) int { return cmp.Compare(a.Errors, b.Errors) }
		// A row that drops requests can recover the soonest, so its recovery alone would flatter it.
		if most, fewest := slices.MaxFunc(lines, byErrors), slices.MinFunc(lines, byErrors); most.Errors > 2*fewest.Errors {
			clauses = append(clauses, fmt.Sprintf("errors range from %s to %s (%s)", units.Whole(fewest.Errors), units.Whole(most.Errors), most.name))
		} else if most.Errors > 0 {
			clauses = append(clauses, "errors reach "+units.Whole(most.Errors))
		}
		recovered, subject := lists.Filter(lines, func(l line) bool { return l.Unrecovered == 0 }), "recovery takes "
		if down := lists.Filter(lines, func(l line) bool { return l.Unrecovered > 0 }); len(down) > 0 {
			clauses, subject = append(clauses, fmt.Sprintf("%s failed to settle back to normal in %g s", named(down), down[0].Watched)), "for the rest, recovery takes "
		}
		if len(recovered) > 0 {
			slowest := slices.MaxFunc(recovered, func(a, b line) int { return cmp.Compare(*a.RecoveredAfter, *b.RecoveredAfter) })
			if *slowest.RecoveredAfter == 0 {
				clauses = append(clauses, subject+"no time")
			} else {
				clauses = append(clauses, fmt.Sprintf("%sup to %s (%s)", subject, Recovery(*slowest.RecoveredAfter), slowest.name))
			}
		}
		sentences = append(sentences, "When "+Event(event)+", "+strings.Join(clauses, "; "))
	}
	return cmp.Or(strings.Join(sentences, ". "), "No event was judged")
}

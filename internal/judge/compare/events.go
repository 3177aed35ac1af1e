package compare

import (
	"maps"
	"slices"

	"concbench/internal/judge/analysis"
	"concbench/internal/judge/stats"
	"concbench/internal/lists"
	"concbench/internal/result"
	"concbench/internal/result/served"
)

// floors has the seconds that any shorter figure of an event counts as. A ratio of such times would be noise, and one to 0 has no size.
var floors = map[string]float64{served.RecoveredAfter: 1, served.P99: analysis.EventLateness}

// A Part is the event, counted from 1, and the requests of one name, that a measure is of. A zero stands for all.
type Part struct {
	Event   int
	Request string
}

// Of returns a row with the figures of the part, if the metric has parts.
func (p Part) Of(row analysis.Row, metric string) analysis.Row {
	if len(row.Events) == 0 || !slices.Contains(served.RequestFigures, metric) {
		return row
	}
	return row.Narrowed(p.Event, p.Request)
}

// among reports whether the part has the figure of one of some events.
func (p Part) among(events []int, metric string) bool {
	return slices.Contains(served.RequestFigures, metric) && slices.Contains(events, max(1, p.Event))
}

// partsOf returns those in which a metric is compared, so that the worst event or request cannot hide a loss in another.
func partsOf(row analysis.Row, metric string) (parts []Part) {
	impacts := row.Impacts()
	if !slices.Contains(served.RequestFigures, metric) || len(impacts) == 0 {
		return []Part{{}}
	}
	for i, impact := range impacts {
		var part Part
		if len(impacts) > 1 {
			part.Event = i + 1
		}
		if parts = append(parts, part); metric != served.RecoveredAfter && len(impact.ByRequest) > 1 {
			parts = append(parts, lists.Map(impact.ByRequest, func(n result.NamedEffect) Part { return Part{part.Event, n.Name} })...)
		}
	}
	return parts
}

// judgeEvents judges a case that is ok in both files, and has events in either.
func (r Rules) judgeEvents(change *Change) {
	w, before, after := change.Workload, change.Old, change.New
	if !slices.Equal(before.Events, after.Events) {
		change.Verdict, change.Basis, change.Unjudged = Undecided, OtherEvents, true
		return
	}
	missedEvents := eventsWhere(before, after, func(was, is analysis.Impact) bool { return is.Unreached && !is.Affected && !was.Unreached })
	held := r.Metrics
	if len(held) == 0 {
		held = []string{served.RecoveredAfter, served.Errors, served.P99, result.Memory}
	}
	for _, metric := range lists.AppendNew(slices.Clone(held), served.CallsMultiplied) {
		for _, part := range partsOf(before, metric) {
			if was, is := part.Of(before, metric), part.Of(after, metric); has(was, metric) && !part.among(missedEvents, metric) {
				m := r.measureAboveFloor(w, metric, slices.Contains(held, metric), was, is)
				m.Part, m.Old, m.New = part, figureOf(was, metric), figureOf(is, metric)
				change.add(m)
			}
		}
	}
	unrecovered := eventsWhere(before, after, func(was, is analysis.Impact) bool { return was.Unrecovered == 0 && is.Unrecovered > 0 })
	// Other load can keep a server from recovering, so a disturbed one is left undecided.
	switch broke := after.FellBehind && !before.FellBehind || len(unrecovered) > 0; {
	case broke && (after.Disturbed || len(after.Unjudged) > 0):
		change.Verdict, change.Basis, change.Unjudged = moreSerious(change.Verdict, Undecided), UnrecoveredUnderLoad, true
	case broke:
		change.Verdict, change.Basis, change.Fails = Broke, Unrecovered, r.FailOver != nil
	case len(missedEvents) > 0:
		change.Verdict, change.Basis, change.Unjudged = moreSerious(change.Verdict, Undecided), EventMissed, true
	case !slices.ContainsFunc(change.Measures, func(m Measure) bool { return m.Held }):
		change.Verdict, change.Basis = Unmeasured, LacksMetrics
	case after.RepliesDiffer(before):
		change.Basis, change.Unjudged = OtherReplies, true
	}
}

// eventsWhere returns the events, counted from 1, whose old and new impacts pass a test.
func eventsWhere(before, after analysis.Row, test func(was, is analysis.Impact) bool) (events []int) {
	old := before.Impacts()
	for i, impact := range after.Impacts() {
		if len(old) > 0 && test(old[i], impact) {
			events = append(events, i+1)
		}
	}
	return events
}

func (r Rules) measureAboveFloor(w result.Workload, metric string, held bool, before, after analysis.Row) Measure {
	floor, floored := floors[metric]
	if !floored || !has(after, metric) {
		return r.measure(w, metric, held, before, after)
	}
	if before = raisedTo(floor, metric, before); slices.Max(slices.Concat(before.Values(metric), after.Values(metric))) == floor && len(after.Unjudged) == 0 {
		return r.measure(w, metric, held, before, before) // No run of either is above it.
	}
	return r.measure(w, metric, held, before, raisedTo(floor, metric, after))
}

func raisedTo(floor float64, metric string, row analysis.Row) analysis.Row {
	row.Runs, row.Metrics = slices.Clone(row.Runs), maps.Clone(row.Metrics)
	for i, run := range row.Runs {
		row.Runs[i].Metrics = maps.Clone(run.Metrics)
		row.Runs[i].Metrics[metric] = max(floor, run.Metrics[metric])
	}
	row.Metrics[metric] = stats.Summarize(row.Values(metric))
	return row
}

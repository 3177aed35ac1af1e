package served

import (
	"slices"
	"strings"

	"concbench/internal/result"
)

// The metrics that only a load with events has. Each is that of its worst event.
const (
	RecoveredAfter  = "recovered_after"
	CallsMultiplied = "calls_multiplied"
	CallsWasted     = "calls_wasted"
	CallsLate       = "calls_late"
	CallsAtOnce     = "calls_at_once"
)

// EventMetrics lists those. RequestFigures are what each named request has for each event, and EventFigures what an event has as a whole.
var (
	EventMetrics   = []string{RecoveredAfter, CallsMultiplied, CallsWasted, CallsLate, CallsAtOnce}
	RequestFigures = []string{RecoveredAfter, Errors, P99}
	EventFigures   = slices.Concat(RequestFigures, []string{result.Memory, result.Threads, CallsMultiplied, CallsWasted, CallsLate, CallsAtOnce})
)

// LeastWatch is the fewest seconds after an event in which a recovery can show.
const LeastWatch = 1.0

// ShowsRecovery reports whether so many seconds after an event are enough to see that a server, which was
// last amiss after some of them, has stayed normal since.
func ShowsRecovery(watched, after float64) bool {
	return after+max(min(1, watched/2), after/4) <= watched
}

// LastToEnd returns the index of the event from whose end the recovery from an event counts. That is another
// if one is still under way, or begins too soon to show a recovery. It takes events in the order of their starts.
func LastToEnd(events []result.Event, index int) int {
	const rounding = 1e-6
	for i, e := range events {
		if end := events[index].End(); e.At-end < LeastWatch-rounding && e.End() > end+rounding {
			index = i
		}
	}
	return index
}

// Figures returns the worst of each figure over some events: of the requests of one name, or of all if that is "".
// It lacks RecoveredAfter if they did not recover from one, and P99 if that would hide failures.
func Figures(impacts []result.Impact, request string) map[string]float64 {
	figures := map[string]float64{}
	var unknown []string
	note := func(name string, value float64) { figures[name] = max(figures[name], value) }
	for _, impact := range impacts {
		effect := impact.Effect
		if request != "" {
			i := slices.IndexFunc(impact.ByRequest, func(n result.NamedEffect) bool { return strings.EqualFold(n.Name, request) })
			if i < 0 {
				return map[string]float64{}
			}
			effect = impact.ByRequest[i].Effect
		}
		note(Errors, effect.Errors)
		if note(P99, effect.P99); effect.Errors > (1-RankedShare)*effect.Requests {
			unknown = append(unknown, P99)
		}
		if effect.RecoveredAfter == nil {
			unknown = append(unknown, RecoveredAfter)
		} else {
			note(RecoveredAfter, *effect.RecoveredAfter)
		}
		if impact.Memory > 0 {
			note(result.Memory, impact.Memory)
			note(result.Threads, impact.Threads)
		}
		for _, calls := range impact.Calls {
			// The other figures rest on the usual calls, and a fallback has none.
			if note(CallsAtOnce, calls.MostAtOnce); calls.Multiplied > 0 {
				note(CallsMultiplied, calls.Multiplied)
				note(CallsWasted, calls.Wasted)
				note(CallsLate, calls.Late)
			}
		}
	}
	for _, name := range unknown {
		delete(figures, name)
	}
	return figures
}

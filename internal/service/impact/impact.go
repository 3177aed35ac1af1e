// Package impact works out what each event of a load did to a server, from how its requests ended. It reads no clock.
package impact

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	"concbench/internal/lists"
	"concbench/internal/load"
	"concbench/internal/result"
	"concbench/internal/result/served"
)

// A Log is what was seen of a load with events. Its times count from the start of the warm-up.
type Log struct {
	load.Schedule
	Endings []load.Ending
	Mocks   []Mock
}

// A Window is the stretch whose requests and peaks belong to an event. Its recovery counts from End.
type Window struct{ Start, End, Until time.Duration }

// Windows has one for each event. It takes in the events that it runs into, and lasts until another begins.
func Windows(s load.Schedule) (windows []Window) {
	events := lists.Map(s.Events, func(e load.Event) result.Event { return result.Event{At: e.At.Seconds(), For: e.For.Seconds()} })
	for i, e := range s.Events {
		last := s.Events[served.LastToEnd(events, i)]
		w := Window{Start: s.Warmup + e.At, End: s.Warmup + last.At + last.For, Until: s.Warmup + s.Duration}
		for _, later := range s.Events {
			if start := s.Warmup + later.At; start >= w.End {
				w.Until = min(w.Until, start)
			}
		}
		windows = append(windows, w)
	}
	return windows
}

// Baseline returns the requests that ended before the first event, and show what is normal.
func (l Log) Baseline() []load.Ending {
	from, to := l.Schedule.Baseline()
	return lists.Filter(l.Endings, func(e load.Ending) bool { return e.At >= from && e.At < to })
}

// Impacts returns that of each event, but for the server's memory and threads. It changes the log's endings.
func (l Log) Impacts() []result.Impact {
	normals, windows := make([]normal, len(l.Kinds)), Windows(l.Schedule)
	// The few requests that each kind of a large mix had before cannot show that errors are rare. All together can.
	baseline := l.Baseline()
	overall := normal{symptoms: []symptom{failing(baseline, 0)}}
	for kind, before := range l.byKind(baseline) {
		normals[kind] = newNormal(before, l.Kinds[kind].Takes)
	}
	for i, e := range l.Endings {
		// A request that was going well when an event began owes its end to that one.
		for _, w := range windows {
			if age := w.Start - e.Due; age > 0 && age <= normals[e.Kind].slow && e.At > w.Start {
				l.Endings[i].Due, l.Endings[i].At = e.Due+age, e.At+age
			}
		}
	}
	slices.SortFunc(l.Endings, func(a, b load.Ending) int { return cmp.Compare(a.Due, b.Due) })
	return lists.Map(windows, func(w Window) result.Impact { return l.impact(w, normals, overall) })
}

// recoveries returns that of the server, and that of each kind, from the requests of a window.
func (l Log) recoveries(all []load.Ending, w Window, normals []normal, overall normal) (whole recovery, byKind []recovery) {
	kinds := l.byKind(all)
	whole = overall.recovery(all, w)
	whole.seen = whole.seen && len(dueIn(all, w.End, w.Until)) > 0
	for kind, own := range kinds {
		if byKind = append(byKind, normals[kind].recovery(own, w)); byKind[kind].seen {
			whole.after = max(whole.after, byKind[kind].after)
		}
	}
	for kind, own := range kinds {
		// A kind that is too rare to have come since the others recovered says nothing of the server's recovery.
		if !byKind[kind].seen && len(dueIn(own, w.End+whole.after, w.Until)) > 0 {
			whole.seen = false
		}
		// A step is not sent while the one before it fails, so its own requests look well.
		if l.Kinds[kind].Then && (len(dueIn(own, w.End, w.Until)) == 0 || slices.ContainsFunc(dueIn(kinds[kind-1], w.End, w.Until), failed)) {
			byKind[kind] = recovery{max(byKind[kind].after, byKind[kind-1].after), byKind[kind].seen && byKind[kind-1].seen}
		}
	}
	return whole, byKind
}

func (l Log) impact(w Window, normals []normal, overall normal) result.Impact {
	all := dueIn(l.Endings, w.Start, w.Until)
	kinds := l.byKind(all)
	whole, recoveries := l.recoveries(all, w, normals, overall)
	troubledUntil := w.Until
	if whole.seen {
		troubledUntil = w.End + whole.after + 1
	}
	impact := result.Impact{Effect: effectOf(all, troubledUntil, whole), Watched: (w.Until - w.End).Seconds()}
	impact.Affected = overall.differs(dueIn(all, w.Start, troubledUntil))
	for kind, own := range kinds {
		named := result.NamedEffect{Name: l.Kinds[kind].Name, Effect: effectOf(own, troubledUntil, recoveries[kind])}
		named.Affected = normals[kind].differs(dueIn(own, w.Start, troubledUntil))
		if impact.Affected = impact.Affected || named.Affected; named.Name != "" && !l.Kinds[kind].Login {
			impact.ByRequest = append(impact.ByRequest, named)
		}
	}
	for _, mock := range l.Mocks {
		if calls := l.callsTo(mock, w, troubledUntil, normals); calls.Calls > 0 {
			impact.Calls = append(impact.Calls, calls)
		}
	}
	return impact
}

func effectOf(endings []load.Ending, troubledUntil time.Duration, r recovery) result.Effect {
	troubled := dueIn(endings, 0, troubledUntil)
	effect := result.Effect{Requests: float64(len(troubled)), Errors: float64(count(endings, failed)), P99: percentile(troubled, served.RankedShare).Seconds()}
	if r.seen {
		// A finer figure would be that of the gaps between requests.
		effect.RecoveredAfter = new(math.Round(10*r.after.Seconds()) / 10)
	}
	return effect
}

func (l Log) byKind(endings []load.Ending) [][]load.Ending {
	kinds := make([][]load.Ending, len(l.Kinds))
	for _, e := range endings {
		kinds[e.Kind] = append(kinds[e.Kind], e)
	}
	return kinds
}

// dueIn takes endings that are in the order in which they were due.
func dueIn(endings []load.Ending, from, to time.Duration) []load.Ending {
	first := func(at time.Duration) int {
		return sort.Search(len(endings), func(i int) bool { return endings[i].Due >= at })
	}
	return endings[first(from):first(max(from, to))]
}

func failed(e load.Ending) bool { return e.Fate != load.Answered }

func took(e load.Ending) time.Duration { return e.At - e.Due }

func count(endings []load.Ending, counts func(load.Ending) bool) (total int) {
	for _, e := range endings {
		if counts(e) {
			total++
		}
	}
	return total
}

// percentile is 0 for no requests.
func percentile(endings []load.Ending, share float64) time.Duration {
	if len(endings) == 0 {
		return 0
	}
	times := lists.Map(endings, took)
	slices.Sort(times)
	return times[int(math.Ceil(share*float64(len(times))))-1].Round(time.Microsecond)
}

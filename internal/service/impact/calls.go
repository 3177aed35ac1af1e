package impact

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	"concbench/internal/load"
	"concbench/internal/result"
)

// A Mock is a helper that counts its calls.
type Mock struct {
	Name string
	// ByKind has the proportion in which a request of each kind calls it. It may be empty.
	ByKind []float64
	// Samples are in order of time, and there is at least one.
	Samples []Sample
}

// A Sample has the calls that a mock has had by a moment, and those that it holds then.
type Sample struct {
	At              time.Duration
	Calls, InFlight int
}

// between returns the samples from the last at or before one moment, to the first at or after another.
func (m Mock) between(from, to time.Duration) []Sample {
	first := sort.Search(len(m.Samples), func(i int) bool { return m.Samples[i].At > from })
	last := sort.Search(len(m.Samples)-1, func(i int) bool { return m.Samples[i].At >= to })
	return m.Samples[min(last, max(0, first-1)) : last+1]
}

// weight is in proportion to the calls that the wanted requests would make of a server that is well.
func (m Mock) weight(endings []load.Ending, wanted func(load.Ending) bool) (sum float64) {
	if !slices.ContainsFunc(m.ByKind, func(calls float64) bool { return calls > 0 }) {
		return float64(count(endings, wanted))
	}
	for _, e := range endings {
		if wanted(e) {
			sum += m.ByKind[e.Kind]
		}
	}
	return sum
}

// span returns the calls between the first and the last of some samples, and the requests that were due meanwhile.
func (l Log) span(samples []Sample) (calls float64, endings []load.Ending) {
	first, last := samples[0], samples[len(samples)-1]
	return float64(last.Calls - first.Calls), dueIn(l.Endings, first.At, last.At)
}

// callsTo sets a mock's calls for the requests that were due until a recovery against those that the same requests made before the first event.
func (l Log) callsTo(m Mock, w Window, recovered time.Duration, normals []normal) result.MockCalls {
	baselineFrom, baselineTo := l.Schedule.Baseline()
	// The last sample of the baseline is already in the event.
	baseline := m.between(baselineFrom, baselineTo)
	usual, before := l.span(baseline[:max(1, len(baseline)-1)])
	scale := usual / max(1, m.weight(before, anyEnding))

	// Those requests may call, and call again, until they end. The usual calls of the ones that come meanwhile are taken off.
	ended := recovered
	for _, e := range dueIn(l.Endings, w.Start, recovered) {
		ended = max(ended, e.At)
	}
	samples := m.between(w.Start, min(ended, w.Until))
	calls, spanned := l.span(samples)
	endings := dueIn(spanned, 0, recovered)
	var afterwards float64
	if calls > 0 && usual > 0 {
		afterwards = l.surplus(m, m.between(samples[len(samples)-1].At, w.Until), scale, usual)
	}
	calls = max(0, calls-scale*m.weight(spanned[len(endings):], anyEnding)) + afterwards
	figures := result.MockCalls{Helper: m.Name, Calls: math.Round(calls)}
	for _, s := range samples {
		figures.MostAtOnce = max(figures.MostAtOnce, float64(s.InFlight))
	}
	if expected := scale * m.weight(endings, anyEnding); expected > 0 {
		const least = 0.01 // A zero stands for a mock that had no calls before.
		figures.Multiplied = max(least, math.Round(10*calls/expected)/10)
	}
	// A call does not say whom it is for. So each user is given the usual calls while they last: first those who were
	// answered, then those who left, then those with an error, who may have been shed. All who fared badly share the rest.
	usualOf := func(fate load.Fate) float64 {
		return scale * m.weight(endings, func(e load.Ending) bool { return e.Fate == fate })
	}
	if left := usualOf(load.Left); left > 0 {
		spare := max(0, calls-usualOf(load.Answered))
		troubled := scale * m.weight(endings, func(e load.Ending) bool { return failed(e) || took(e) > normals[e.Kind].slow })
		figures.Wasted = math.Round(min(spare, left) + max(0, spare-left-usualOf(load.Erred))*left/troubled)
		figures.Late = min(figures.Wasted, math.Round(m.late(samples, spanned, scale)+afterwards*left/troubled))
	}
	return figures
}

// surplus returns the calls over the usual ones, in the stretch of some samples that has the most, if those are more than chance gives.
// A server whose own timeout is longer than its users' makes its retries when none of them is left.
func (l Log) surplus(m Mock, samples []Sample, scale, baselineCalls float64) float64 {
	const tolerated, sure, fewest = 0.25, 3, 5
	// Retries come to an end, so a rate that is still higher at the end of the samples is the usual one.
	lastCalls, lastEndings := l.span(samples[len(samples)*3/4:])
	scale = max(scale, lastCalls/max(1, m.weight(lastEndings, anyEnding)))
	type stretch struct{ calls, usual float64 }
	excess := func(s stretch) float64 { return s.calls - (1+tolerated)*s.usual }
	var now, most stretch
	for i := range len(samples) - 1 {
		calls, endings := l.span(samples[i : i+2])
		now.calls, now.usual = now.calls+calls, now.usual+scale*m.weight(endings, anyEnding)
		if excess(now) <= 0 {
			now = stretch{}
		} else if excess(now) > excess(most) {
			most = now
		}
	}
	// The calls of a request come together. Chance is in these calls, and in those of the baseline that gave the scale.
	together := max(1, scale*slices.Max(append([]float64{1}, m.ByKind...)))
	if excess(most) < fewest*together+sure*math.Sqrt(most.usual*(1+most.usual/baselineCalls)) {
		return 0
	}
	return most.calls - most.usual
}

func anyEnding(load.Ending) bool { return true }

// late returns the fewest calls that can have begun when their user had left. A call goes to a user who still waits and
// lacks the usual calls, first to the one who ends soonest. Only if there is none does it go to one who left without them.
// A retry looks like a first call, so those made while other users still wait mostly go uncounted.
func (m Mock) late(samples []Sample, endings []load.Ending, scale float64) (late float64) {
	type user struct {
		load.Ending
		lacks float64
	}
	var waiting []user
	var owedToDeparted float64
	for i, before := range samples[:len(samples)-1] {
		now := samples[i+1]
		for ; len(endings) > 0 && endings[0].Due < now.At; endings = endings[1:] {
			waiting = append(waiting, user{endings[0], scale * m.weight(endings[:1], anyEnding)})
		}
		slices.SortFunc(waiting, func(a, b user) int { return cmp.Compare(a.At, b.At) })
		calls := float64(now.Calls - before.Calls)
		for ; len(waiting) > 0; waiting = waiting[1:] {
			first := &waiting[0]
			if first.At < before.At {
				if first.Fate == load.Left {
					owedToDeparted += first.lacks
				}
				continue
			}
			given := min(calls, first.lacks)
			if calls, first.lacks = calls-given, first.lacks-given; first.lacks > 0 {
				break
			}
		}
		given := min(calls, owedToDeparted)
		late, owedToDeparted = late+given, owedToDeparted-given
	}
	return late
}

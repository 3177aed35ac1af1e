package impact

import (
	"time"

	"concbench/internal/lists"
	"concbench/internal/load"
	"concbench/internal/result/served"
)

// errorMargin is the share of requests that may fail, beyond twice the share that did before.
const errorMargin = 0.01

// A normal is how the requests of one kind fared before the first event.
type normal struct {
	// slow is the latency beyond which a request is no longer ordinary.
	slow     time.Duration
	symptoms []symptom
}

// A symptom is a way in which a request can fare badly.
type symptom struct {
	shows func(load.Ending) bool
	// tolerated is the share of requests that may show it in a server that is well.
	tolerated float64
	// byChance is how many more may, in any one stretch.
	byChance float64
}

// newNormal takes what the kind took on the idle server, for when few of it came before the first event.
func newNormal(before []load.Ending, idle time.Duration) normal {
	const enough = 10
	answered := lists.Filter(before, func(e load.Ending) bool { return !failed(e) })
	if len(answered) >= enough {
		idle = 0
	}
	n := normal{slow: max(idle, percentile(answered, 0.9))*3/2 + 25*time.Millisecond}
	verySlow := max(idle, percentile(answered, served.RankedShare))*2 + 500*time.Millisecond
	n.symptoms = []symptom{
		// A kind may have had few requests before, so a stray error of it counts for less than errors that go on.
		newSymptom(before, failed, errorMargin, 0),
		failing(before, 2),
		newSymptom(before, func(e load.Ending) bool { return failed(e) || took(e) > verySlow }, 0.03, 0),
		newSymptom(before, func(e load.Ending) bool { return failed(e) || took(e) > n.slow }, 0.15, 2),
	}
	return n
}

func newSymptom(before []load.Ending, shows func(load.Ending) bool, margin, byChance float64) symptom {
	const most = 0.75
	// One more is counted, since a short baseline cannot show that something is rare.
	usual := float64(count(before, shows)+1) / float64(len(before)+1)
	return symptom{shows, min(most, 2*usual+margin), byChance}
}

// failing tolerates few errors however short the baseline, since a server that had over 1% before the first event gets no impacts.
func failing(before []load.Ending, byChance float64) symptom {
	const mostIfNone = 0.02
	s := newSymptom(before, failed, errorMargin, byChance)
	if count(before, failed) == 0 {
		s.tolerated = min(s.tolerated, mostIfNone)
	}
	return s
}

// differs reports whether the requests show any symptom more often than is tolerated.
func (n normal) differs(endings []load.Ending) bool {
	for _, s := range n.symptoms {
		if float64(count(endings, s.shows)) > s.tolerated*float64(len(endings))+s.byChance {
			return true
		}
	}
	return false
}

// A recovery is when requests were last amiss, from the end of an event. It is seen if they then stayed normal for long enough.
type recovery struct {
	after time.Duration
	seen  bool
}

// recovery takes the requests of a window. For each symptom it finds the moment up to which the most of them showed
// it, beyond the share that is tolerated. So a relapse counts, and a stray slow request long after the rest does not.
func (n normal) recovery(endings []load.Ending, w Window) recovery {
	later, last := dueIn(endings, w.End, w.Until), -1
	for _, s := range n.symptoms {
		excess, most := 0.0, s.byChance
		for i, e := range later {
			if excess -= s.tolerated; !s.shows(e) {
				continue
			}
			if excess++; excess > most {
				most, last = excess, max(last, i)
			}
		}
	}
	if last < 0 {
		return recovery{seen: len(later) > 0 || !n.differs(endings)}
	}
	after := later[last].Due - w.End
	return recovery{after: after, seen: last < len(later)-1 && served.ShowsRecovery((w.Until-w.End).Seconds(), after.Seconds())}
}

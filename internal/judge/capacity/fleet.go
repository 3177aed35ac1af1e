package capacity

import (
	"math"

	"concbench/internal/result"
	"concbench/internal/result/served"
	"concbench/internal/text/units"
)

const (
	// NeedFlag is the flag of `advise` that gives the requests a second of all instances together.
	NeedFlag = "need"
	// FleetMargin is the share of what an instance held that it keeps spare.
	FleetMargin = 0.2
	// UsualConnections is what PostgreSQL allows unless it is told otherwise.
	UsualConnections = 100
)

// A Fleet is what it takes to serve a rate with instances like one that was measured.
type Fleet struct {
	// Instances is 0 if no rate is needed, if the server held none, or if more instances would not help.
	Instances int
	// Limit is set if a helper that the instances share would give out first.
	Limit *HelperLimit
	// Connections is how many they, or else the one server, would keep open to their database at the rate that held, if that is over UsualConnections.
	Connections float64
}

// A HelperLimit says why a helper cannot serve all the instances.
type HelperLimit struct {
	Name string
	// Measured is set if it gave out under one instance. Otherwise it would need Cores, and had only one thread or this machine's.
	Measured, OneThread bool
	Cores               float64
}

// NeedOf returns the requests a second that a request asks instances for, or 0.
func NeedOf(request result.Invocation) float64 {
	need, _ := units.ParseCount(request.Flags[NeedFlag]) // The plan has checked it.
	return float64(need)
}

// FleetFor counts instances with the cores that the answer was measured on. Its helpers could use machineCores.
func (a Answer) FleetFor(need float64, machineCores int) (f Fleet) {
	if a.MetRate == 0 {
		return f
	}
	f.Instances = int(math.Ceil(need / ((1 - FleetMargin) * a.MetRate)))
	if open := a.Bracket.Met.Metrics[DatabaseConnections] * float64(max(1, f.Instances)); open > UsualConnections {
		f.Connections = open
	}
	var all float64
	var busiest result.HelperUse
	for _, use := range a.Row.Helpers {
		if all += use.Busy; use.Busy > busiest.Busy {
			busiest = use
		}
	}
	if f.Instances <= 1 {
		return f
	}
	for _, use := range a.Row.Helpers {
		// Only the sum is known at the rate that held, where a helper's idle work counts for least.
		limit := HelperLimit{Name: use.Name, Cores: use.Busy / max(all, 1e-9) * a.Bracket.Met.Metrics[HelpersBusy] * need / a.MetRate}
		limit.OneThread = use.Database == nil && use.BusiestThread >= FullShare*use.Busy
		if limit.OneThread && limit.Cores > FullShare || f.Limit == nil && limit.Cores > FullShare*float64(machineCores) {
			f.Limit = &limit
		}
	}
	// A helper that gave out on a full machine would have more cores once the instances run elsewhere.
	if a.BoundedBy == Helper && !fillsMachine(a.Bracket.Missed, machineCores) {
		f.Limit = &HelperLimit{Name: busiest.Name, Measured: true}
	}
	if f.Limit != nil && (f.Limit.Measured || f.Limit.OneThread) {
		f.Instances, f.Connections = 0, 0
	}
	return f
}

func fillsMachine(s *Point, cores int) bool {
	return s != nil && s.Metrics[served.Busy]+s.Metrics[served.HarnessBusy]+s.Metrics[HelpersBusy] >= FullShare*float64(cores)
}

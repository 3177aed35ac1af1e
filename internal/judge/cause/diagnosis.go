package cause

import (
	"cmp"
	"slices"

	"concbench/internal/judge/analysis"
	"concbench/internal/judge/capacity"
	"concbench/internal/lists"
	"concbench/internal/result"
	"concbench/internal/result/served"
)

// A Diagnosis is the answer of `why` for one service.
type Diagnosis struct {
	Row analysis.Row
	// Outside is nil if the service could not be examined, which the row explains.
	Outside *result.Examination
	// Profile is nil unless it was also seen from inside.
	Profile *result.Profile
	// Unprofiled is set if it did not start, or did not answer, with its profiler.
	Unprofiled bool
	// Causes has the weightiest first, and is empty if the service is well.
	Causes []Cause
}

// Diagnoses returns none for a file that is not of `why`.
func Diagnoses(file *analysis.View) []Diagnosis {
	if !file.Header.Request.Diagnoses() {
		return nil
	}
	return lists.Map(file.Cases, func(c result.Case) Diagnosis { return Of(file.QuickRow(c)) })
}

// Of returns what the runs of a row show so far.
func Of(row analysis.Row) Diagnosis {
	d := Diagnosis{Row: row}
	var inside *result.Examination
	var pairs []result.Examination
	for _, run := range row.Runs {
		switch e := run.Examination; {
		case e == nil:
		case e.Purpose == result.FromOutside:
			d.Outside = e
		case e.Purpose == result.FromInside:
			inside, d.Profile, d.Unprofiled = e, e.Profile, e.Failed
		default:
			pairs = append(pairs, *e)
		}
	}
	if d.Outside == nil {
		return d
	}
	if d.Causes = Find(*d.Outside, inside); len(d.Causes) > 0 && len(pairs) > 0 {
		d.Causes[0].Trial = trialOf(pairs)
	}
	return d
}

// OfSearch returns the first cause of the miss that ended the search of a row of `advise`, and what was seen of it.
func OfSearch(row analysis.Row) (_ Cause, _ result.Examination, found bool) {
	if len(row.Runs) == 0 || row.Runs[len(row.Runs)-1].Examination == nil {
		return Cause{}, result.Examination{}, false
	}
	e := *row.Runs[len(row.Runs)-1].Examination
	if causes := Find(e, nil); len(causes) > 0 {
		return causes[0], e, true
	}
	return Cause{}, e, false
}

// Examined returns the load that the causes were read from.
func Examined(outside result.Examination) result.Examination {
	if outside.Pushed != nil {
		return *outside.Pushed
	}
	return outside
}

// Find returns the causes of an examination from outside, the weightiest first. The one from inside may be nil.
func Find(outside result.Examination, inside *result.Examination) []Cause {
	if !Hurts(outside) {
		return nil
	}
	v := newEvidence(outside, inside)
	causes := v.causes()
	// Pauses explain the rate that was asked about, whatever gives out at a higher one.
	if outside.Pushed != nil && !slices.ContainsFunc(causes, func(c Cause) bool { return c.Sign == CollectorPauses }) {
		v = newEvidence(*outside.Pushed, inside)
		causes = v.causes()
	}
	for i := range causes {
		causes[i].Place, causes[i].Reconnects = v.placeOf(causes[i]), v.reconnects(causes[i].Helper)
	}
	return causes
}

// minorShare is the least share of a loop's time, or of the requests' time, for a lesser cause to be named.
const minorShare = 0.15

func (v evidence) causes() []Cause {
	if hang, found := v.hang(); found {
		return []Cause{hang}
	}
	causes := slices.Concat(v.slowAlone(), v.queueing())
	causes = v.blameRepeats(causes)
	slices.SortStableFunc(causes, func(a, b Cause) int { return cmp.Compare(b.weight, a.weight) })
	if len(causes) == 0 {
		causes = []Cause{v.unexplained()}
	}
	if doubt, found := v.doubt(causes[0]); found {
		return []Cause{doubt}
	}
	var distinct []Cause
	for _, c := range slices.Concat(causes, v.lesserCauses()) {
		// Every service uses some CPU, so that is only ever the first cause.
		repeated := slices.ContainsFunc(distinct, func(d Cause) bool { return d.Kind() == c.Kind() })
		if len(distinct) == 0 || !repeated && c.Kind() != CPU && c.Kind() != Unknown {
			distinct = append(distinct, c)
		}
	}
	return distinct
}

// MayBeCold reports whether a JIT that is still at work may be why a load hurt.
func MayBeCold(e result.Examination) bool {
	first := Find(e, nil)[0]
	return first.Sign == StillCompiling || first.Kind() == CPU && e.Load.Metrics[served.Compiling] > compilerShare/2*e.Load.Metrics[served.Busy]
}

// compilerShare is the part of a service's CPU from which its JIT puts a cause in doubt.
const compilerShare = 0.3

// doubt returns why a cause cannot be trusted.
func (v evidence) doubt(first Cause) (Cause, bool) {
	m := v.Load.Metrics
	kind := first.Kind()
	inCPU := slices.Contains([]Kind{CPU, ComputingOnLoop, GIL, Unknown}, kind) || first.Sign == HelperTakesCores || first.Sign == HelperOverloaded
	// These rest on the queue that the client saw, which may be in the client.
	byQueue := slices.Contains([]Sign{OneAtATime, ThreadsFull, ConnectionsFull}, first.Sign) && capacity.OutsideCauseOf(v.Load, v.limit()) != capacity.OtherLoad
	// A pool or a lock also fills when those that hold it wait for a core.
	const starvedThreads = 0.5
	starved := (kind == Pool || kind == Lock) && v.Seen.OnLoops.Running+v.Seen.OnWorkers.Running-m[served.Busy] > starvedThreads
	switch {
	case (inCPU || byQueue || starved) && capacity.GaveOut(v.Load, v.limit()) == capacity.Harness:
		return Cause{Sign: Disturbed, Count: m[capacity.OthersBusy]}, true
	case (kind == CPU || kind == Unknown) && served.WasCompiling(m) && m[served.Compiling] > compilerShare*m[served.Busy]:
		return Cause{Sign: StillCompiling, Share: m[served.Compiling] / m[served.Busy]}, true
	}
	return Cause{}, false
}

func (v evidence) hang() (Cause, bool) {
	hung := lists.Filter(v.Requests, func(r result.ExaminedRequest) bool { return r.Hung })
	c := Cause{Sign: Silent, Count: v.Seen.OnLoops.Running + v.Seen.OnWorkers.Running}
	if len(hung) == 0 && v.wasStuck() {
		c, hung = Cause{Sign: Stuck, Takes: v.Load.Metrics[served.Silence]}, v.Requests
	} else if len(hung) == 0 {
		return Cause{}, false
	}
	// A request that takes every thread leaves the others unanswered too, but only later.
	longest := slices.MaxFunc(hung, func(a, b request) int { return cmp.Compare(a.Tail, b.Tail) }).Tail
	if hung = lists.Filter(hung, func(r request) bool { return r.Tail >= longest/2 }); len(hung) == 1 {
		c.Request = hung[0].Name
	}
	for _, use := range v.Helpers {
		if v.connectionsOf(use.Name).Open > 0 {
			c.Helper = use.Name
		}
	}
	return c, true
}

// wasStuck reports whether many requests went unanswered while the service neither worked nor waited for anything
// outside it. Where a runtime cancels the task of a client that hangs up, a deadlock lasts only until then.
func (v evidence) wasStuck() bool {
	const idle, many = 0.15, 0.05
	o, m := v.Unanswered, v.Load.Metrics
	return o != nil && len(v.Missing) == 0 && m[served.Errors] >= max(3, many*m[served.Requests]) && o.OnLoops.Sum()+o.OnWorkers.Sum() < idle &&
		!slices.ContainsFunc(o.Peers, func(p result.Peer) bool { return p.Awaited >= idle })
}

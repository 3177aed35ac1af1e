package service

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"concbench/internal/lists"
	"concbench/internal/load"
	"concbench/internal/result"
	"concbench/internal/result/served"
	"concbench/internal/run/measure"
	"concbench/internal/run/trial"
	"concbench/internal/service/helper"
	"concbench/internal/service/impact"
	"concbench/internal/text/units"
)

const (
	// Upstream is what an event calls the server behind a bare one or a stack.
	Upstream = "upstream"
	// UsualPatience is how long a user waits during a load with events, if the request has no timeout.
	UsualPatience = 5 * time.Second
	// MostRehearsed is the most requests of such a load. Each is kept until its end.
	MostRehearsed = 4_000_000
	// mostWaiting bounds its connections.
	mostWaiting = 10_000
)

// LoadEvents returns the events as a schedule has them.
func LoadEvents(events []result.Event) []load.Event {
	return lists.Map(events, func(e result.Event) load.Event {
		// Without the rounding, an event could end a nanosecond after the next on its helper has begun.
		return load.Event{At: lasting(e.At).Round(time.Microsecond), For: lasting(e.For).Round(time.Microsecond), Rate: e.Rate}
	})
}

// A rehearsal carries out the events of one period, and follows its requests.
type rehearsal struct {
	impact.Log
	events  []result.Event
	helpers helper.Group
	mocks   map[string]*load.Upstream

	start   time.Time
	over    chan struct{}
	running sync.WaitGroup

	// These are set once the load is over. A server that was not well before the first event has no impacts.
	impacts []result.Impact
	refusal *result.Outcome
}

// rehearse is send for the run's own period, which has the case's events if there are any.
func (s *sender) rehearse(ctx context.Context, d Demand) (*period, error) {
	if len(s.server.Events) == 0 {
		return s.send(ctx, d)
	}
	d.Events, d.Connections, d.Kinds = LoadEvents(s.server.Events), mostWaiting, slices.Clone(d.Kinds)
	added := max(0, load.LeastBaseline(d.Rate)-d.Events[0].At)
	d.Warmup += added
	var patience time.Duration
	for i, kind := range d.Kinds {
		if d.Kinds[i].Timeout = cmp.Or(kind.Timeout, s.server.UserTimeout, max(UsualPatience, d.Timeout)); !kind.Login {
			patience = max(patience, d.Kinds[i].Timeout)
		}
	}
	d.Timeout = max(d.Timeout, patience)
	s.Process.Extend(added + patience)

	r := &rehearsal{Log: impact.Log{Schedule: d.Schedule}, events: s.server.Events, helpers: s.Helpers, mocks: s.mocks(), over: make(chan struct{})}
	for _, name := range slices.Sorted(maps.Keys(r.mocks)) {
		r.Mocks = append(r.Mocks, impact.Mock{Name: name, ByKind: d.callsOfKinds(name)})
	}
	d.Observer = r
	p, err := s.send(ctx, d)
	close(r.over)
	r.running.Wait()
	p.rehearsal, p.demand.Events, p.demand.Observer = r, nil, nil // Later periods are made from this one's demand.
	if p.Stopped {
		p.Limit = cmp.Or(p.Limit, errors.New("the load client fell behind its schedule by a whole timeout. Lower the rate, or leave it a core with --cores"))
	}
	if err == nil && ctx.Err() == nil && p.Wrong == nil && p.Limit == nil {
		r.conclude(p, s.trace())
	}
	r.Endings = nil
	return p, err
}

// mocks returns all that counts the server's calls, by the names that events use. A built-in server has one.
func (s *sender) mocks() map[string]*load.Upstream {
	mocks := mocksOf(s.Helpers)
	if s.server.kind == result.OwnService {
		return mocks
	}
	return map[string]*load.Upstream{Upstream: cmp.Or(append(slices.Collect(maps.Values(mocks)), s.Upstream)...)}
}

func mocksOf(helpers helper.Group) map[string]*load.Upstream {
	mocks := map[string]*load.Upstream{}
	for _, member := range helpers {
		if mock, is := member.Running.(*helper.RunningMock); is {
			mocks[member.Name] = mock.Server()
		}
	}
	return mocks
}

// Began implements load.Observer.
func (r *rehearsal) Began(start time.Time) {
	r.start = start
	r.running.Go(r.causeEvents)
	if len(r.Mocks) > 0 {
		r.running.Go(r.sampleMocks)
	}
}

// Ended implements load.Observer.
func (r *rehearsal) Ended(e load.Ending) { r.Endings = append(r.Endings, e) }

// sleepUntil reports false if the load ends first.
func (r *rehearsal) sleepUntil(moment time.Duration) bool {
	select {
	case <-time.After(time.Until(r.start.Add(moment))):
		return true
	case <-r.over:
		return false
	}
}

// causeEvents begins and ends each event on time. None outlasts it.
func (r *rehearsal) causeEvents() {
	type change struct {
		at     time.Duration
		event  int
		begins bool
	}
	var ends, starts []change
	for i, e := range r.Events {
		ends, starts = append(ends, change{r.Warmup + e.At + e.For, i, false}), append(starts, change{r.Warmup + e.At, i, true})
	}
	// One event ends before the next on its helper begins at the same moment.
	changes := append(ends, starts...)
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(a.at, b.at) })
	underWay := map[int]func(){}
	for _, c := range changes {
		if end, begun := underWay[c.event]; begun {
			r.sleepUntil(c.at)
			end()
		} else if c.begins && r.sleepUntil(c.at) {
			underWay[c.event] = r.begin(r.events[c.event])
		}
	}
}

// begin does nothing for a rate, which the schedule has, nor for a helper that this server does not need.
func (r *rehearsal) begin(e result.Event) (end func()) {
	if mock := r.mocks[e.Helper]; mock != nil {
		return mock.Inject(load.Fault{Wait: lasting(e.Wait), Status: e.Status, Pause: e.Pause})
	}
	if process, running := r.helpers.Get(e.Helper).(helper.Pausable); running {
		return process.Pause(lasting(e.For))
	}
	return func() {}
}

func (r *rehearsal) sampleMocks() {
	const gap = 20 * time.Millisecond
	for going := true; going; going = r.sleepUntil(time.Since(r.start) + gap) {
		for i, mock := range r.Mocks {
			server := r.mocks[mock.Name]
			r.Mocks[i].Samples = append(mock.Samples, impact.Sample{At: time.Since(r.start), Calls: server.Calls(), InFlight: server.InFlight()})
		}
	}
}

// conclude judges the baseline as any other load is, and then works out what the events did.
func (r *rehearsal) conclude(p *period, trace []measure.Reading) {
	baseline := r.Baseline()
	count := func(fate load.Fate) float64 {
		return float64(len(lists.Filter(baseline, func(e load.Ending) bool { return e.Fate == fate })))
	}
	erred, overlooked := count(load.Erred), float64(len(baseline))*(1-served.RankedShare)
	if status, answered := errors.AsType[load.StatusError](p.Failure); erred > overlooked && answered && !status.Sheds() {
		r.refusal = trial.Failure(result.Wrong, "before any event it failed %s of %s, first with %v", units.Whole(erred), units.Plural(len(baseline), "request"), status)
	}
	if p.Overloaded = p.Overloaded || erred+count(load.Left) > overlooked; p.Overloaded {
		return
	}
	r.impacts = r.Impacts()
	for i, w := range impact.Windows(r.Schedule) {
		of, name := &r.impacts[i], r.events[i].Helper
		if r.mocks[name] != nil {
			of.Unreached = !slices.ContainsFunc(of.Calls, func(c result.MockCalls) bool { return c.Helper == name })
		} else {
			of.Unreached = name != "" && r.helpers.Get(name) == nil
		}
		for _, reading := range trace {
			if at := reading.At.Sub(r.start); at < w.Start {
				of.MemoryBefore = float64(reading.Memory)
			} else if at <= w.Until {
				of.Memory, of.Threads = max(of.Memory, float64(reading.Memory)), max(of.Threads, float64(reading.Threads))
			}
		}
	}
}

// addTo takes nil, for a period without events.
func (r *rehearsal) addTo(run *result.Run) {
	if r == nil {
		return
	}
	run.Impacts = r.impacts
	figures := served.Figures(r.impacts, "")
	for _, name := range served.EventMetrics {
		if value, known := figures[name]; known {
			run.Metrics[name] = value
		}
	}
}

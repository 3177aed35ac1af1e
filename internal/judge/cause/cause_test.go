package cause

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"concbench/internal/judge/capacity"
	"concbench/internal/lists"
	"concbench/internal/result"
	"concbench/internal/result/served"
)

const ms = 0.001

// A scene is a service on 2 cores with a target of 100 ms. It gets 100 requests a second: half "quick", and half "slow".
type scene struct {
	outside, inside result.Examination
}

// overloaded answers 80 a second, and both kinds queue.
func overloaded(runtime string) *scene {
	s := &scene{outside: result.Examination{
		Purpose: result.FromOutside, Runtime: runtime, Target: 100 * ms, Open: 50, Seen: result.Observation{Processes: 1},
		Load: result.Step{Rate: 100, Seconds: 4, Metrics: map[string]float64{
			served.Requests: 400, served.Throughput: 80, served.Overloaded: 1, served.P50: 0.5, served.P99: 1, served.Busy: 0.1, served.ServerCores: 2,
		}},
		Requests: []request{
			{Name: "quick", Share: 0.5, Idle: 2 * ms, Alone: ms, CPU: ms / 2, P50: 0.5, Tail: 1},
			{Name: "slow", Share: 0.5, Idle: 25 * ms, Alone: 24 * ms, CPU: ms, P50: 0.5, Tail: 1},
		},
	}}
	return s
}

// keepsUp makes it answer every request, with a tail of so many seconds.
func (s *scene) keepsUp(tail float64) *scene {
	s.outside.Open = 2
	for i := range s.outside.Requests {
		s.outside.Requests[i].P50, s.outside.Requests[i].Tail = s.outside.Requests[i].Alone, tail
	}
	return s.metric(served.Throughput, 100).metric(served.Overloaded, 0).metric(served.P50, 10*ms).metric(served.P99, tail)
}

func (s *scene) metric(name string, value float64) *scene {
	s.outside.Load.Metrics[name] = value
	return s
}

func (s *scene) slow(change func(*request)) *scene {
	change(&s.outside.Requests[1])
	return s
}

// onlySlowQueues leaves the quick requests unharmed.
func (s *scene) onlySlowQueues() *scene {
	s.outside.Requests[0].P50, s.outside.Requests[0].Tail = ms, 2*ms
	return s.metric(served.Throughput, 90)
}

func (s *scene) loop(states result.ThreadStates) *scene {
	seen := &s.outside.Seen
	seen.Loops, seen.OnLoops, seen.LoopShare = 1, states, states.Sum()
	return s
}

func (s *scene) workers(full int, states result.ThreadStates) *scene {
	s.outside.Seen.FullWorkers, s.outside.Seen.OnWorkers = full, states
	return s
}

// calls makes the slow request spend its time in "db", to which so many connections are open and awaited under the load.
func (s *scene) calls(open, awaited float64) *scene {
	s.outside.Seen.Peers = []result.Peer{{Name: "db", Open: open, Awaited: awaited, Any: min(1, awaited)}}
	return s.slow(func(r *request) {
		r.Seen.Peers, r.Helper, r.Repeats = []result.Peer{{Name: "db", Open: open, Awaited: 0.95, Any: 0.95}}, "db", 1
	})
}

// profile adds so many threads or tasks at a stack, in which the user's functions start with "app.".
func (s *scene) profile(count float64, sample result.Sample, stack ...string) *scene {
	if s.inside.Profile == nil {
		s.inside.Profile = &result.Profile{Seconds: 4}
	}
	p := s.inside.Profile
	for _, name := range stack {
		sample.Stack, p.Frames = append(sample.Stack, len(p.Frames)), append(p.Frames, result.Frame{Function: name, Own: strings.HasPrefix(name, "app.")})
	}
	sample.Seconds = count * p.Seconds
	p.Samples = append(p.Samples, sample)
	return s
}

func (s *scene) pausing(pauses ...float64) *scene {
	s.inside.Profile.Pauses = pauses
	return s
}

func (s *scene) causes() []Cause {
	inside := s.outside
	inside.Profile = s.inside.Profile
	return Find(s.outside, &inside)
}

func describe(causes []Cause) string {
	return strings.Join(lists.Map(causes, func(c Cause) string {
		words := []string{string(c.Kind()), c.Request}
		if c.Place != nil {
			words = append(words, c.Place.Function)
		}
		return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
	}), " + ")
}

func blocksLoop(r *request)     { r.Seen.OnLoops.Blocked = 0.95 }
func computesOnLoop(r *request) { r.Seen.OnLoops.Running, r.CPU = 1, r.Alone }
func computes(r *request)       { r.CPU = r.Alone }
func repeats(r *request)        { r.Repeats = 30 }

type states = result.ThreadStates

var (
	runs          = result.Sample{Activity: result.Running}
	runsOnLoop    = result.Sample{Activity: result.Running, OnLoop: true}
	waitsOnLoop   = result.Sample{Activity: result.OtherWait, OnLoop: true}
	collects      = result.Sample{Activity: result.Collecting}
	waits         = result.Sample{Activity: result.OtherWait}
	waitsForLock  = result.Sample{Activity: result.WaitingForLock}
	waitsForPool  = result.Sample{Activity: result.WaitingForPool}
	waitsForQuery = result.Sample{Activity: result.OtherWait, Querying: true}
	waitsForConn  = result.Sample{Activity: result.WaitingForPool, Querying: true}
)

func TestEachCauseIsNamedByItsEvidence(t *testing.T) {
	stalled := overloaded("python").keepsUp(0.2).loop(states{Blocked: 0.1, Running: 0.05})
	stalled.outside.Seen.InStalls = states{Blocked: 0.1}
	rowLocks := overloaded("go").calls(20, 20)
	rowLocks.outside.Helpers = []result.HelperUse{{Name: "db", Database: &result.DatabaseUse{Connections: &result.Connections{Open: 20, Busy: 1, WaitingForLock: 19}}}}
	busyHelper := overloaded("go").calls(5, 2).metric(capacity.HelpersBusy, 1.8)
	busyHelper.outside.Helpers = []result.HelperUse{{Name: "db", Busy: 1.8}}

	unseen := overloaded("").onlySlowQueues()
	unseen.outside.Missing = []string{"It is in a container."}
	stuck, waitsLong := overloaded("rust").metric(served.Errors, 200).metric(served.Silence, 0.9), overloaded("rust").metric(served.Errors, 200).calls(8, 0.5)
	stuck.outside.Unanswered, waitsLong.outside.Unanswered = &result.Observation{}, &result.Observation{Peers: []result.Peer{{Name: "db", Open: 4, Awaited: 4}}}
	waitsLong.outside.Requests[1].Alone = 70 * ms
	rare := overloaded("go").keepsUp(0.3).calls(8, 2).slow(func(r *request) { r.Share, r.Alone = 0.02, 0.3 }).profile(1, waitsForQuery, "app.item").profile(0.6, waitsForQuery, "app.report")
	quick := &rare.outside.Requests[0]
	quick.Share, quick.Alone, quick.Seen = 0.98, 10*ms, rare.outside.Requests[1].Seen

	both := overloaded("java").slow(func(r *request) { r.Alone = 50 * ms }).calls(2, 1.9).
		profile(25, waitsForConn, "app.report").profile(2, waitsForQuery, "app.report").profile(20, waitsForLock, "app.pay")
	both.outside.Requests[0].Alone = 20 * ms

	heavy := overloaded("node").keepsUp(0.15).loop(states{Running: 0.2}).slow(func(r *request) { r.Share, r.Alone, r.Idle = 0.005, 0.1, 0.1 }).slow(computesOnLoop)
	heavy.outside.Target, heavy.outside.Seen.InStalls = 0.14, states{Running: 0.05}
	heavy.outside.Requests[0].Share, heavy.outside.Requests[0].Seen.OnLoops.Running, heavy.outside.Requests[0].CPU = 0.995, 1, ms

	for name, test := range map[string]struct {
		scene *scene
		want  string
	}{
		"a service that holds its target is well, whatever it does": {
			overloaded("python").keepsUp(50 * ms).loop(states{Blocked: 0.5}).slow(blocksLoop), "",
		},
		"a blocked loop": {
			overloaded("python").loop(states{Blocked: 0.93, Running: 0.07}).slow(blocksLoop).profile(0.93, waitsOnLoop, "app.route", "app.price", "sleep"),
			"blocking-call slow app.price",
		},
		"tasks that queue for a pool behind a blocked loop are its victims": {
			overloaded("python").loop(states{Blocked: 0.95}).slow(blocksLoop).calls(4, 0.1).profile(0.95, waitsOnLoop, "app.price").profile(40, waitsForConn, "app.load"),
			"blocking-call slow app.price",
		},
		"a rare stall that no request shows alone blames none": {stalled, "blocking-call"},
		"a long task on a loop, beside an idle core": {
			overloaded("node").loop(states{Running: 1}).metric(served.Busy, 1).slow(computesOnLoop).profile(1, runsOnLoop, "app.route", "app.hash"),
			"computing-on-loop slow app.hash",
		},
		"short tasks that fill one loop are plain CPU": {
			overloaded("node").loop(states{Running: 1}).metric(served.Busy, 1).profile(1, runsOnLoop, "app.route", "parse"), "cpu app.route",
		},
		"loops that fill every core are plain CPU, since no model would do better": {
			overloaded("rust").loop(states{Running: 1}).metric(served.Busy, 1.9).slow(computesOnLoop), "cpu slow",
		},
		"two faults on one loop": {
			overloaded("python").loop(states{Blocked: 0.6, Running: 0.4}).slow(func(r *request) {
				r.CPU, r.Seen.OnLoops = 10*ms, states{Blocked: 0.6, Running: 0.4}
			}),
			"blocking-call slow + computing-on-loop slow",
		},
		"the GIL": {
			overloaded("python").workers(0, states{Running: 1, GIL: 7}).metric(served.Busy, 1).slow(computes).profile(1, runs, "app.rank"), "gil slow app.rank",
		},
		"the GIL of workers that fill every core is no cause": {
			overloaded("python").workers(0, states{Running: 2, GIL: 14}).metric(served.Busy, 1.9).slow(computes), "cpu slow",
		},
		"a lock": {
			overloaded("go").onlySlowQueues().profile(45, waitsForLock, "app.reserve", "Lock").profile(1, waits, "app.reserve"), "lock slow app.reserve",
		},
		"a lock whose waiters fill a pool of threads": {
			overloaded("python").onlySlowQueues().profile(9, waitsForLock, "app.reserve").profile(1, waits, "app.reserve").profile(40, waitsForPool, "limiter"),
			"lock slow app.reserve",
		},
		"a lock is seen from outside where connections are spare": {overloaded("rust").onlySlowQueues().loop(states{Running: 0.02}).calls(8, 0.95), "lock slow"},
		"a lock that is made by hand shows as waits": {
			overloaded("node").onlySlowQueues().loop(states{Running: 0.02}).calls(2, 0.95).profile(45, waits, "app.refresh"), "lock slow app.refresh",
		},
		"a lock and a pool of one look alike from outside": {overloaded("rust").onlySlowQueues().loop(states{Running: 0.02}).calls(1, 0.97), "unknown slow"},
		"a pool of connections blames the request that holds them": {
			overloaded("python").slow(func(r *request) { r.Alone = 50 * ms }).calls(2, 1.95).
				profile(30, waitsForConn, "app.item").profile(18, waitsForConn, "app.report").profile(2, waitsForQuery, "app.report"),
			"pool slow app.report",
		},
		"a pool and a lock, each with its own request": {both, "pool slow app.report + lock quick app.pay"},
		"threads that wait for a core are no full pool": {
			overloaded("python-nogil").workers(9, states{Running: 13}).metric(served.Busy, 1).metric(capacity.OthersBusy, 0.9).profile(20, waitsForPool, "submit"), "unknown",
		},
		"nor are connections whose holders wait for one": {
			overloaded("go").calls(8, 1).workers(0, states{Running: 2.6}).metric(served.Busy, 0.35).metric(capacity.OthersBusy, 1.4).profile(40, waitsForConn, "app.fill"), "unknown",
		},
		"a rare long task is blamed, and not the many short ones": {heavy, "computing-on-loop slow"},
		"a task that blocks after its reply is its request's": {
			overloaded("python").loop(states{Blocked: 0.95}).slow(blocksLoop).slow(func(r *request) { r.Alone, r.After = ms, 24*ms }), "blocking-call slow",
		},
		"a pool of workers": {overloaded("python").slow(func(r *request) { r.Alone = 50 * ms }).workers(2, states{Blocked: 2}).calls(2, 1.9), "pool slow"},
		"a helper in which calls queue, behind a full pool": {
			overloaded("go").calls(10, 10).profile(40, waitsForConn, "app.search").profile(10, waitsForQuery, "app.search"), "helper slow app.search",
		},
		"a helper that takes the cores": {busyHelper, "helper slow"},
		"a lock in the database":        {rowLocks, "lock slow"},
		"a helper that misses the target alone outweighs the pool that it fills": {
			overloaded("go").slow(func(r *request) { r.Alone = 300 * ms }).calls(12, 12), "helper slow + pool slow",
		},
		"a query for each row, and not the CPU that it costs": {overloaded("go").calls(8, 1).slow(repeats).metric(served.Busy, 1.8), "many-queries slow"},
		"a few quick queries do not excuse a long computation": {
			overloaded("go").metric(served.Busy, 1.9).slow(func(r *request) { r.Alone, r.CPU, r.Repeats = 60*ms, 59*ms, 10 }), "cpu slow",
		},
		"nor does one slow query among them": {
			overloaded("go").keepsUp(0.3).calls(8, 2).slow(func(r *request) { r.Alone, r.Repeats, r.Statement, r.OtherStatements = 0.2, 10, "SELECT", 0.18 }), "helper slow",
		},
		"a rare request is not given the function of a common one": {rare, "helper slow"},
		"what is not seen is no lock":                              {unseen, "unknown slow"},
		"a stray wait for a lock does not explain a full loop": {
			overloaded("rust").loop(states{Running: 1}).metric(served.Busy, 1.9).slow(computesOnLoop).profile(0.99, runsOnLoop, "app.hash").
				profile(0.002, result.Sample{Activity: result.WaitingForLock, OnLoop: true}, "app.log"),
			"cpu slow app.hash",
		},
		"a deadlock that ends when its clients hang up": {stuck, "hang"},
		"a stray sample is not where requests hang":     {overloaded("rust").slow(func(r *request) { r.Hung = true }).profile(0.002, runs, "app.main"), "hang slow"},
		"a silence that a helper explains is none":      {waitsLong, "unknown slow"},
		"a busy collector": {
			overloaded("go").metric(served.Busy, 1.9).slow(computes).profile(1, collects, "app.export").profile(0.9, runs, "app.export"), "garbage-collection slow app.export",
		},
		"long pauses": {
			overloaded("java").keepsUp(0.2).profile(0.1, collects, "app.load").profile(0.3, runs, "app.route").pausing(0.2, 0.19), "garbage-collection app.load",
		},
		"short pauses explain no long tail": {overloaded("java").keepsUp(0.5).profile(0.01, collects, "app.load").pausing(0.01, 0.02), "unknown"},
		"a loop that a collector parks is not blocked": {
			overloaded("java").loop(states{Parked: 0.9, Running: 0.05}), "unknown slow",
		},
		"a hang":                             {overloaded("go").slow(func(r *request) { r.Hung = true }).profile(9, waitsForLock, "app.transfer"), "hang slow app.transfer"},
		"other load is no fault of its own":  {overloaded("node").loop(states{Running: 1}).metric(served.Busy, 0.5).metric(capacity.OthersBusy, 1.5), "unknown"},
		"nor is a JIT that is still at work": {overloaded("java").metric(served.Busy, 1.9).metric(served.Compiling, 0.9), "unknown"},
		"a wait that is no call to a peer":   {overloaded("go").keepsUp(0.3).slow(func(r *request) { r.Alone = 0.3 }), "unknown slow"},
	} {
		if got := describe(test.scene.causes()); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestACeilingIsTheRateOfTheWholeMix(t *testing.T) {
	for want, s := range map[float64]*scene{
		// The loop is blocked for half of the time at 100 a second.
		200: overloaded("python").keepsUp(0.2).loop(states{Blocked: 0.5}).slow(func(r *request) { r.Alone, r.Seen.OnLoops.Blocked = 10*ms, 1 }),
		// The lock passes 40 a second, and they are half of the mix.
		80: overloaded("go").onlySlowQueues().profile(45, waitsForLock, "app.reserve"),
	} {
		s.outside.Seen.InStalls = s.outside.Seen.OnLoops
		if got := s.causes()[0]; math.Abs(got.Ceiling-want) > 1 {
			t.Errorf("got %+v, want a ceiling of %v", got, want)
		}
	}
}

func TestWithoutATargetEachRequestHasALimitOfItsOwn(t *testing.T) {
	s := overloaded("go").keepsUp(0.4).slow(func(r *request) { r.Idle = 0.3 })
	if s.outside.Target = 0; !Hurts(s.outside) {
		t.Error("a quick request that takes 400 ms does not hurt")
	}
	if s.outside.Requests[0].Tail = 20 * ms; Hurts(s.outside) {
		t.Error("a request that is always slow hurts")
	}
}

func TestARemedyHasAnEffectOnlyIfEveryRunShowsIt(t *testing.T) {
	for want, p99s := range map[Effect][2][]float64{
		Better: {{0.2, 0.3}, {0.05, 0.06}}, Worse: {{0.2, 0.3}, {0.5, 0.4}}, Undecided: {{0.2, 0.3}, {0.05, 0.19}},
	} {
		var runs []result.Examination
		for side, purpose := range []result.Purpose{result.Untried, result.Tried} {
			for _, p99 := range p99s[side] {
				run := overloaded("go").keepsUp(p99).outside
				run.Purpose = purpose
				runs = append(runs, run)
			}
		}
		if got := trialOf(runs); got.Effect != want || got.Holds != (want == Better) {
			t.Errorf("%v: got %+v, want %s", p99s, got, want)
		}
		if got := trialOf(runs[1:3]); got.Effect != Undecided || got.Holds {
			t.Errorf("one pair gave %+v", got)
		}
	}
	if got := trialOf([]result.Examination{{Purpose: result.Tried, Failed: true}}); got.Effect != Unusable {
		t.Errorf("got %+v", got)
	}
}

func TestWhateverWasSeenGivesAnAnswerWithFiniteFigures(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		figure := func(most float64) float64 {
			return most * rapid.SampledFrom([]float64{0, 0.001, 0.1, 0.5, 0.9, 1}).Draw(t, "figure")
		}
		draw := func() states {
			return states{Running: figure(1), Blocked: figure(1), Parked: figure(1), GIL: figure(1)}
		}
		s := overloaded(rapid.SampledFrom([]string{"", "python", "java", "go"}).Draw(t, "runtime")).loop(draw()).workers(int(figure(8)), draw()).
			metric(served.Busy, figure(2)).metric(served.Throughput, figure(100)).calls(1+figure(9), figure(1)).
			slow(func(r *request) {
				r.Alone, r.CPU, r.Seen.OnLoops, r.Repeats = figure(0.3), figure(0.1), draw(), int(figure(30))
			})
		for _, sample := range []result.Sample{runsOnLoop, waitsOnLoop, collects, waitsForLock, waitsForConn} {
			if rapid.Bool().Draw(t, "sampled") {
				s.profile(figure(20), sample, "app.f")
			}
		}
		causes := s.causes()
		kinds := lists.Map(causes, Cause.Kind)
		if len(causes) == 0 || len(slices.Compact(slices.Sorted(slices.Values(kinds)))) != len(kinds) {
			t.Fatalf("got %v", kinds)
		}
		for _, c := range causes {
			if sum := c.Takes + c.Share + c.Count + c.Ceiling; math.IsNaN(sum) || math.IsInf(sum, 0) || min(c.Takes, c.Share, c.Count, c.Ceiling) < 0 {
				t.Fatalf("got %+v", c)
			}
		}
	})
}

func TestAServiceReconnectsIfItKeepsNoConnectionBetweenRequests(t *testing.T) {
	for open, want := range map[float64]bool{0.7: true, 1: false} {
		s := overloaded("go").calls(10, 10).slow(func(r *request) { r.Seen.Peers[0].Open = open })
		if got := s.causes()[0]; got.Kind() != Helper || got.Reconnects != want {
			t.Errorf("with %v open, got %+v", open, got)
		}
	}
}

func TestALoopThatIsMostlyBlockedIsNotAlsoTakenForALock(t *testing.T) {
	s := overloaded("python").loop(states{Blocked: 0.7, Running: 0.09}).slow(blocksLoop)
	s.outside.Seen.InStalls = states{Blocked: 0.55}
	if got := describe(s.causes()); got != "blocking-call slow" {
		t.Errorf("got %q", got)
	}
}

func TestAWaitInADatabasesDriverIsNotForAMock(t *testing.T) {
	s := overloaded("go").calls(8, 1).profile(40, waitsForConn, "app.fill")
	s.outside.Seen.Peers = append(s.outside.Seen.Peers, result.Peer{Name: "quotes", Open: 68, Awaited: 5, Any: 1})
	s.outside.Helpers = []result.HelperUse{{Name: "db"}, {Name: "quotes", Mock: true}}
	if got := s.causes()[0]; got.Sign != ConnectionsFull || got.Helper != "db" {
		t.Errorf("got %+v", got)
	}
}

package impact

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"concbench/internal/lists"
	"concbench/internal/load"
)

const ms, second = time.Millisecond, time.Second

// A server says how long a request takes, and whether it fails. It gets them in order.
type server func(r load.Arrival) (took time.Duration, fails bool)

func scheduleOf(arrivals string, rate float64, duration time.Duration, events ...load.Event) load.Schedule {
	return load.Schedule{
		Rate: rate, Arrivals: arrivals, Warmup: second, Duration: duration, Events: events,
		Kinds: []load.Kind{{Name: "calling", Share: 0.5}, {Name: "local", Share: 0.5}},
	}
}

func logOf(s load.Schedule, timeout time.Duration, serve server) Log {
	log := Log{Schedule: s}
	for r := range s.Requests() {
		took, fails := serve(r)
		e := load.Ending{Due: r.Due, At: r.Due + min(took, timeout), Kind: int32(r.Kind)}
		if took > timeout {
			e.Fate = load.Left
		} else if fails {
			e.Fate = load.Erred
		}
		log.Endings = append(log.Endings, e)
	}
	return log
}

func pool(workers int, takes func(r load.Arrival, start time.Duration) time.Duration) server {
	freeAt := make([]time.Duration, workers)
	return func(r load.Arrival) (time.Duration, bool) {
		next := slices.Index(freeAt, slices.Min(freeAt))
		start := max(r.Due, freeAt[next])
		freeAt[next] = start + takes(r, start)
		return freeAt[next] - r.Due, false
	}
}

// outage lasts from 5 to 8 s after the start of the warm-up.
var outage = load.Event{At: 4 * second, For: 3 * second}

func during(at time.Duration) bool { return at >= 5*second && at < 8*second }

func TestAQueueRecoversWhenItsSpareCapacityHasWorkedOffTheBacklog(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const capacity = 200.0
		rate, surge := rapid.Float64Range(80, 150).Draw(t, "rate"), rapid.Float64Range(3, 4).Draw(t, "surge")
		burst := load.Event{At: 3 * second, For: time.Duration(rapid.IntRange(500, 2000).Draw(t, "ms")) * ms, Rate: surge}
		serve := pool(4, func(load.Arrival, time.Duration) time.Duration { return 20 * ms })
		got := logOf(scheduleOf(load.Even, rate, 30*second, burst), 2*second, serve).Impacts()[0]
		want := (rate*surge - capacity) * burst.For.Seconds() / (capacity - rate)
		if got.RecoveredAfter == nil || math.Abs(*got.RecoveredAfter-want) > 0.3 {
			t.Fatalf("got %+v, and the arithmetic gives %.1f s", got, want)
		}
	})
}

func TestANoisyServerThatAnEventLeavesAloneRecoversAtOnce(t *testing.T) {
	for seed := range 200 {
		random, s := rand.New(rand.NewPCG(uint64(seed), 0)), scheduleOf(load.Poisson, 100, 20*second, outage)
		s.Seed = int64(seed)
		got := logOf(s, 5*second, func(r load.Arrival) (time.Duration, bool) {
			took := time.Duration(random.ExpFloat64() * float64(40*ms))
			if random.IntN(20) == 0 { // a miss in a cache
				took += 300 * ms
			}
			if r.Due > 15*second && r.Due < 15*second+300*ms { // a pause of the collector
				took += 15*second + 300*ms - r.Due
			}
			return took, random.IntN(1000) == 0
		}).Impacts()[0]
		if got.RecoveredAfter == nil || *got.RecoveredAfter > 1.5 {
			t.Errorf("seed %d gave %+v", seed, got)
		}
	}
}

func TestWhatStaysWorseAfterAnEventIsNoRecovery(t *testing.T) {
	for name, after := range map[string]server{
		"one in ten fails":       func(r load.Arrival) (time.Duration, bool) { return 20 * ms, r.ID%10 == 0 },
		"one in ten takes long":  func(r load.Arrival) (time.Duration, bool) { return 20*ms + time.Duration(r.ID%10/9)*second, false },
		"all take thrice":        func(load.Arrival) (time.Duration, bool) { return 60 * ms, false },
		"one kind hangs":         func(r load.Arrival) (time.Duration, bool) { return 20*ms + time.Duration(r.Kind)*time.Hour, false },
		"it is down again later": func(r load.Arrival) (time.Duration, bool) { return 20 * ms, r.Due > 17*second },
	} {
		got := logOf(scheduleOf(load.Poisson, 100, 20*second, outage), 5*second, func(r load.Arrival) (time.Duration, bool) {
			if r.Due < 5*second {
				return 20 * ms, false
			}
			return after(r)
		}).Impacts()[0]
		if got.RecoveredAfter != nil || !got.Affected || got.Watched != 13 {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestErrorsThatGoOnAreNoRecoveryAtALowRate(t *testing.T) {
	for _, rate := range []float64{3, 20} {
		got := logOf(scheduleOf(load.Even, rate, 30*second, load.Event{For: second}), second, func(r load.Arrival) (time.Duration, bool) {
			return 20 * ms, r.Due >= second && r.ID%10 == 9
		}).Impacts()[0]
		if got.RecoveredAfter != nil && *got.RecoveredAfter < 20 {
			t.Errorf("at %g a second, one in ten still fails, and it recovered after %g s", rate, *got.RecoveredAfter)
		}
	}
}

func TestEachEventAndEachRequestHasItsOwnFigures(t *testing.T) {
	later := load.Event{At: 12 * second, For: second}
	impacts := logOf(scheduleOf(load.Even, 100, 20*second, outage, later), 5*second, func(r load.Arrival) (time.Duration, bool) {
		// The second event also holds the requests that are under way as it begins.
		if r.Due+20*ms > 13*second && r.Due < 14*second {
			return 14*second - r.Due + 20*ms, false
		}
		return 20 * ms, r.Kind == 0 && (during(r.Due) || during(r.Due-second))
	}).Impacts()
	calling, local := impacts[0].ByRequest[0], impacts[0].ByRequest[1]
	if impacts[0].Errors != 200 || impacts[0].Watched != 5 || impacts[0].P99 != 0.02 || *impacts[0].RecoveredAfter != 1 ||
		calling.Name != "calling" || calling.Errors != 200 || !calling.Affected || local.Affected || *local.RecoveredAfter != 0 {
		t.Errorf("the first has %+v", impacts[0])
	}
	if got := impacts[1]; got.Errors != 0 || got.P99 < 1 || *got.RecoveredAfter != 0 || !got.ByRequest[1].Affected {
		t.Errorf("the second has %+v", got)
	}
}

func TestARareRequestThatDoesNotComeAgainLeavesTheRecoveryToTheOthers(t *testing.T) {
	log := logOf(scheduleOf(load.Even, 100, 12*second, outage), second, func(r load.Arrival) (time.Duration, bool) { return 20 * ms, during(r.Due) })
	log.Kinds = append(log.Kinds, load.Kind{Name: "rare"})
	log.Endings = append(log.Endings, load.Ending{Due: 6 * second, At: 7 * second, Kind: 2, Fate: load.Left})
	if got := log.Impacts()[0]; got.RecoveredAfter == nil || got.ByRequest[2].RecoveredAfter != nil || got.Errors != 301 {
		t.Errorf("got %+v", got)
	}
}

func TestARareRequestThatOnlyCameInTheBacklogIsNoSignOfNeverRecovering(t *testing.T) {
	log := logOf(scheduleOf(load.Even, 100, 20*second, outage), second, func(r load.Arrival) (time.Duration, bool) {
		return 20 * ms, r.Due >= 5*second && r.Due < 10*second
	})
	log.Kinds = append(log.Kinds, load.Kind{Name: "rare"})
	log.Endings = append(log.Endings, load.Ending{Due: 9 * second, At: 10 * second, Kind: 2, Fate: load.Left})
	if got := log.Impacts()[0]; got.RecoveredAfter == nil || *got.RecoveredAfter != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestErrorsThatGoOnAreNoRecoveryHoweverManyKindsShareThem(t *testing.T) {
	s := scheduleOf(load.Even, 100, 20*second, outage)
	s.Kinds = slices.Repeat([]load.Kind{{Share: 0.05}}, 20)
	sent := make([]int, len(s.Kinds))
	got := logOf(s, second, func(r load.Arrival) (time.Duration, bool) {
		if r.Due < 8*second {
			return 20 * ms, during(r.Due)
		}
		sent[r.Kind]++
		return 20 * ms, (sent[r.Kind]+r.Kind)%20 == 0
	}).Impacts()[0]
	if got.RecoveredAfter != nil {
		t.Errorf("one in twenty still fails, and it recovered after %g s", *got.RecoveredAfter)
	}
}

func TestAStrayErrorOfARareRequestLeavesTheRecovery(t *testing.T) {
	s := scheduleOf(load.Even, 100, 20*second, outage)
	s.Kinds = slices.Repeat([]load.Kind{{Share: 0.05}}, 20)
	got := logOf(s, second, func(r load.Arrival) (time.Duration, bool) {
		return 20 * ms, during(r.Due) || r.ID%300 == 0 && r.Due > 12*second
	}).Impacts()[0]
	if got.RecoveredAfter == nil || *got.RecoveredAfter > 0 {
		t.Errorf("got %+v", got.Effect)
	}
}

func TestAStepThatIsNoLongerReachedHasNotRecovered(t *testing.T) {
	log := logOf(scheduleOf(load.Even, 100, 12*second, outage), second, func(r load.Arrival) (time.Duration, bool) {
		return 20 * ms, r.Kind == 1 && r.Due >= 5*second
	})
	log.Kinds = append(log.Kinds, load.Kind{Name: "read back", Then: true})
	if got := log.Impacts()[0].ByRequest; got[0].RecoveredAfter == nil || got[2].RecoveredAfter != nil {
		t.Errorf("got %+v", got)
	}
}

func TestRecoveryCountsFromTheEndOfTheEventsThatRunIntoEachOther(t *testing.T) {
	const end = 12 * second
	for name, events := range map[string][]load.Event{
		"one follows closely": {outage, {At: 7500 * ms, For: 4500 * ms}},
		"they overlap":        {outage, {At: 5 * second, For: 7 * second}},
		"one holds two":       {{At: 4 * second, For: 8 * second}, {At: 5 * second, For: second}, {At: 9 * second, For: second}},
	} {
		s := scheduleOf(load.Even, 100, 20*second, events...)
		for i, got := range logOf(s, second, func(r load.Arrival) (time.Duration, bool) {
			return 20 * ms, r.Due >= 5*second && r.Due < s.Warmup+end+2*second
		}).Impacts() {
			if got.RecoveredAfter == nil || *got.RecoveredAfter != 2 || got.Watched != 8 {
				t.Errorf("%s: event %d has %+v", name, i+1, got)
			}
		}
	}
}

func TestCallsAreSetAgainstThoseOfTheSameRequestsBeforeTheEvent(t *testing.T) {
	const timeout = second
	var calls []time.Duration
	var late float64
	stalling := func(skipsDeparted bool) server {
		return pool(4, func(r load.Arrival, start time.Duration) time.Duration {
			if r.Kind == 1 || skipsDeparted && start-r.Due > timeout {
				return 0
			}
			if start-r.Due > timeout {
				late++
			}
			if calls = append(calls, start); during(start) {
				return 2 * second
			}
			return 10 * ms
		})
	}
	for name, c := range map[string]struct {
		serve      server
		multiplied float64
		// wasted is the truth, to within a tenth or a call for each worker.
		wasted func(left float64) float64
	}{
		"it tries three times": {func(r load.Arrival) (time.Duration, bool) {
			if r.Kind == 0 {
				calls = append(calls, slices.Repeat([]time.Duration{r.Due}, map[bool]int{true: 3, false: 1}[during(r.Due)])...)
			}
			return 20 * ms, r.Kind == 0 && during(r.Due)
		}, 3, func(float64) float64 { return 0 }},
		"it tries twice for those that left": {func(r load.Arrival) (time.Duration, bool) {
			if r.Kind == 0 && during(r.Due) {
				calls = append(calls, r.Due, r.Due)
				return 2 * second, false
			} else if r.Kind == 0 {
				calls = append(calls, r.Due)
			}
			return 20 * ms, false
		}, 2, func(left float64) float64 { return 2 * left }},
		"it tries again after the event": {func(r load.Arrival) (time.Duration, bool) {
			if r.Kind == 0 && during(r.Due) {
				calls = append(calls, r.Due, r.Due+900*ms)
				return 920 * ms, false
			} else if r.Kind == 0 {
				calls = append(calls, r.Due)
			}
			return 20 * ms, false
		}, 2, func(float64) float64 { return 0 }},
		"it tries again when all its users have left": {func(r load.Arrival) (time.Duration, bool) {
			if r.Kind == 0 && during(r.Due) {
				calls, late = append(calls, r.Due, r.Due+7*second), late+1
				return 8 * second, false
			} else if r.Kind == 0 {
				calls = append(calls, r.Due)
			}
			return 20 * ms, false
		}, 2, func(left float64) float64 { return 2 * left }},
		"it sheds two in three": {func(r load.Arrival) (time.Duration, bool) {
			if r.Kind == 1 || during(r.Due) && r.ID%3 > 0 {
				return ms, r.Kind == 0
			} else if calls = append(calls, r.Due); during(r.Due) {
				return 2 * second, false
			}
			return 20 * ms, false
		}, 0.3, func(left float64) float64 { return left }},
		"it works off its queue":   {stalling(false), 1, func(left float64) float64 { return left }},
		"it drops those that left": {stalling(true), 0.3, func(float64) float64 { return 8 }},
	} {
		calls, late = nil, 0
		log := logOf(scheduleOf(load.Even, 100, 20*second, outage), timeout, c.serve)
		log.Mocks = mockOf(calls)
		left := float64(count(log.Endings, func(e load.Ending) bool { return e.Kind == 0 && e.Fate == load.Left }))
		if got, want := log.Impacts()[0].Calls[0], c.wasted(left); math.Abs(got.Multiplied-c.multiplied) > 0.11 || math.Abs(got.Wasted-want) > max(4, want/10) {
			t.Errorf("%s: got %+v, with %g truly wasted", name, got, want)
		} else if late > 0 && got.Late < 0.75*late || got.Late > late+4 {
			t.Errorf("%s: got %+v, with %g truly late", name, got, late)
		}
	}
}

func mockOf(calls []time.Duration) []Mock {
	mock := Mock{Name: "prices", ByKind: []float64{5, 0}}
	slices.Sort(calls)
	for at := time.Duration(0); at < 22*second; at += 20 * ms {
		sofar, _ := slices.BinarySearch(calls, at)
		mock.Samples = append(mock.Samples, Sample{At: at, Calls: sofar})
	}
	return []Mock{mock}
}

func TestCallsThatComeByChanceAreNoRetries(t *testing.T) {
	for seed := range 100 {
		var calls []time.Duration
		random, s := rand.New(rand.NewPCG(uint64(seed), 0)), scheduleOf(load.Poisson, 100, 20*second, outage)
		s.Seed = int64(seed)
		log := logOf(s, second, func(r load.Arrival) (time.Duration, bool) {
			// It misses its cache, and by ill luck less often before the event.
			if r.Kind == 0 && random.IntN(100) < map[bool]int{true: 15, false: 20}[r.Due < 5*second] {
				calls = append(calls, r.Due+5*ms)
			}
			return 80 * ms, during(r.Due)
		})
		log.Mocks = mockOf(calls)
		inEvent := len(lists.Filter(calls, during))
		if got := log.Impacts()[0].Calls[0]; got.Calls > float64(inEvent+5) {
			t.Errorf("seed %d gave %+v, of %d calls", seed, got, inEvent)
		}
	}
}

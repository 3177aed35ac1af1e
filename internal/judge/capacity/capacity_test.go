package capacity

import (
	"maps"
	"testing"

	"concbench/internal/result"
	"concbench/internal/result/served"
)

const target = 0.05

type metrics = map[string]float64

// step returns two seconds of an idle server on two shared cores, with some changes.
func step(rate float64, changes metrics) result.Step {
	m := metrics{served.Requests: 2 * rate, served.Throughput: rate, served.P50: 0.01, served.P99: 0.02, served.Busy: 0.3, served.HarnessBusy: 0.1, served.ServerCores: 2}
	maps.Copy(m, changes)
	return result.Step{Rate: rate, Seconds: 2, Metrics: m}
}

func hold(rate float64, changes metrics) result.Step {
	s := step(rate, changes)
	s.Hold = true
	return s
}

func TestAStepNamesWhatGaveOut(t *testing.T) {
	for name, c := range map[string]struct {
		changes metrics
		want    Bound
	}{
		"nothing":                         {nil, ""},
		"a late harness within target":    {metrics{served.Lateness: 0.015}, ""},
		"a stall at the very end":         {metrics{served.Throughput: 975, served.P50: 0.002}, ""},
		"a long tail":                     {metrics{served.P99: 0.08}, P99},
		"a queue that grows in target":    {metrics{served.Throughput: 975, served.P50: 0.03, served.P99: 0.049}, P99},
		"full cores":                      {metrics{served.P99: 0.08, served.Busy: 1.5, served.HarnessBusy: 0.4}, CPU},
		"one full thread":                 {metrics{served.P99: 0.08, served.Busy: 0.98}, CPU},
		"a full pool":                     {metrics{served.P99: 0.08, served.PoolBusy: 0.9, served.PoolSize: 4}, Pool},
		"a helper that is the limit":      {metrics{served.P99: 0.08, served.HelperBound: 1}, Helper},
		"one failed request":              {metrics{served.Errors: 1}, Errors},
		"errors beside a late harness":    {metrics{served.Errors: 6, served.P99: 0.004, served.Lateness: 0.0012}, Errors},
		"errors of a bunch":               {metrics{served.Errors: 6, served.P99: 0.04, served.Lateness: 0.03}, Harness},
		"delays that other load caused":   {metrics{served.P99: 0.2, served.Lateness: 0.05, OthersBusy: 1.4, served.Busy: 0.01}, Harness},
		"cores that other load took":      {metrics{served.P99: 0.2, OthersBusy: 1, served.Busy: 0.85}, Harness},
		"other load that it did not feel": {metrics{served.P99: 0.2, served.Lateness: 0.002, OthersBusy: 1.4, served.Busy: 0.01}, P99},
		"a queue that other load began":   {metrics{served.P99: 0.6, served.Lateness: 0.015, OthersBusy: 0.36, served.Busy: 0.6}, Harness},
		"a few very slow requests":        {metrics{served.Errors: 4, served.Overdue: 4}, ""},
		"a tail beside logins":            {metrics{served.P99: 0.08, served.LoggingIn: 0.03}, Harness},
		"a queue beside a short login":    {metrics{served.P99: 0.4, served.P50: 0.2, served.LoggingIn: 0.03}, P99},
		"a load left out for logins":      {metrics{served.LoggedOut: 200, served.LoggingIn: 0.1}, Harness},
		"timeouts of an overload":         {metrics{served.Errors: 500, served.Overloaded: 1, served.P99: 2, served.Busy: 1.9}, CPU},
		"a miss within the lateness":      {metrics{served.P99: 0.06, served.Lateness: 0.02}, Harness},
		"a miss far beyond the lateness":  {metrics{served.P99: 0.2, served.Lateness: 0.05}, P99},
		"cores that the harness filled":   {metrics{served.P99: 0.08, served.Busy: 0.7, served.HarnessBusy: 1.2}, Harness},
		"the harness's own core full":     {metrics{served.P99: 2, served.Overloaded: 1, served.HarnessCores: 1, served.HarnessBusy: 0.97}, Harness},
	} {
		if got := GaveOut(step(1000, c.changes), target); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestARateThatTheHarnessEverSpoiledIsNotTheServersLimit(t *testing.T) {
	late, slow := metrics{served.P99: 0.06, served.Lateness: 0.02}, metrics{served.P99: 0.08}
	if b := Of([][]result.Step{{hold(1000, nil), step(1090, late), step(1090, slow)}}, target); b.Bound() != Harness || b.Met.Rate != 1000 {
		t.Errorf("got %q at %v", b.Bound(), b.Met.Rate)
	}
}

func TestAMissIsRepeatedAndOverruledIfItThenHolds(t *testing.T) {
	steps := []result.Step{hold(1000, nil), step(1090, metrics{served.P99: 0.08})}
	if next, _ := Of([][]result.Step{steps}, target).Next(); next.Rate != 1090 {
		t.Fatalf("next is %v", next)
	}
	b := Of([][]result.Step{append(steps, step(1090, nil))}, target)
	if next, _ := b.Next(); b.Missed != nil || next.Rate <= 1090 || !b.Points[1].Overruled {
		t.Errorf("got %+v, and next is %v", b.Missed, next)
	}
}

func TestTheSearchDownwardsEndsWhereRequestsAreSlowWithoutAQueue(t *testing.T) {
	slow := metrics{served.P50: 0.07, served.P99: 0.08}
	if b := Of([][]result.Step{{hold(1000, slow), step(500, slow)}}, target); !b.Finished() || b.Met != nil || b.Bound() != P99 {
		t.Errorf("finished %v, bound %q", b.Finished(), b.Bound())
	}
}

func TestAHoldThatMissedStandsUntilTwoOtherProcessesHoldItsRate(t *testing.T) {
	runs := [][]result.Step{{hold(1000, metrics{served.P99: 0.08}), step(2000, nil)}, {hold(1000, nil)}, {hold(1000, nil)}}
	if after2, after3 := Of(runs[:2], target), Of(runs, target); after2.Missed == nil || after2.Met != nil || after3.Missed != nil || after3.Met == nil {
		t.Errorf("got %+v, and then %+v", after2.Missed, after3.Missed)
	}
}

func TestAHoldThatOnlyJustPassedPutsTheLimitCloseAboveIt(t *testing.T) {
	b := Of([][]result.Step{{hold(500, nil), step(1400, metrics{served.P99: 0.2}), hold(1050, metrics{served.P99: 0.049}), hold(1000, metrics{served.P99: 0.035})}}, target)
	if a := (Answer{Bracket: b, MetRate: b.Met.Rate, MissedRate: b.Missed.Rate}); a.MetRate != 1000 || a.Ceiling() > 1150 || !a.Precise() {
		t.Errorf("it holds %v, under %v", a.MetRate, a.Ceiling())
	}
}

func TestNoHoldIsTriedAboveWhatTheQueueOfAFullServerAllows(t *testing.T) {
	steps := []result.Step{
		hold(128, metrics{served.Overloaded: 1, served.Throughput: 124, served.P50: 0.65, served.P99: 1.5}),
		step(60, metrics{served.P99: 0.068}), step(125, metrics{served.P99: 0.14}), hold(103, metrics{served.P99: 0.094}),
	}
	if move, more := Of([][]result.Step{steps}, 0.2).Next(); more {
		t.Errorf("it goes on with %+v", move)
	}
}

package wording

import (
	"maps"
	"strings"
	"testing"

	"concbench/internal/judge/capacity"
	"concbench/internal/result"
	"concbench/internal/result/served"
)

func TestAnAnswerSaysAllThatQualifiesIt(t *testing.T) {
	type metrics = map[string]float64
	step := func(rate, seconds float64, changes metrics) result.Step {
		m := metrics{served.Requests: rate * seconds, served.Throughput: rate, served.P50: 0.01, served.P99: 0.02, served.Busy: 0.3, served.ServerCores: 2}
		maps.Copy(m, changes)
		return result.Step{Rate: rate, Seconds: seconds, Hold: seconds == capacity.ServiceHold, Metrics: m}
	}
	slow := metrics{served.P99: 0.3}
	for want, c := range map[string]struct {
		first metrics
		later []result.Step
	}{
		"It filled one core of its 2":                           {nil, []result.Step{step(210, 3, metrics{served.P99: 0.3, served.Busy: 0.99})}},
		"answered nothing for 400 ms":                           {metrics{served.Silence: 0.4}, nil},
		"1 step at or under the rate that it holds also missed": {nil, []result.Step{step(300, 3, slow), step(300, capacity.ServiceHold, nil)}},
		"The search did not reach its end":                      {nil, []result.Step{step(800, 3, slow)}},
		"9 of 12,000 requests were so slow":                     {metrics{served.Errors: 9, served.Overdue: 9}, nil},
		"logging in again for 10.0% of the time":                {nil, []result.Step{step(210, 3, metrics{served.P99: 0.3, served.LoggingIn: 0.1})}},
	} {
		b := capacity.Of([][]result.Step{append([]result.Step{step(200, capacity.ServiceHold, c.first)}, c.later...)}, 0.1)
		a := capacity.Answer{Standing: capacity.Meets, Bracket: b, MetRate: b.Met.Rate, BoundedBy: b.Bound()}
		if notes := strings.Join(CapacityNotes(a), " "); !strings.Contains(notes, want) {
			t.Errorf("no %q in: %s", want, notes)
		}
	}
}

func TestOnlyANarrowBracketGivesALimit(t *testing.T) {
	for missed, want := range map[float64]string{215: "It holds up to 200 a second.", 3200: "It holds at least 200 a second."} {
		if got := serviceCapacity(capacity.Answer{MetRate: 200, MissedRate: missed}, "It"); got != want {
			t.Errorf("missed at %v: %s", missed, got)
		}
	}
	disturbed := capacity.Answer{MetRate: 200, MissedRate: 215}
	if disturbed.Row.Disturbed = true; !strings.Contains(serviceCapacity(disturbed, "It"), "at least") {
		t.Errorf("under other load: %s", serviceCapacity(disturbed, "It"))
	}
}

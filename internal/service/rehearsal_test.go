package service

import (
	"testing"
	"time"

	"concbench/internal/load"
	"concbench/internal/result"
	"concbench/internal/service/impact"
)

func TestAnEventEndsExactlyAsTheNextBegins(t *testing.T) {
	const step = 10 * time.Millisecond
	for length := step; length < 10*time.Second; length += step {
		events := LoadEvents([]result.Event{{At: 4, For: length.Seconds()}, {At: (4*time.Second + length).Seconds(), For: 1}})
		if events[0].At+events[0].For != events[1].At {
			t.Fatalf("got %+v", events)
		}
	}
}

// concluded has 100 requests a second for 8 s that all have one fate, and an event on a mock that gets so many calls in all.
func concluded(fate load.Fate, failure error, calls int) *rehearsal {
	events := []result.Event{{At: 3, For: 2, Helper: "prices", Wait: 1}}
	r := &rehearsal{events: events, mocks: map[string]*load.Upstream{"prices": {}}}
	r.Schedule = load.Schedule{Rate: 100, Arrivals: load.Even, Duration: 8 * time.Second, Events: LoadEvents(events), Kinds: []load.Kind{{Share: 1}}}
	mock := impact.Mock{Name: "prices"}
	for request := range r.Requests() {
		r.Ended(load.Ending{Due: request.Due, At: request.Due + time.Millisecond, Fate: fate})
		mock.Samples = append(mock.Samples, impact.Sample{At: request.Due, Calls: calls * len(r.Endings) / 800})
	}
	r.Mocks = []impact.Mock{mock}
	r.conclude(&period{Result: load.Result{Failure: failure}}, nil)
	return r
}

func TestAnEventOnAMockThatIsNotCalledReachesNothing(t *testing.T) {
	for _, calls := range []int{0, 800} {
		if r := concluded(load.Answered, nil, calls); r.impacts[0].Unreached != (calls == 0) {
			t.Errorf("with %d calls, got %+v", calls, r.impacts[0])
		}
	}
}

func TestErrorsBeforeTheFirstEventAreNoFinding(t *testing.T) {
	for status, wrong := range map[int]bool{404: true, 503: false} {
		if r := concluded(load.Erred, load.StatusError{Got: status}, 800); len(r.impacts) > 0 || (r.refusal != nil) != wrong {
			t.Errorf("%v gave %+v and %+v", status, r.refusal, r.impacts)
		}
	}
}

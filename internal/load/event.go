package load

import "time"

// An Event is a stretch of the measured period in which something goes wrong.
type Event struct {
	At, For time.Duration
	// Rate, if set, multiplies the load's. No two events that have one overlap.
	Rate float64
}

// LeastBaseline returns the shortest stretch before the first event that shows what is normal at a rate. It may reach into the warm-up.
func LeastBaseline(rate float64) time.Duration {
	const requests, shortest, longest = 200, 1, 10
	return time.Duration(min(max(requests/rate, shortest), longest) * float64(time.Second))
}

// Baseline returns that stretch, from the start of the warm-up. Without events it is the whole measured period.
func (s Schedule) Baseline() (from, to time.Duration) {
	if len(s.Events) == 0 {
		return s.Warmup, s.Warmup + s.Duration
	}
	to = s.Warmup + s.Events[0].At
	return max(0, min(s.Warmup, to-LeastBaseline(s.Rate))), to
}

// Stretched returns how long the measured period's requests would take to come if no event multiplied the rate.
func (s Schedule) Stretched() time.Duration {
	length := s.Duration
	for _, e := range s.Events {
		if e.Rate > 0 {
			length += time.Duration((e.Rate - 1) * float64(e.For))
		}
	}
	return length
}

// compress turns a moment of the Stretched period into one of the measured period.
func (s Schedule) compress(moment time.Duration) time.Duration {
	for _, e := range s.Events {
		if e.Rate > 0 && moment > e.At {
			within := min(float64(moment-e.At), e.Rate*float64(e.For))
			moment -= time.Duration(within - within/e.Rate)
		}
	}
	return moment
}

// An Observer follows a load with events request by request, on the thread that keeps the schedule.
//
// No request of such a load waits for a connection, since real users do not: one that finds none ends the load
// with a LimitError. Nor does a refused login end it, which an outage may well cause.
type Observer interface {
	// Began gives the moment from which the times of the requests count.
	Began(start time.Time)
	// Ended is told of each request that was sent, but for those of logins.
	Ended(Ending)
}

// An Ending is how one request ended.
type Ending struct {
	Due, At time.Duration
	Kind    int32
	Fate    Fate
}

// A Fate is what the user of a request got.
type Fate uint8

// The fates.
const (
	Answered Fate = iota
	Erred         // another status, or a broken connection
	Left          // nothing within the timeout
)

// observe tells the load's Observer of a request that has ended. The series gets how long its user waited, even for an error.
func (t *tracker) observe(r Arrival, now time.Duration, fate Fate) {
	if now-r.Due > t.timeoutOf(r.Kind) {
		fate, now = Left, r.Due+t.timeoutOf(r.Kind)
	}
	t.series.latencies[t.series.index(r.Due)].Add(now-r.Due, 1)
	t.load.Observer.Ended(Ending{Due: r.Due, At: now, Kind: int32(r.Kind), Fate: fate})
}

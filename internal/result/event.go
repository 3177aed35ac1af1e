package result

import (
	"errors"
	"slices"
)

// An Event is something that is made to go wrong under a load. Its times are seconds, from the start of the measured period.
type Event struct {
	At  float64 `json:"at"`
	For float64 `json:"for"`
	// Helper takes Wait for each call, answers with Status, or has a Pause. Without one, the load's rate is multiplied by Rate.
	Helper string  `json:"helper,omitempty"`
	Wait   float64 `json:"wait,omitempty"`
	Status int     `json:"status,omitempty"`
	Pause  bool    `json:"pause,omitempty"`
	Rate   float64 `json:"rate,omitempty"`
}

// End returns when it is over.
func (e Event) End() float64 { return e.At + e.For }

// An Impact is what one event did in one run, from its start to that of a later event or the end of the load.
type Impact struct {
	Effect
	// Watched is the seconds after its end in which a recovery could be seen.
	Watched float64 `json:"watched"`
	// Memory and Threads are the server's peaks, and MemoryBefore what it held as the event began. Each is 0 if it is not known.
	Memory       float64 `json:"memory,omitempty"`
	MemoryBefore float64 `json:"memory_before,omitempty"`
	Threads      float64 `json:"threads,omitempty"`
	// Unreached is set if the server does not need the event's helper, or made no call to that mock meanwhile.
	Unreached bool `json:"unreached,omitempty"`
	// ByRequest has the named requests of a mix.
	ByRequest []NamedEffect `json:"by_request,omitempty"`
	Calls     []MockCalls   `json:"calls,omitempty"`
}

// An Effect is what an event did to some requests.
type Effect struct {
	// Requests and P99 are of those that were due from its start until the server had recovered. Errors has any later ones too.
	Requests float64 `json:"requests"`
	Errors   float64 `json:"errors"`
	// P99 is the seconds that their users waited: for a reply, an error or their timeout.
	P99 float64 `json:"p99"`
	// Affected is set if clearly more of them were slow, or failed, than before the first event.
	Affected bool `json:"affected"`
	// RecoveredAfter is the seconds from its end until they were back to normal, or nil if they were not seen to be.
	RecoveredAfter *float64 `json:"recovered_after"`
}

// A NamedEffect is that on the requests of one name.
type NamedEffect struct {
	Name string `json:"name"`
	Effect
}

// MockCalls are those that a mock had for the requests from the start of an event until the server had recovered.
type MockCalls struct {
	Helper string  `json:"helper"`
	Calls  float64 `json:"calls"`
	// MostAtOnce is the most that it held together.
	MostAtOnce float64 `json:"most_at_once"`
	// Multiplied is their number over what the same requests would have made before the first event, or 0 if that is none.
	Multiplied float64 `json:"multiplied"`
	// Wasted estimates those for users who left without a reply.
	Wasted float64 `json:"wasted"`
	// Late estimates, on the low side, those of Wasted that began when their user had already left.
	Late float64 `json:"late"`
}

// checkImpacts takes those of a run, and the events of its case.
func checkImpacts(impacts []Impact, events []Event) error {
	var values []float64
	add := func(e Effect) {
		if values = append(values, e.Requests, e.Errors, e.P99); e.RecoveredAfter != nil {
			values = append(values, *e.RecoveredAfter)
		}
	}
	for _, impact := range impacts {
		add(impact.Effect)
		values = append(values, impact.Watched, impact.Memory, impact.MemoryBefore, impact.Threads)
		for _, named := range impact.ByRequest {
			add(named.Effect)
		}
		for _, c := range impact.Calls {
			values = append(values, c.Calls, c.MostAtOnce, c.Multiplied, c.Wasted, c.Late)
		}
	}
	impossible := func(value float64) bool { return value != 0 && (value < smallestMetric || value > largestMetric) }
	if len(impacts) > 0 && len(impacts) != len(events) || slices.ContainsFunc(values, impossible) {
		return errors.New("the run's events are not those of its case, or have an impossible value")
	}
	return nil
}

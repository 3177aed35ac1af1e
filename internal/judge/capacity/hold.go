package capacity

import (
	"math"
	"slices"

	"concbench/internal/judge/stats"
	"concbench/internal/lists"
	"concbench/internal/result/served"
)

// A hold that used more than tightShare of the room between the unqueued p99 and the target would
// miss in another minute. One that used less than looseShare is well under the limit.
const tightShare, looseShare = 0.9, 0.15

// retreat is how far under a tight hold the next one comes.
const retreat = 1.05

// nextHold returns the hold that can give the answer, or false if Met is the answer.
func (b Bracket) nextHold() (Move, bool) {
	// A stall depends little on the rate, so small retreats would only repeat it.
	const afterStall = 4
	missed, aim := *b.Missed, b.aim()
	switch {
	case b.Met == nil && missed.Rate <= LowestRate:
		return Move{}, false
	case b.Met == nil && missed.Hold && b.stalled(missed):
		return holdAt(rounded(max(missed.Rate/afterStall, LowestRate)))
	case b.Met == nil:
		return holdAt(rounded(max(aim, LowestRate)))
	case b.metByBuffering():
		return holdAt(b.Met.Rate)
	case b.heldJustAbove(*b.Met):
		return Move{}, false
	case !b.narrow() && aim > b.Met.Rate*trialPrecision:
		return holdAt(rounded(aim))
	case b.isTight(*b.Met) && b.Met.Rate != b.Points[0].Rate:
		return holdAt(b.retreatFrom(*b.Met))
	case b.narrow() || b.nearWhatItAnswered():
		return Move{}, false
	case b.missesUnseenByTrials() > 0 && missed.Rate > b.Met.Rate*(1+2*Precision) && math.Sqrt(b.Met.Rate*missed.Rate) <= b.queueLimit():
		return holdAt(rounded(math.Sqrt(b.Met.Rate * missed.Rate)))
	// A hold with next to no queue shows that queueLimit is too cautious for this server.
	case b.usedRoom(*b.Met) < looseShare:
		return holdAt(rounded(missed.Rate / holdMargin))
	}
	return Move{}, false
}

// aim returns the rate that is likely to hold for good, and to be within Precision of the highest that does.
func (b Bracket) aim() float64 {
	// A single refusal is a miss, so a server that refuses needs more to spare than one that queues.
	const mostRetreats, underRefusals, nearMiss = 3, 0.945, 1.5
	missed := *b.Missed
	if answered, refused := b.answeredAtLimit(); refused && (b.Met == nil || answered > b.Met.Rate) {
		return min(missed.Rate/holdMargin, underRefusals*answered)
	}
	aim := missed.Rate / holdMargin
	// Each hold that misses widely doubles the retreat.
	if p99, measured := missed.Metrics[served.P99]; !measured || p99 > nearMiss*b.target || missed.GaveOut == Errors {
		aim = missed.Rate / math.Pow(holdMargin, math.Pow(2, float64(min(max(b.missesUnseenByTrials(), 1), mostRetreats)-1)))
	}
	return min(aim, b.queueLimit())
}

// queueLimit returns the highest rate that queueing theory lets a server hold which was seen full, or infinity.
// Trials, and even a hold, are too short for a queue to reach its usual length, so they can pass above that.
func (b Bracket) queueLimit() float64 {
	const under = 0.955
	behind := b.where(func(p Point) bool {
		return FellBehind(p.Step) && p.Ended == "" && p.Metrics[served.Throughput] > b.Missed.Rate/(1+2*Precision)
	})
	if len(behind) == 0 {
		return math.Inf(1)
	}
	// In a queue with random arrivals, 1% of the waits near its full rate are longer than about 2 divided
	// by the spare rate. That leaves the rule's range when a quarter of the rate must be spare.
	full := stats.Median(lists.Map(behind, func(p Point) float64 { return p.Metrics[served.Throughput] }))
	if spare := 2 / b.room(); spare < full/4 {
		return under * (full - spare)
	}
	return math.Inf(1)
}

// answeredAtLimit returns the right replies a second of a server that refused requests at the lowest rate that missed.
// Just over the limit a buffer fills and empties by chance, so the other steps that answered about as many count too.
func (b Bracket) answeredAtLimit() (answered float64, refused bool) {
	if answered, refused = finalThroughput(*b.Missed); !refused || b.Missed.Hold {
		return answered, refused
	}
	var alike []float64
	for _, p := range b.Points {
		if other, also := finalThroughput(p); also && math.Abs(other-answered) <= 2*Precision*answered {
			alike = append(alike, other)
		}
	}
	return stats.Median(alike), true
}

// nearWhatItAnswered reports whether Met is close to all that the server answered while it refused the rest.
func (b Bracket) nearWhatItAnswered() bool {
	answered, refused := b.answeredAtLimit()
	return refused && answered > b.Met.Rate && answered <= b.Met.Rate*(1+Precision)
}

// room returns the seconds by which the lowest p99 of any step is under the target.
func (b Bracket) room() float64 {
	lowest := b.target
	for _, p := range b.where(Point.held) {
		lowest = min(lowest, p.Metrics[served.P99])
	}
	return max(b.target-lowest, 1e-6)
}

func (b Bracket) usedRoom(p Point) float64 { return 1 - (b.target-p.Metrics[served.P99])/b.room() }

func (b Bracket) isTight(p Point) bool { return b.usedRoom(p) > tightShare }

// retreatFrom returns the rate to hold after one that only just held. It stays at the rate that was asked about, if that is close.
func (b Bracket) retreatFrom(tight Point) float64 {
	if asked := b.Points[0].Rate; asked < tight.Rate {
		return max(rounded(tight.Rate/retreat), asked)
	}
	return rounded(tight.Rate / retreat)
}

// heldJustAbove reports whether a hold is the retreat from a tight one.
func (b Bracket) heldJustAbove(p Point) bool {
	return slices.ContainsFunc(b.Points, func(tight Point) bool {
		return tight.Hold && tight.held() && tight.Rate > p.Rate && b.isTight(tight) && b.retreatFrom(tight) == p.Rate
	})
}

// missesUnseenByTrials counts the holds that missed in a way that a trial would pass: by a stall, by
// errors that began late, or at a rate that a trial did hold.
func (b Bracket) missesUnseenByTrials() int {
	highest := b.highestHeld()
	return len(b.where(func(p Point) bool {
		return p.Hold && p.standingMiss() && (b.stalled(p) || failedLate(p) || highest != nil && highest.Rate*trialPrecision >= p.Rate)
	}))
}

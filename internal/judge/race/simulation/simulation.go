// Package simulation races simulated services whose true capacities are known, and checks what the race concludes.
package simulation

import (
	"math"
	"math/rand/v2"
	"slices"

	"concbench/internal/judge/analysis"
	"concbench/internal/judge/capacity"
	"concbench/internal/judge/race"
	"concbench/internal/lists"
	"concbench/internal/result"
)

// An Outcome is how one search did.
type Outcome struct {
	Shape        Shape
	Combinations int
	// Share is the true capacity of the choice over that of the best combination.
	Share float64
	// Seconds is what it all took, and EachSeconds what a full search of each combination would.
	Seconds, EachSeconds float64
	// Claims has, by its kind, whether each thing that was said is true.
	Claims map[string][]bool
}

// The kinds of claim.
const (
	Mattered    = "mattered"
	Indifferent = "did not matter"
	Edge        = "edge"
	Tie         = "tie"
	Gain        = "gain"
	Estimate    = "estimate"
)

// Kinds lists the kinds of claim.
var Kinds = []string{Mattered, Indifferent, Edge, Tie, Gain, Estimate}

// Search makes the search of a seed, which also picks its shape and its size. In every other one
// the machine's speed swings by up to 10% either way, over 3 to 15 minutes.
func Search(seed int) Outcome {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	shape := Shapes[seed%len(Shapes)]
	entries, servers := newGrid(shape, sizes[seed%len(sizes)], random)
	m := &machine{random: random, swing: float64(seed%2) * 0.1 * random.Float64(), cycle: 180 + 720*random.Float64(), phase: 2 * math.Pi * random.Float64()}
	rules := race.Rules{Rate: askedRate, Target: target, Hold: capacity.ServiceHold, Seed: int64(seed)}
	r := race.Run(entries, rules)
	for ; r.Next != nil; r = race.Run(entries, rules) {
		if e := r.Next.Entry; r.Next.Turn == nil {
			e.Searched = m.search(servers[e])
		} else {
			e.Turns = append(e.Turns, m.turn(servers[e], *r.Next.Turn, r.Next.Round))
		}
	}
	outcome := Outcome{Shape: shape, Combinations: len(entries), Seconds: m.now}
	// One combination, picked by chance, stands for each.
	m.search(servers[entries[random.IntN(len(entries))]])
	outcome.EachSeconds = (m.now - outcome.Seconds) * float64(len(entries))
	if truth := func(e *race.Entry) float64 { return servers[e].capacity() }; r.Choice != nil {
		outcome.Share, outcome.Claims = truth(r.Choice)/slices.Max(lists.Map(entries, truth)), checkClaims(r, truth)
	}
	return outcome
}

const usualWarmup = 10

func (m *machine) turn(s server, order result.Turn, round int) race.Turn {
	const approach = 0.9
	if order.Patience == 0 {
		order.Patience = usualWarmup
	}
	// The approach to the first trial stops roughly where the server is full.
	if m.start(order.Patience); !order.Known {
		m.now, order.Rate = m.now+approach, min(order.Rate, s.full*(1.2+0.4*m.random.Float64()))
	}
	run := result.Run{Round: round, Outcome: result.Outcome{Status: result.OK}, Metrics: map[string]float64{result.Memory: s.memory}}
	if s.crashes {
		run.Status = result.Failed
	}
	for rate, more := order.Rate, !s.crashes; more; rate, more = race.NextTrial(order, run.Steps, target) {
		run.Steps = append(run.Steps, m.step(s, rate, race.TrialSeconds(order, rate), false))
	}
	return race.TurnOf(run, target)
}

func (m *machine) search(s server) *capacity.Answer {
	m.start(usualWarmup)
	steps := []result.Step{m.step(s, askedRate, capacity.ServiceHold, true)}
	for {
		bracket := capacity.Of([][]result.Step{steps}, target)
		move, more := bracket.Next()
		if !more {
			return new(capacity.AnswerOf(analysis.Row{Outcome: result.Outcome{Status: result.OK}}, bracket))
		}
		steps = append(steps, m.step(s, move.Rate, move.Seconds(capacity.ServiceHold, 1), move.Hold))
	}
}

// checkClaims holds a tie to be true if the two are within 15% of each other, and an estimate if it is within a third of the truth, beside the choice.
func checkClaims(r *race.Race, truth func(*race.Entry) float64) map[string][]bool {
	claims := map[string][]bool{}
	claim := func(kind string, holds bool) { claims[kind] = append(claims[kind], holds) }
	apart := func(e *race.Entry) float64 { return math.Abs(math.Log(truth(r.Choice) / truth(e))) }
	for _, effect := range r.Effects() {
		along := r.Along(r.Choice, effect.Setting)
		switch effect.Kind {
		case race.Matters:
			claim(Mattered, truth(effect.Worst)*(1+race.LeastEffect) < truth(r.Choice))
		case race.Indifferent:
			claim(Indifferent, slices.Max(lists.Map(along, apart)) <= math.Log1p(effect.Within))
		}
		if effect.Beyond != "" {
			neighbour := along[1]
			if along[0] != r.Choice {
				neighbour = along[len(along)-2]
			}
			claim(Edge, truth(neighbour) < truth(r.Choice))
		}
	}
	for _, e := range r.Ties() {
		claim(Tie, apart(e) <= math.Log(1.15))
	}
	for _, e := range r.Entries {
		if share := r.Estimate(e) / r.Estimate(r.Choice); share > 0 && e != r.Choice {
			claim(Estimate, math.Abs(share*truth(r.Choice)/truth(e)-1) <= 1.0/3)
		}
	}
	if gain, known := r.Gain(); known {
		claim(Gain, truth(r.Choice) >= gain.Low*truth(r.Entries[0]))
	}
	return claims
}

// A Tally sums up some searches.
type Tally struct {
	// Near counts those whose choice is within 10% of the best.
	Searches, Near       int
	Seconds, EachSeconds float64
	// Said and False count the claims by their kind.
	Said, False map[string]int
}

// TallyOf sums up the outcomes.
func TallyOf(outcomes []Outcome) Tally {
	t := Tally{Searches: len(outcomes), Said: map[string]int{}, False: map[string]int{}}
	for _, o := range outcomes {
		if t.Seconds, t.EachSeconds = t.Seconds+o.Seconds, t.EachSeconds+o.EachSeconds; o.Share >= 0.9 {
			t.Near++
		}
		for kind, claims := range o.Claims {
			t.Said[kind] += len(claims)
			t.False[kind] += len(lists.Filter(claims, func(holds bool) bool { return !holds }))
		}
	}
	return t
}

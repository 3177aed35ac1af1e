package race

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"concbench/internal/judge/analysis"
	"concbench/internal/lists"
	"concbench/internal/result"
)

const (
	// sure is how many standard errors a finding allows for.
	sure = 3
	// LeastEffect is the least, as a logarithm, by which a setting that matters is shown to change the rate.
	LeastEffect = 0.05
	// widestIndifference is the most, as a logarithm, by which a setting that did not matter may change the rate.
	widestIndifference = 0.18
)

// An EffectKind says whether a setting changes the rate that holds.
type EffectKind int

// The kinds of effect.
const (
	Unclear EffectKind = iota
	Matters
	Indifferent
)

// An Effect is what one setting does while the others have the values of the choice.
type Effect struct {
	Setting string
	Kind    EffectKind
	// Worst is the combination that is the most surely behind, if the setting matters.
	Worst *Entry
	// Within is the share by which the rate may change at most, if it is indifferent.
	Within float64
	// Beyond is a value to try, if the choice is at an end of the list and the rate was still rising there.
	Beyond string
}

// A Gain is the rate of the choice over that of the first values, with the least that the turns allow.
type Gain struct{ Ratio, Low float64 }

// trusted reports whether there is a choice, and its full search agreed with its turns.
func (r *Race) trusted() bool { return r.Choice != nil && r.Held(r.Choice) && !r.FellShort(r.Choice) }

// Ties returns the combinations that the turns could not tell from the choice, and that need no less memory.
func (r *Race) Ties() []*Entry {
	if !r.trusted() {
		return nil
	}
	return lists.Filter(r.Entries, func(e *Entry) bool {
		return len(e.Turns) > 1 && r.competes(e) && math.Abs(r.behindChoice(e)) <= TieMargin && r.Memory(r.Choice) <= sameMemory*r.Memory(e)
	})
}

// Spoiled reports whether the harness or other load was in the way of the choice or of one that might have beaten it.
// How far behind one measured under other load is no evidence that it could not.
func (r *Race) Spoiled() bool {
	const near = 0.4
	return r.Choice != nil && slices.ContainsFunc(r.Entries, func(e *Entry) bool {
		disturbed := slices.ContainsFunc(r.turnsOf(e), func(t Turn) bool { return t.Disturbed })
		return disturbed && e != r.Choice || r.spoiled(e) && r.gap(r.Choice, e).mean < near
	})
}

// HeldNone reports whether a combination missed in every trial, by its own fault.
func (r *Race) HeldNone(e *Entry) bool { return !r.Held(e) && !r.spoiled(e) && !r.Unjudged(e) }

// Gain returns false if the choice has the first values, or if either has no rate to compare.
func (r *Race) Gain() (Gain, bool) {
	first := r.Entries[0]
	if !r.trusted() || first == r.Choice || !r.competes(first) || r.spoiled(first) {
		return Gain{}, false
	}
	// Short trials do not flatter every combination equally.
	const bias = 0.05
	ahead := r.behindChoice(first)
	return Gain{math.Exp(ahead), math.Exp(min(ahead, r.surelyBehind(r.Choice, first)) - bias)}, true
}

// behindChoice returns the likeliest logarithm of the choice's rate over that of another combination.
func (r *Race) behindChoice(e *Entry) float64 { return r.levels[r.Choice] - r.levels[e] }

// Estimate returns about what a combination holds, or 0 if it failed or held nothing. Short trials flatter
// a server, so the figure is scaled to what the choice held in its full search.
func (r *Race) Estimate(e *Entry) float64 {
	switch {
	case slices.Contains(r.Searched, e) && e.Searched != nil && (e.Searched.MetRate > 0 || r.FellShort(e)):
		return e.Searched.MetRate
	case r.Failure(e) != nil || !r.Held(e):
		return 0
	case r.trusted() && r.Choice.Searched.MissedRate > 0:
		return r.Choice.Searched.MetRate * math.Exp(-r.behindChoice(e))
	}
	return r.level(e)
}

// Ranked returns the combinations that have had a turn or have lost: the choice, and then the rest by their estimates.
func (r *Race) Ranked() []*Entry {
	entries := lists.Filter(r.Entries, func(e *Entry) bool { return len(r.turnsOf(e)) > 0 || e.Skipped != nil || e.Searched != nil })
	rates := map[*Entry]float64{r.Choice: math.Inf(1)}
	for _, e := range entries {
		rates[e] = max(rates[e], r.Estimate(e))
	}
	slices.SortStableFunc(entries, func(a, b *Entry) int { return cmp.Compare(rates[b], rates[a]) })
	return entries
}

// OtherReplies reports whether the choice's replies differ widely in size from those of the first values.
func (r *Race) OtherReplies() bool {
	size := func(e *Entry) float64 { return r.mean(e, func(t Turn) float64 { return t.ReplyBytes }) }
	return r.Choice != nil && r.Held(r.Choice) && r.Held(r.Entries[0]) && analysis.SizesDiffer(size(r.Choice), size(r.Entries[0]))
}

// Effects has an entry for each setting of the choice that had several values.
func (r *Race) Effects() (effects []Effect) {
	if !r.trusted() {
		return nil
	}
	for _, s := range r.Choice.Settings {
		if len(r.along(r.Choice, s.Name)) > 0 {
			effect := r.effectOf(r.Choice, s.Name)
			if inner, beyond := r.edgeOf(r.Choice, s); inner != nil && r.beats(r.Choice, inner) {
				effect.Beyond = beyond
			}
			effects = append(effects, effect)
		}
	}
	return effects
}

// along returns the other combinations that differ from one only in the named setting.
func (r *Race) along(from *Entry, setting string) []*Entry {
	same := func(a, b result.Param) bool { return a.Name == setting || a == b }
	return lists.Filter(r.Entries, func(e *Entry) bool {
		return e != from && slices.EqualFunc(e.Settings, from.Settings, same) && e.Name() == from.Name()
	})
}

// Along returns a combination and those that differ from it only in the named setting, in the file's order.
func (r *Race) Along(from *Entry, setting string) []*Entry {
	others := r.along(from, setting)
	return lists.Filter(r.Entries, func(e *Entry) bool { return e == from || slices.Contains(others, e) })
}

// surelyBehind returns the least by which one combination is behind another, as a logarithm.
func (r *Race) surelyBehind(ahead, behind *Entry) float64 {
	switch {
	case r.Lost(behind) || r.FellShort(behind):
		return math.Inf(1)
	case r.spoiled(behind) || r.Unjudged(behind):
		return 0
	}
	g := r.gap(ahead, behind)
	// A stall of the machine spoils a turn by far more than the usual noise, so no one turn may decide.
	least := min(g.mean-sure*g.error, g.least-g.error)
	if len(r.turnsOf(behind)) == 1 {
		least = g.mean - (sure+1)*g.error
	}
	return max(least, r.aboveFull(ahead, behind))
}

// aboveFull returns the least by which one combination holds more than another can answer at all, as a logarithm. That needs no p99 of the second.
func (r *Race) aboveFull(ahead, behind *Entry) float64 {
	least, answered, rounds := math.Inf(1), 0.0, 0.0
	for _, b := range r.turnsOf(behind) {
		if a, _ := ahead.turn(b.Round); a.Held && b.Full > 0 {
			least, answered, rounds = min(least, math.Log(a.Rate/b.Full)), answered+b.Full*r.TrialSeconds(b.Round), rounds+1
		}
	}
	if rounds == 0 {
		return math.Inf(-1)
	}
	return least - sure*math.Sqrt(2*usualNoise*usualNoise/rounds+1/answered)
}

func (r *Race) effectOf(from *Entry, setting string) Effect {
	effect := Effect{Setting: setting}
	loss, widest := LeastEffect, 0.0
	for _, other := range r.along(from, setting) {
		if behind := r.surelyBehind(from, other); behind > loss {
			loss, effect.Kind, effect.Worst = behind, Matters, other
		}
		g := r.gap(from, other)
		if widest = max(widest, math.Abs(g.mean)+sure*g.error); r.spoiled(from) || r.spoiled(other) || !r.Held(other) || r.Unjudged(other) {
			widest = math.Inf(1)
		}
	}
	if effect.Kind == Unclear && widest <= widestIndifference {
		effect.Kind, effect.Within = Indifferent, math.Expm1(widest)
	}
	return effect
}

var numberPattern = regexp.MustCompile(`^(\d+(?:\.\d+)?)(\pL*)$`)

// Number reads a value such as 4 or 256m.
func Number(value string) (number float64, unit string, ok bool) {
	parts := numberPattern.FindStringSubmatch(value)
	if parts == nil {
		return 0, "", false
	}
	number, err := strconv.ParseFloat(parts[1], 64)
	return number, parts[2], err == nil
}

func (r *Race) beats(ahead, behind *Entry) bool { return r.surelyBehind(ahead, behind) > LeastEffect/2 }

// edgeOf returns the neighbour of a combination whose setting is the highest or the lowest of its numbers, and a
// value on the other side. It returns nil if the setting is at no such edge, or if the neighbour has lost.
func (r *Race) edgeOf(from *Entry, chosen result.Param) (nearest *Entry, beyond string) {
	own, unit, numeric := Number(chosen.Text)
	var next float64
	for _, e := range r.along(from, chosen.Name) {
		switch other, otherUnit, ok := Number(e.Settings.Get(chosen.Name).Text); {
		case !ok:
		case otherUnit != unit || nearest != nil && (other > own) != (next > own):
			return nil, ""
		case nearest == nil || math.Abs(other-own) < math.Abs(next-own):
			nearest, next = e, other
		}
	}
	if !numeric || nearest == nil || !r.competes(nearest) {
		return nil, ""
	}
	value := 2 * own
	if next > own {
		if value = own / 2; !strings.Contains(chosen.Text, ".") {
			value = math.Floor(value)
		}
	}
	if value == 0 {
		return nil, ""
	}
	return nearest, strconv.FormatFloat(value, 'f', -1, 64) + unit
}

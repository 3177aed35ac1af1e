package wording

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"concbench/internal/judge"
	"concbench/internal/judge/capacity"
	"concbench/internal/judge/race"
	"concbench/internal/lists"
	"concbench/internal/result"
	"concbench/internal/text/units"
)

// Choice returns the paragraphs that a race ends in. The first is its headline.
func Choice(report judge.Report, r *race.Race) []string {
	on := ""
	if len(report.Races) > 1 {
		on = "On " + units.Plural(r.Entries[0].Cores, "core")
	}
	if r.Choice == nil {
		return []string{Join(": ", on, noChoice(report, r))}
	}
	paragraphs := []string{Join(": ", on, Join(" ", choiceHeadline(r), gain(r, report.File.Header.Request))), tiesOf(r), effects(r), edges(r), RaceDoubts(r)}
	return lists.Filter(paragraphs, func(text string) bool { return text != "" })
}

func choiceHeadline(r *race.Race) string {
	name, a := r.Choice.Contender, *r.Choice.Searched
	switch {
	case a.MetRate >= r.Rate:
		return Join(" ", "Use "+name+".", serviceCapacity(a, "It"))
	case !a.Standing.Judged():
		return fmt.Sprintf("The best is %s. %s These runs cannot tell whether it holds the %s that you asked about.", name, serviceCapacity(a, "It"), Rate(r.Rate))
	}
	return fmt.Sprintf("The best is %s, but it does not hold the %s a second that you asked about. %s", name, Rate(r.Rate), serviceCapacity(a, "It"))
}

// BestService is the choice among services that had no race, or "".
func BestService(report judge.Report) string {
	best, ties := report.Capacities.Best()
	if best == nil || len(report.Races) > 0 || report.File.End == nil {
		return ""
	} else if len(ties) == 0 {
		return Server(*best) + " holds the most."
	}
	memory := ", and none of those needs less memory"
	if best.Memory == 0 || slices.ContainsFunc(ties, func(a capacity.Answer) bool { return a.Memory == 0 }) {
		memory = ""
	}
	return fmt.Sprintf("%s holds about as much as %s%s.", Server(*best), units.List(lists.Map(ties, Server)), memory)
}

func noChoice(report judge.Report, r *race.Race) string {
	switch {
	case report.File.End == nil:
		return "The race of the settings is unfinished, so there is no choice yet."
	case len(r.Searched) == 0:
		return "No combination can be recommended: each failed, could not be judged, or held the target in no trial."
	}
	return fmt.Sprintf("No combination can be recommended: the full search of %s found no rate that holds.",
		units.List(lists.Map(r.Searched, func(e *race.Entry) string { return e.Contender })))
}

// namesBeside names combinations by their settings alone if all are of the choice's service. After
// the name of another service, bare settings would read as that one's.
func namesBeside(r *race.Race, entries ...*race.Entry) []string {
	prefix := r.Choice.Name() + " "
	if slices.ContainsFunc(entries, func(e *race.Entry) bool { return e.Name() != r.Choice.Name() }) {
		prefix = ""
	}
	return lists.Map(entries, func(e *race.Entry) string { return strings.TrimPrefix(e.Contender, prefix) })
}

func gain(r *race.Race, request result.Invocation) string {
	first, firstValues := r.Entries[0], "the first values in the file"
	if len(request.Set)+len(request.Only)+len(request.Skip) > 0 {
		firstValues = "the first values of those that you picked"
	}
	values := firstValues + " (" + namesBeside(r, first)[0] + ")"
	times := func(ratio float64) string { return fmt.Sprintf("%.3g", math.Floor(10*ratio)/10) }
	switch g, known := r.Gain(); {
	case len(r.Entries) == 1:
		return ""
	case first == r.Choice:
		return "Those are " + firstValues + ", and no others were shown to hold more."
	case r.Lost(first):
		return "With " + values + " it failed."
	case r.FellShort(first):
		return fmt.Sprintf("With %s it held %s.", values, heldInSearch(first))
	case r.HeldNone(first):
		return "With " + values + " it " + missed(r, first) + "."
	case !known:
		return "These runs cannot tell what that gains over " + values + "."
	case g.Low >= 1.1:
		return fmt.Sprintf("That is about %s times as much as with %s, and at least %s times.", times(g.Ratio+0.05), values, times(g.Low))
	case g.Low >= 1.01:
		return fmt.Sprintf("It measured %+.0f%% against %s, and gains at least %.0f%%.", 100*(g.Ratio-1), values, math.Floor(100*(g.Low-1)))
	default:
		return fmt.Sprintf("It measured %+.0f%% against %s, which these runs cannot tell from no gain.", 100*(g.Ratio-1), values)
	}
}

// missed is for a combination that held no trial.
func missed(r *race.Race, e *race.Entry) string {
	if rate := r.LowestMiss(e); rate > 0 {
		return "missed at " + Rate(rate) + " a second, the lowest rate tried"
	}
	return "gave no reply within the target"
}

func heldInSearch(e *race.Entry) string {
	if e.Searched.MetRate == 0 {
		return "no rate in a full search"
	}
	return "only " + Rate(e.Searched.MetRate) + " a second in a full search"
}

func tiesOf(r *race.Race) string {
	const most = 6
	names := namesBeside(r, r.Ties()...)
	if len(names) == 0 {
		return ""
	} else if len(names) > most {
		names = append(names[:most-1], fmt.Sprint(len(names)-most+1, " more"))
	}
	text := "The trials could not tell it from " + strings.Join(names, "; ") + "."
	if memory := r.Memory(r.Choice); memory > 0 {
		text += " None of those needs clearly less memory than its " + units.Format(memory, units.Bytes) + "."
	}
	return text
}

func effects(r *race.Race) string {
	var sentences []string
	for _, effect := range r.Effects() {
		switch name := effect.Setting; effect.Kind {
		case race.Matters:
			outcome := "holds about " + RoughRate(r.Estimate(effect.Worst)) + " a second"
			if r.Lost(effect.Worst) {
				outcome = "fails"
			} else if r.FellShort(effect.Worst) {
				outcome = "held " + heldInSearch(effect.Worst)
			} else if !r.Held(effect.Worst) {
				outcome = missed(r, effect.Worst)
			}
			sentences = append(sentences, fmt.Sprintf("%s mattered: at %s it %s.", name, effect.Worst.Settings.Get(name).Text, outcome))
		case race.Indifferent:
			sentences = append(sentences, fmt.Sprintf("%s did not matter: its values are within %.0f%% of the choice.", name, math.Ceil(100*effect.Within)))
		case race.Unclear:
			sentences = append(sentences, fmt.Sprintf("Whether %s matters is not clear from these runs.", name))
		}
	}
	if len(sentences) > 1 {
		sentences = append(sentences, "Each is with the other settings as chosen.")
	}
	return strings.Join(sentences, " ")
}

func edges(r *race.Race) string {
	var sentences []string
	for _, effect := range lists.Filter(r.Effects(), func(e race.Effect) bool { return e.Beyond != "" }) {
		sentences = append(sentences, fmt.Sprintf("%s=%s is at the edge of the values tried, and beat the one beside it. Try %s next.",
			effect.Setting, r.Choice.Settings.Get(effect.Setting).Text, effect.Beyond))
	}
	return strings.Join(sentences, " ")
}

// RaceDoubts says why the choice of a race may be wrong, or is "".
func RaceDoubts(r *race.Race) string {
	var sentences []string
	for _, e := range r.Searched {
		if r.FellShort(e) && r.Held(e) {
			sentences = append(sentences, fmt.Sprintf("%s did well in short trials, but held %s.", e.Contender, heldInSearch(e)))
		}
	}
	if len(r.Entries) > 1 && (r.FellShort(r.Choice) || !r.Held(r.Choice)) {
		sentences = append(sentences, "Short trials misjudge this service, so another combination may hold more. A longer --duration lengthens them too, and --warmup lets a slow start pass.")
	}
	if unjudged := lists.Filter(r.Entries, r.Unjudged); len(unjudged) > 0 {
		sentences = append(sentences, units.Plural(len(unjudged), "combination")+" could not be judged, and may hold more. The table gives the cause.")
	}
	if r.Spoiled() {
		sentences = append(sentences, "The harness or other load was in the way of some turns, so another combination may hold more. Repeat this on a quiet machine, or leave the harness a core with --cores.")
	}
	if r.OtherReplies() {
		sentences = append(sentences, "Its replies differ widely in size from those of the first values. Check that it does the same work.")
	}
	return strings.Join(sentences, " ")
}

// RoughRate writes an estimate of requests a second, to two digits.
func RoughRate(rate float64) string {
	scale := math.Pow(10, max(0, math.Floor(math.Log10(max(rate, 1)))-1))
	return units.Whole(math.Round(rate/scale) * scale)
}

// RaceOutcome says in a word or two how a combination did, and gives the cause if it failed.
func RaceOutcome(r *race.Race, e *race.Entry) (outcome, cause string) {
	switch failure := r.Failure(e); {
	case e == r.Choice:
		return "chosen", ""
	case r.Unjudged(e):
		return "not judged", sentence(Join(": ", "It could not be judged", failure.Reason))
	case failure != nil:
		return string(failure.Status), sentence(Join(": ", "It lost", failure.Reason))
	case r.FellShort(e):
		return "fell short", ""
	case !r.Held(e) && !r.HeldNone(e):
		return "not judged", ""
	case !r.Held(e) && r.LowestMiss(e) == 0:
		return "too slow", ""
	case !r.Held(e):
		return "missed at " + Rate(r.LowestMiss(e)) + "/s", ""
	case slices.Contains(r.Ties(), e):
		return "tie", ""
	}
	return "", ""
}

// Fleets returns a paragraph for each server that --need was worked out for, or that has too many connections. Of a race that is only its choice.
func Fleets(report judge.Report) (paragraphs []string) {
	need, counted := capacity.NeedOf(report.File.Header.Request), false
	for _, a := range report.Capacities.Ranked() {
		lost := slices.ContainsFunc(report.Races, func(r *race.Race) bool {
			return slices.ContainsFunc(r.Searched, func(e *race.Entry) bool { return e.ID == a.Row.ID && e != r.Choice })
		})
		switch f := a.FleetFor(need, report.File.Header.Machine.Cores); {
		case lost || a.MetRate == 0:
		case need > 0:
			paragraphs, counted = append(paragraphs, fleet(a, f, need)), counted || f.Instances > 0
		case f.Connections > 0:
			paragraphs = append(paragraphs, Join(": ", a.Row.Contender, FleetNotes(f)[0]))
		}
	}
	if counted {
		paragraphs = append(paragraphs, fmt.Sprintf("Each instance then keeps %s of what it held spare. That assumes cores like these and an even balancer. "+
			"Instances were not measured together, and nothing is inferred for other core counts.", Percent(capacity.FleetMargin)))
	}
	return paragraphs
}

func fleet(a capacity.Answer, f capacity.Fleet, need float64) string {
	subject := a.Row.Contender + " on " + units.Plural(a.Row.Cores, "core")
	if a.Offloaded {
		subject += ", with offloading,"
	}
	text := fmt.Sprintf("For %s requests a second, run %s of %s.", Rate(need), units.Plural(f.Instances, "instance"), strings.TrimSuffix(subject, ","))
	switch {
	case f.Instances == 0 && need <= a.MetRate:
		text = fmt.Sprintf("One instance of %s holds %s requests a second, but with under %s spare, and more would not add to that.", subject, Rate(need), Percent(capacity.FleetMargin))
	case f.Instances == 0:
		text = fmt.Sprintf("More instances of %s would not serve %s requests a second with the helper as it is.", subject, Rate(need))
	case a.MissedRate == 0 && f.Instances > 1:
		text += " Its own limit was not found, so fewer may do."
	}
	return Join(" ", append([]string{text}, FleetNotes(f)...)...)
}

// FleetNotes says what would give out before the instances do.
func FleetNotes(f capacity.Fleet) (notes []string) {
	switch limit := f.Limit; {
	case limit == nil:
	case limit.Measured:
		notes = append(notes, fmt.Sprintf("Its helper %s gave out first, under a single instance.", limit.Name))
	case limit.OneThread:
		notes = append(notes, fmt.Sprintf("Its helper %s would give out first, unless it can use more threads: it worked on one, and would need about %.1f cores.", limit.Name, limit.Cores))
	default:
		notes = append(notes, fmt.Sprintf("Its helper %s would give out first on a machine like this one: it would need about %.1f cores.", limit.Name, limit.Cores))
	}
	if f.Connections > 0 {
		notes = append(notes, fmt.Sprintf("At the rate that held, that keeps about %s database connections open, and PostgreSQL allows %d by default.",
			units.Whole(f.Connections), capacity.UsualConnections))
	}
	return notes
}

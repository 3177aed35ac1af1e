package wording

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"concbench/internal/judge"
	"concbench/internal/judge/analysis"
	"concbench/internal/judge/capacity"
	"concbench/internal/lists"
	"concbench/internal/result"
	"concbench/internal/result/served"
	"concbench/internal/text/units"
)

type answers = []capacity.Answer

// Advice returns the paragraphs that an `advise` experiment ends in, and none for another file.
func Advice(r judge.Report) []string {
	var choices []string
	for _, one := range r.Races {
		choices = append(choices, Choice(r, one)...)
	}
	return slices.Concat(choices, Fleets(r), AdviceOnCapacities(r))
}

// AdviceOnCapacities is the part of Advice that is about the full searches.
func AdviceOnCapacities(r judge.Report) []string {
	if !r.Capacities.Measured() {
		return nil
	}
	all := r.Capacities.List
	plain, offloaded := splitByOffloading(all)
	paragraphs := slices.Concat(
		[]string{AdviceSummary(r)},
		withHeadroom("Meeting it: %s.", plain),
		[]string{Join(" ",
			about("Missing it: %s.", having(plain, capacity.Misses), shortfall),
			about("On the edge: %s.", having(plain, capacity.Borderline), shortfall),
			about("Not steady: %s.", having(all, capacity.NotSteady), func(a capacity.Answer) string { return cmp.Or(GaveOut(a), "it stops") }),
			about("Offloading does not rescue %s.", having(offloaded, capacity.Misses), shortfall),
			about("With offloading, on the edge: %s.", having(offloaded, capacity.Borderline), shortfall),
			withoutOffloading(plain),
		)},
		withHeadroom("Offloading rescues %s.", offloaded),
		[]string{ties(r), Join(" ",
			about("Not judged, because the harness or other load may be why it missed: %s.", having(all, capacity.Inconclusive), shortfall),
			about("Not judged, because it stalled at other times: %s.", having(all, capacity.Stalls), shortfall),
			about("Not judged, because it was still warming up: %s.", having(all, capacity.Warming),
				func(a capacity.Answer) string { return "after " + seconds(a.Row.Metrics[served.WarmedFor].Median) }),
			about("Not measured: %s.", slices.Concat(having(all, capacity.Broken), having(all, capacity.Unmeasured)), absence),
		), AdviceLimits(r.Capacities)},
	)
	return lists.Filter(paragraphs, func(text string) bool { return text != "" })
}

func splitByOffloading(all answers) (plain, offloaded answers) {
	return lists.Filter(all, func(a capacity.Answer) bool { return !a.Offloaded }), lists.Filter(all, func(a capacity.Answer) bool { return a.Offloaded })
}

func having(list answers, standing capacity.Standing) answers {
	return lists.Filter(list, func(a capacity.Answer) bool { return a.Standing == standing })
}

// about fills a sentence with the contenders, each with a detail.
func about(sentence string, list answers, detail func(capacity.Answer) string) string {
	return listing(sentence, lists.Map(list, func(a capacity.Answer) string { return fmt.Sprintf("%s (%s)", Server(a), detail(a)) }))
}

// listing fills a sentence with a list, and is empty if the list is.
func listing(sentence string, entries []string) string {
	if len(entries) == 0 {
		return ""
	}
	return fmt.Sprintf(sentence, units.List(entries))
}

func costs(a capacity.Answer) string {
	text := "p99 " + seconds(a.P99)
	if a.Memory > 0 {
		text += ", " + units.Format(a.Memory, units.Bytes)
	}
	if busy, measured := a.Row.Metrics[served.Busy]; measured {
		text += ", " + units.Digits(busy.Median) + " cores"
	}
	if heavy, measured := a.Row.Metrics[served.HeavyP50]; measured && a.Offloaded {
		text += ", heavy requests " + seconds(heavy.Median)
	}
	return text
}

func shortfall(a capacity.Answer) string {
	switch errors := a.Row.Total(served.Errors); {
	case a.Row.FellBehind:
		return "overloaded"
	case errors > a.Row.Total(served.Overdue), errors > 0 && a.P99 == 0:
		return units.Plural(int(errors), "request") + " failed"
	case a.BacklogGrowth() > 0:
		return "it fell behind"
	case a.Met > 0 && a.Met < len(a.Row.Runs):
		return fmt.Sprintf("p99 %s, met in %d of %d runs", seconds(a.P99), a.Met, len(a.Row.Runs))
	case a.Standing == capacity.Misses && a.Bracket.Points[0].GaveOut == "":
		return "it missed once it had run for longer"
	}
	return "p99 " + seconds(a.P99)
}

func absence(a capacity.Answer) string {
	text := string(a.Row.Status)
	if a.Row.Status == result.OK || text == "" {
		text = "no p99 yet"
	}
	if a.Offloaded {
		text += ", with offloading"
	}
	return text
}

// AdviceSummary is the headline of an `advise` experiment.
func AdviceSummary(r judge.Report) string {
	var sentences []string
	for _, list := range lists.GroupBy(r.Capacities.List, func(a capacity.Answer) int { return a.Row.Cores }) {
		found := r.Capacities
		found.List = list
		sentences = append(sentences, summaryAtCores(found))
	}
	if r.File.End == nil {
		sentences = append(sentences, "The experiment is unfinished, so any of this may change.")
	}
	return Join(" ", sentences...)
}

func summaryAtCores(found capacity.Answers) string {
	plain, offloaded := splitByOffloading(found.List)
	first, noun := plain[0].Row, "model"
	if first.Server == result.StackServer {
		noun = "stack"
	} else if !slices.ContainsFunc(plain, func(a capacity.Answer) bool { return !a.Row.IsService() }) {
		noun = "service"
	}
	text := fmt.Sprintf("At %s requests a second on %s, %d of %s measured kept p99 within %s in every run",
		Rate(found.Rate), units.Plural(first.Cores, "core"), len(having(plain, capacity.Meets)),
		units.Plural(len(plain)-len(having(plain, capacity.Unmeasured)), noun), seconds(found.Target))
	if rescued := len(having(offloaded, capacity.Meets)); rescued > 0 {
		text += fmt.Sprintf(", and %d more did with offloading", rescued)
	}
	if warming := len(having(plain, capacity.Warming)); warming > 0 {
		text += fmt.Sprintf("; %d had not finished warming up", warming)
	}
	text += "."
	if best := found.Ranked()[0]; noun == "service" && len(plain) == 1 {
		text = Join(" ", serviceVerdict(best, found), serviceCapacity(best, "It"))
	} else if noun == "service" && best.MetRate > 0 && !best.OtherReplies {
		text += " " + serviceCapacity(best, best.Row.Contender)
	}
	return text
}

func serviceVerdict(a capacity.Answer, found capacity.Answers) string {
	name, goal := Server(a), fmt.Sprintf("a p99 of %s at %s requests a second", seconds(found.Target), Rate(found.Rate))
	switch a.Standing {
	case capacity.Meets:
		return fmt.Sprintf("%s meets %s: its p99 was %s over %s.", name, goal, seconds(a.P99), Span(a.Bracket.HeldFor(found.Rate)))
	case capacity.Misses:
		return fmt.Sprintf("%s misses %s: %s.", name, goal, shortfall(a))
	case capacity.Borderline:
		return fmt.Sprintf("%s is on the edge of %s: %s.", name, goal, shortfall(a))
	case capacity.NotSteady:
		return fmt.Sprintf("%s is not steady at %s requests a second: %s.", name, Rate(a.Bracket.Unsteady.Rate), decline(*a.Bracket.Unsteady))
	case capacity.Broken:
		return fmt.Sprintf("%s failed before it could show %s.", name, goal)
	}
	return fmt.Sprintf("These runs cannot tell whether %s meets %s.", name, goal)
}

func serviceCapacity(a capacity.Answer, subject string) string {
	switch {
	case a.Precise() && !a.Row.Disturbed: // Other load lowers what a server holds.
		return fmt.Sprintf("%s holds up to %s a second.", subject, Rate(a.MetRate))
	case a.MetRate > 0:
		return fmt.Sprintf("%s holds at least %s a second.", subject, Rate(a.MetRate))
	case a.Bracket.Unsteady != nil && a.Standing == capacity.Meets:
		return subject + " has no steady capacity."
	case a.MissedRate > 0:
		return subject + " held no rate that was tried."
	}
	return ""
}

// withHeadroom gives a paragraph to each group that meets the target with the same headroom, the most first.
func withHeadroom(sentence string, list answers) (paragraphs []string) {
	list = having(list, capacity.Meets)
	slices.SortStableFunc(list, func(a, b capacity.Answer) int { return cmp.Compare(b.MetRate, a.MetRate) })
	for _, group := range lists.GroupBy(list, headroom) {
		paragraphs = append(paragraphs, Join(" ", about(sentence, group, costs), headroom(group[0])))
	}
	return paragraphs
}

func headroom(a capacity.Answer) string {
	if a.Bracket.Unsteady != nil {
		return unsteady(*a.Bracket.Unsteady)
	}
	asked := a.Bracket.Points[0].Rate
	multiple := func(rate float64) string { return fmt.Sprintf("%.4g×", math.Round(10*rate/asked)/10) }
	held := max(a.MetRate, asked)
	bracket, beyond := "at least "+multiple(held), "no higher rate was settled"
	if a.MissedRate > 0 {
		bracket, beyond = multiple(held)+" to "+multiple(a.MissedRate), "missed at "+Rate(a.MissedRate)
	} else if a.Bracket.Missed != nil {
		beyond = "at " + Rate(a.Bracket.Missed.Rate) + " the harness or other load was in the way"
	}
	return fmt.Sprintf("Headroom is %s: met at %s a second; %s.", bracket, Rate(held), beyond)
}

func withoutOffloading(plain answers) string {
	if slices.ContainsFunc(plain, func(a capacity.Answer) bool {
		return !a.Row.IsService() && !a.WantsOffloading() && (a.Standing == capacity.Misses || a.Standing == capacity.Borderline)
	}) {
		return "Offloading was not tried: it moves only the burn of heavy requests, and this load has none."
	}
	return ""
}

// ties gives the verdicts of the table at the rate that was asked about.
func ties(r judge.Report) string {
	asked := r.Capacities.List[0].Row
	for _, section := range r.Sections {
		for _, table := range section.Tables {
			if !slices.Equal(table.Params, asked.Params) || r.Capacities.List[0].SeveralCores || len(table.Rows)-len(table.With(analysis.Unranked)) < 2 || len(asked.Runs) < 2 {
				continue
			}
			naming := func(sentence string, verdict analysis.Verdict) string {
				return listing(sentence, lists.Map(table.With(verdict), func(row analysis.Row) string { return row.Contender }))
			}
			tied := fmt.Sprint("Tied with it, within ", 100*analysis.TieMargin, "%%: %s.")
			rivals := cmp.Or(Join(" ", naming(tied, analysis.Tie), naming("These runs cannot tell it from %s.", analysis.Undecided)), "No other ranked row ties with it.")
			return Join(" ", naming("Of the ranked rows at the rate that was asked about, %s had the lowest p99.", analysis.Best), rivals)
		}
	}
	return ""
}

// AdviceLimits says what the experiment cannot tell, and what weakened the runs that it made.
func AdviceLimits(found capacity.Answers) string {
	rows := lists.Map(lists.Filter(found.List, func(a capacity.Answer) bool { return a.Standing != capacity.Unmeasured }), func(a capacity.Answer) analysis.Row { return a.Row })
	when := func(applies func(analysis.Row) bool, sentence string) string {
		if slices.ContainsFunc(rows, applies) {
			return sentence
		}
		return ""
	}
	is := func(kind result.ServerKind) func(analysis.Row) bool {
		return func(r analysis.Row) bool { return r.Server == kind }
	}
	computesBy := func(cost string) func(analysis.Row) bool {
		return func(r analysis.Row) bool {
			return r.Params.Get("cost").Text == cost && r.Params.Get("cpu").Number+r.Params.Get("heavy").Number > 0
		}
	}
	heavies := func(r analysis.Row) float64 {
		return found.Rate * r.Params.Get("heavy").Number * r.Params.Get("duration").Number
	}
	first := rows[0].Params
	warmed := first.Get("warmup").Text + " of warm-up."
	if first.Get("warmup").Text == result.Auto {
		warmed = "it had levelled off."
	}
	return Join(" ",
		"What this cannot tell: each server is a single instance, measured for "+Span(first.Get("duration").Number)+" at a time after "+warmed,
		when(is(result.BareServer), "The models' servers are bare sockets, which flatters them. "+
			"--stacks asks about real frameworks on PostgreSQL, and --file about your own service."),
		when(is(result.StackServer), "The stacks make simple queries of a database on the same machine, and have none of your middleware."),
		when(is(result.OwnService), "A fault that comes less often than that, such as an hourly job, needs a longer --duration. "+
			"Your service got the requests that you described, and few distinct values flatter a cache."),
		when(func(r analysis.Row) bool {
			return r.IsService() && r.Status == result.OK && r.Metrics[served.Busy].Median == 0
		},
			"A service's memory could not be watched here, so a leak would go unseen."),
		when(computesBy("time"), "With cost=time every runtime computes for the same time, which hides the language's speed; --cost work includes it."),
		when(computesBy("work"), "With cost=work the language's speed is that of one integer loop, and your own code may differ."),
		when(func(r analysis.Row) bool { return heavies(r) > 0 }, "The p99 is that of the light requests."),
		when(func(r analysis.Row) bool { return heavies(r) > 0 && heavies(r) < served.FewestHeavy },
			fmt.Sprintf("A run had under %d heavy requests, too few to show their effect.", served.FewestHeavy)),
		when(func(r analysis.Row) bool {
			cores, known := r.Metrics[served.HarnessCores]
			return known && cores.Median == 0
		},
			"The harness shared the server's cores, which lowers the headroom."),
		when(func(r analysis.Row) bool {
			return !r.IsService() && len(r.Runs) == 1 && !r.FellBehind && r.Total(served.Warming) == 0
		},
			"Some of this rests on a single run; --runs 3 makes more."),
		when(func(r analysis.Row) bool {
			burned, measured := r.Metrics[served.Burned]
			return computesBy("time")(r) && measured && (math.Abs(burned.Median-1) > served.BurnTolerance || r.Metrics[served.LongestBurn].Median > served.LongestBurnLimit)
		}, fmt.Sprintf("In some rows, which are marked, the computation was over %s off the time asked for.", Percent(served.BurnTolerance))),
		when(func(r analysis.Row) bool { return r.Disturbed }, "Other load disturbed some runs, so a miss may not be the server's own."),
	)
}

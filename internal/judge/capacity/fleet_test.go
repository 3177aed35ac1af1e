package capacity

import (
	"testing"

	"concbench/internal/judge/analysis"
	"concbench/internal/result"
	"concbench/internal/result/served"
)

func holding(id int, rate, memory float64, helpers ...result.HelperUse) Answer {
	met := &Point{Step: result.Step{Rate: rate, Metrics: map[string]float64{}}}
	for _, use := range helpers {
		if met.Metrics[HelpersBusy] += use.Busy; use.Database != nil {
			met.Metrics[DatabaseConnections] = use.Database.Connections.Open
		}
	}
	row := analysis.Row{Case: result.Case{ID: id, Cores: 2, Brief: result.Brief{Server: result.OwnService}}, Helpers: helpers}
	return Answer{Row: row, Standing: Meets, MetRate: rate, Memory: memory, BoundedBy: CPU, Bracket: Bracket{Met: met}}
}

func TestAFleetKeepsItsMarginAndStopsAtAHelpersLimit(t *testing.T) {
	database := &result.DatabaseUse{Connections: &result.Connections{Open: 30}}
	limited := holding(1, 500, 0, result.HelperUse{Name: "db", Busy: 1})
	limited.BoundedBy = Helper
	crowded := holding(1, 500, 0, result.HelperUse{Name: "db", Busy: 1, BusiestThread: 0.1})
	crowded.BoundedBy, crowded.Bracket.Missed = Helper, &Point{Step: result.Step{Metrics: map[string]float64{served.Busy: 0.8, HelpersBusy: 1.1}}}
	greedy := holding(1, 500, 0, result.HelperUse{Database: &result.DatabaseUse{Connections: &result.Connections{Open: 12}}})
	greedy.Bracket.Met.Metrics[DatabaseConnections] = 144 // Its pools grew after the rate that was asked about.
	for name, c := range map[string]struct {
		answer      Answer
		need        float64
		instances   int
		limit       bool
		connections float64
	}{
		"exactly the margin":           {holding(1, 500, 0), 2000, 5, false, 0},
		"just over it":                 {holding(1, 500, 0), 2001, 6, false, 0},
		"no rate held":                 {holding(1, 0, 0), 2000, 0, false, 0},
		"an idle helper":               {holding(1, 500, 0, result.HelperUse{Busy: 0.1, BusiestThread: 0.1}), 2000, 5, false, 0},
		"one thread would be full":     {holding(1, 500, 0, result.HelperUse{Busy: 0.3, BusiestThread: 0.3}), 2000, 0, true, 0},
		"a database has processes":     {holding(1, 500, 0, result.HelperUse{Busy: 0.3, BusiestThread: 0.3, Database: database}), 2000, 5, false, 150},
		"the cores would be full":      {holding(1, 500, 0, result.HelperUse{Busy: 0.6, BusiestThread: 0.1}), 2000, 5, true, 0},
		"the helper gave out":          {limited, 2000, 0, true, 0},
		"or only lacked cores":         {crowded, 600, 2, false, 0},
		"one has too many connections": {greedy, 0, 0, false, 144},
		"but one instance will do":     {limited, 300, 1, false, 0},
	} {
		if f := c.answer.FleetFor(c.need, 2); f.Instances != c.instances || (f.Limit != nil) != c.limit || f.Connections != c.connections {
			t.Errorf("%s: got %+v", name, f)
		}
	}
}

func TestTheBestServiceIsTheSmallestOfThoseThatHoldAboutTheMost(t *testing.T) {
	all := Answers{List: []Answer{holding(1, 500, 90), holding(2, 485, 40), holding(3, 400, 10)}}
	if best, ties := all.Best(); best == nil || best.Row.ID != 2 || len(ties) != 1 || ties[0].Row.ID != 1 {
		t.Errorf("got %+v and %+v", best, ties)
	}
	all.List[2].BoundedBy = Harness
	if best, _ := all.Best(); best != nil {
		t.Error("it chose, though the limit of another is not known")
	}
}

func TestNoServiceIsBestWhileAnotherMayHoldFarMore(t *testing.T) {
	loose, unbounded := holding(2, 400, 40), holding(2, 505, 90)
	loose.MissedRate, unbounded.BoundedBy = 800, Harness
	for _, other := range []Answer{loose, unbounded} {
		if best, _ := (Answers{List: []Answer{holding(1, 500, 50), other}}).Best(); best != nil {
			t.Errorf("it chose %d beside %+v", best.Row.ID, other)
		}
	}
}

package judge_test

import (
	"maps"
	"strings"
	"testing"

	"concbench/internal/judge"
	"concbench/internal/judge/analysis"
	"concbench/internal/judge/analysis/analysistest"
	"concbench/internal/judge/claims"
	"concbench/internal/report/wording"
	"concbench/internal/result"
	"concbench/internal/result/served"
	"concbench/internal/workload"
)

// server adds a case of serve with the given number of like runs, and returns its selector.
func server(b *analysistest.Builder, contender string, runs int, changed map[string]float64) []result.Selector {
	if _, known := b.File.Workload("serve"); !known {
		b.Add(result.Record{Workload: new(workload.Serve.Record())})
	}
	id := len(b.File.Cases) + 1
	b.Add(result.Record{Case: &result.Case{ID: id, Workload: "serve", Brief: result.Brief{Server: result.BareServer}, Cores: 2, Contender: contender}})
	metrics := map[string]float64{served.Requests: 3000, served.P50: 0.01, served.Busy: 1, served.HarnessBusy: 0.1}
	maps.Copy(metrics, changed)
	for round := range runs {
		b.Add(result.Record{Run: &result.Run{Case: id, Round: round + 1, Outcome: result.Outcome{Status: result.OK}, Metrics: metrics}})
	}
	return []result.Selector{{Workload: "serve", Cores: 2, Contender: contender}}
}

func TestAServerThatBrokeDownPassesNoBoundOnItsLatency(t *testing.T) {
	b := analysistest.New(t)
	overloaded := server(b, "overloaded", 1, map[string]float64{served.P99: 2, served.Overloaded: 1})
	failing := server(b, "failing", 3, map[string]float64{served.P99: 2, served.Errors: 1000})
	got := claims.Judge(&b.File, []result.Claim{
		{Of: overloaded, Metric: served.P99, Max: new(0.1)}, {Of: overloaded, Metric: served.P99, Max: new(5.0)},
		{Of: failing, Metric: served.P50, Max: new(0.1)},
	})
	if got[0].Verdict != claims.Fails || got[1].Verdict != analysis.Undecided || got[2].Verdict != analysis.Undecided || !strings.Contains(wording.ClaimCaveats(got[2])[0], "Requests failed") {
		t.Errorf("got %+v", got)
	}
}

func TestACollapseUnderOtherLoadFailsOnlyTheUsersOwnClaim(t *testing.T) {
	b := analysistest.New(t)
	of := server(b, "starved", 1, map[string]float64{served.P99: 2, served.Overloaded: 1, result.Wall: 1, result.OtherCPU: 1})
	for gate, want := range map[bool]analysis.Verdict{true: claims.Fails, false: analysis.Undecided} {
		got := claims.Judge(&b.File, []result.Claim{{Of: of, Metric: served.P99, Max: new(0.1), Gate: gate}})[0]
		if got.Verdict != want || !strings.Contains(wording.ClaimReason(got), "other load") {
			t.Errorf("it %s, want %s: %s", got.Verdict, want, wording.ClaimReason(got))
		}
	}
}

func TestARowUnrankedForTheHarnesssLatenessIsNamedIfItWasLowest(t *testing.T) {
	b := analysistest.New(t)
	server(b, "quick", 3, map[string]float64{served.P99: 0.011, served.Lateness: 0.003})
	server(b, "slow", 3, map[string]float64{served.P99: 0.058})
	want := "quick, though unranked, is lowest, at 11.0 ms or less; slow leads the ranked (p99 58.0 ms)."
	if got := wording.Finding(judge.Section(&b.File, "serve").Tables[0]); got != want {
		t.Errorf("got %q", got)
	}
}

func TestOtherLoadIsInTheReasonOfAClaimAndNotAmongItsCaveats(t *testing.T) {
	b := analysistest.New(t)
	of := server(b, "failing", 3, map[string]float64{served.P99: 0.02, served.Errors: 1, result.Wall: 1, result.OtherCPU: 1})
	b.Add(result.Record{Claim: &result.Claim{Of: of, Metric: served.P99, Max: new(0.1)}})
	got := judge.Of(&b.File).Claims[0]
	if !strings.Contains(wording.ClaimReason(got), "other load") || len(got.Caveats) != 1 || !strings.Contains(wording.ClaimCaveats(got)[0], "Requests failed") {
		t.Errorf("got %+v", got)
	}
}

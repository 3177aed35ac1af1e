package judge_test

import (
	"strings"
	"testing"

	"concbench/internal/judge"
	"concbench/internal/judge/analysis"
	"concbench/internal/judge/claims"
	"concbench/internal/judge/compare"
	"concbench/internal/judge/guide"
	"concbench/internal/lists"
	"concbench/internal/report/fixture"
	"concbench/internal/report/wording"
	"concbench/internal/result"
	"concbench/internal/result/served"
	"concbench/internal/workload"
)

// never stands for the recovery of a run that had none.
const never = -1

var stall = result.Event{At: 5, For: 3, Helper: "prices", Wait: 2}

// stalledRuns has a run for each recovery. Its calling requests all fail, and its local ones have that p99.
func stalledRuns(localP99, held float64, recoveries ...float64) []result.Run {
	return lists.Map(recoveries, func(after float64) result.Run {
		calling := result.Effect{Requests: 300, Errors: 300, P99: 1, Affected: true, RecoveredAfter: &after}
		if after == never {
			calling.RecoveredAfter = nil
		}
		local := result.Effect{Requests: 300, P99: localP99, Affected: localP99 > 0.1, RecoveredAfter: new(0.0)}
		run := fixture.ServiceRuns(figures{served.Errors: 300, served.P99: -1, served.RecoveredAfter: after}, 0.01)[0]
		run.Impacts = []result.Impact{{
			Effect: calling, Watched: 12, Memory: 60 << 20, Threads: 9, ByRequest: []result.NamedEffect{{Name: "calling", Effect: calling}, {Name: "local", Effect: local}},
			Calls: []result.MockCalls{{Helper: "prices", Calls: 300, MostAtOnce: held, Multiplied: 1}},
		}}
		return run
	})
}

func rehearsed(event result.Event, runs []result.Run) judge.Report {
	c, b := fixture.Service("mine/api"), fixture.New().Workload(workload.Serve.Record())
	c.Events, b.Header.Settings.Runs = []result.Event{event}, len(runs)
	return judge.Of(b.Case(c, runs...).File())
}

func TestAServiceHasRecoveredOnlyIfItDidInEveryRun(t *testing.T) {
	overloaded, late := fixture.ServiceRuns(figures{served.Overloaded: 1}, 2), stalledRuns(0.01, 300, never)
	lateOnce := stalledRuns(0.01, 300, 1, never, 1)
	late[0].Metrics[served.Lateness], lateOnce[1].Metrics[served.Lateness] = 0.4, 0.4
	for want, c := range map[string]struct {
		runs    []result.Run
		verdict analysis.Verdict
	}{
		"it fails 300 requests (hit: calling), and it is back to normal 2.9 s after the end": {stalledRuns(0.01, 300, 2.8, 2.9, 3), claims.Holds},
		"back to normal 7.0 s after":                                  {stalledRuns(0.01, 300, 6.9, 7, 7.1), claims.Fails},
		"and it never settles back to normal in the 12 s that follow": {stalledRuns(0.01, 300, never), claims.Fails},
		"in 1 of 3 runs it never settles":                             {stalledRuns(0.01, 300, 1, never, 1), claims.Fails},
		"even before the first event":                                 {overloaded, claims.Fails},
		"not judged at 200 requests a second: the harness was":        {late, claims.Untestable},
		"is not judged at 200":                                        {lateOnce, claims.Untestable},
	} {
		r := rehearsed(stall, c.runs)
		row := r.Rows()[0]
		claim := result.Claim{Gate: true, Metric: served.RecoveredAfter, Max: new(5.0), Of: []result.Selector{{Workload: row.Workload, Params: row.Params, Cores: row.Cores, Contender: row.Contender}}}
		if said, j := wording.ServiceVerdict(row), claims.Judge(r.File, []result.Claim{claim})[0]; !strings.Contains(said, want) || j.Verdict != c.verdict || row.Status != result.OK {
			t.Errorf("%s The claim %s: %s", said, j.Verdict, wording.ClaimReason(j))
		}
	}
}

func TestAServerThatWasUnwellBeforeItsEventsRefutesNoPublishedClaim(t *testing.T) {
	r := rehearsed(stall, fixture.ServiceRuns(figures{served.Overloaded: 1}, 2))
	row := r.Rows()[0]
	for _, claim := range []result.Claim{{Max: new(9.0)}, {Min: new(9.0)}} {
		claim.Metric, claim.Event, claim.Of = result.Threads, 1, []result.Selector{{Workload: row.Workload, Params: row.Params, Cores: row.Cores, Contender: row.Contender}}
		if j := claims.Judge(r.File, []result.Claim{claim})[0]; j.Verdict != claims.Untestable || !strings.Contains(wording.ClaimReason(j), "before the first event") {
			t.Errorf("it %s: %s", j.Verdict, wording.ClaimReason(j))
		}
	}
}

func TestAClaimSaysWhenTheLoadEndedTooSoonToShowItsRecovery(t *testing.T) {
	r := rehearsed(stall, stalledRuns(0.01, 300, never))
	row := r.Rows()[0]
	for most, tooSoon := range map[float64]bool{5: false, 20: true} {
		claim := result.Claim{Metric: served.RecoveredAfter, Max: &most, Of: []result.Selector{{Workload: row.Workload, Params: row.Params, Cores: row.Cores, Contender: row.Contender}}}
		if j := claims.Judge(r.File, []result.Claim{claim})[0]; j.Verdict != claims.Fails || strings.Contains(wording.ClaimReason(j), "too few to show") != tooSoon {
			t.Errorf("within %g s %s: %s", most, j.Verdict, wording.ClaimReason(j))
		}
	}
}

func TestAClaimCanBeAboutOneRequestInOneEvent(t *testing.T) {
	r := rehearsed(stall, stalledRuns(0.01, 300, never, never))
	row := r.Rows()[0]
	for _, c := range []struct {
		claim result.Claim
		want  analysis.Verdict
	}{
		{result.Claim{Metric: served.P99, Request: "local", Max: new(0.1)}, claims.Holds},
		{result.Claim{Metric: served.RecoveredAfter, Event: 1, Request: "local", Max: new(0.1)}, claims.Holds},
		{result.Claim{Metric: served.P99, Request: "calling", Max: new(5.0)}, claims.Fails},
		{result.Claim{Metric: served.P99, Max: new(5.0)}, claims.Fails},
		{result.Claim{Metric: served.Errors, Event: 1, Max: new(299.0)}, claims.Fails},
		{result.Claim{Metric: result.Threads, Event: 1, Max: new(9.0)}, claims.Holds},
		{result.Claim{Metric: served.P99, Request: "other", Max: new(5.0)}, claims.Untestable},
	} {
		c.claim.Of = []result.Selector{{Workload: row.Workload, Params: row.Params, Cores: row.Cores, Contender: row.Contender}}
		if j := claims.Judge(r.File, []result.Claim{c.claim})[0]; j.Verdict != c.want {
			t.Errorf("%+v %s: %s", c.claim, j.Verdict, wording.ClaimReason(j))
		}
	}
}

func TestTheGateHoldsTheRecovery(t *testing.T) {
	of := func(recoveries ...float64) judge.Report {
		return rehearsed(stall, stalledRuns(0.01, 300, recoveries...))
	}
	missed := stalledRuns(0.01, 300, 0, 0, 0)
	for _, run := range missed {
		run.Impacts[0].Unreached, run.Impacts[0].Affected = true, false
	}
	for name, c := range map[string]struct {
		old, new judge.Report
		want     compare.Gate
	}{
		"unchanged":           {of(3, 3.1, 3), of(3.1, 3, 3), compare.Passes},
		"quick in both":       {of(0, 0, 0), of(0.3, 0, 0.1), compare.Passes},
		"slower":              {of(3, 3.1, 3), of(6, 6.2, 6.1), compare.Fails},
		"no longer at once":   {of(0, 0, 0), of(3, 3.1, 3), compare.Fails},
		"no longer at all":    {of(3, 3.1, 3), of(3, never, 3), compare.Fails},
		"at last":             {of(never, never, never), of(3, 3.1, 3), compare.Passes},
		"no longer reached":   {of(3, 3.1, 3), rehearsed(stall, missed), compare.CannotTell},
		"under another event": {of(3, 3.1, 3), rehearsed(result.Event{At: 5, For: 1, Rate: 2}, stalledRuns(0.01, 300, 0, 0, 0)), compare.CannotTell},
	} {
		if got := compare.Files(c.old, c.new, compare.Rules{Drift: 0.1, FailOver: new(0.1)}); got.Gate() != c.want {
			t.Errorf("%s: the gate %s, by %+v", name, got.Gate(), got.Changes[0].Measures)
		}
	}
}

// twoStalls has three runs of a service, with its recovery from each event and the p99 of its local requests in the second.
func twoStalls(first, second, localP99 float64) judge.Report {
	runs := stalledRuns(0.002, 300, first, first, first)
	for i := range runs {
		runs[i].Impacts = append(runs[i].Impacts, stalledRuns(localP99, 300, second)[0].Impacts...)
		runs[i].Metrics[served.RecoveredAfter] = max(first, second)
	}
	c, b := fixture.Service("mine/api"), fixture.New().Workload(workload.Serve.Record())
	c.Events, b.Header.Settings.Runs = []result.Event{stall, {At: 20, For: 3, Helper: "prices", Pause: true}}, len(runs)
	return judge.Of(b.Case(c, runs...).File())
}

func TestTheGateSeesALossBehindAWorseEventOrRequest(t *testing.T) {
	for want, now := range map[string]judge.Report{
		"": twoStalls(8, 0.4, 0.03), "recovered_after in event 2": twoStalls(8, 7, 0.002), "p99 of local in event 2": twoStalls(8, 0, 0.9),
	} {
		got := compare.Files(twoStalls(8, 0, 0.002), now, compare.Rules{Drift: 0.1, FailOver: new(0.1)})
		failing := lists.Map(lists.Filter(got.Changes[0].Measures, func(m compare.Measure) bool { return m.Fails }), wording.Measure)
		if strings.Join(failing, ", ") != want || (got.Gate() == compare.Passes) != (want == "") {
			t.Errorf("want %q, but the gate %s by %q", want, got.Gate(), failing)
		}
	}
}

func TestAnEventThatIsNoLongerReachedHidesNoLossInAnother(t *testing.T) {
	now := twoStalls(0, 7, 0.002)
	for _, run := range now.Rows()[0].Runs {
		run.Impacts[0].Unreached, run.Impacts[0].Affected = true, false
	}
	got := compare.Files(twoStalls(8, 0, 0.002), now, compare.Rules{Drift: 0.1, FailOver: new(0.1)})
	if got.Gate() != compare.Fails || got.Changes[0].Basis != compare.EventMissed {
		t.Errorf("the gate %s, by %+v", got.Gate(), got.Changes[0].Measures)
	}
}

func TestAClaimIsNotKeptByTheCalmRestOfARunOrByAnEventThatMissed(t *testing.T) {
	for name, c := range map[string]struct {
		p99       float64
		unreached bool
		want      analysis.Verdict
	}{"spared": {0.02, false, claims.Holds}, "slowed": {0.4, false, claims.Fails}, "never called": {0.02, true, claims.Untestable}} {
		runs := fixture.ServiceRuns(figures{served.RecoveredAfter: 0}, 0.01, 0.01, 0.01)
		for i := range runs {
			runs[i].Impacts = []result.Impact{{Effect: result.Effect{Requests: 300, P99: c.p99, RecoveredAfter: new(0.0)}, Watched: 12, Unreached: c.unreached}}
		}
		r := rehearsed(stall, runs)
		row := r.Rows()[0]
		claim := result.Claim{Metric: served.P99, Max: new(0.1), Of: []result.Selector{{Workload: row.Workload, Params: row.Params, Cores: row.Cores, Contender: row.Contender}}}
		said := wording.ServiceVerdict(row)
		if j := claims.Judge(r.File, []result.Claim{claim})[0]; j.Verdict != c.want || strings.Contains(said, "no call to prices") != c.unreached {
			t.Errorf("%s: the claim %s: %s. %s", name, j.Verdict, wording.ClaimReason(j), said)
		}
	}
}

func TestNoClaimHoldsOfARequestThatWasNotSentOrOfCallsWithNoUsualNumber(t *testing.T) {
	runs := stalledRuns(0, 300, 1, 1, 1)
	for _, run := range runs {
		run.Impacts[0].ByRequest[1].Requests, run.Impacts[0].Calls[0].Multiplied = 0, 0
	}
	r := rehearsed(stall, runs)
	row := r.Rows()[0]
	for _, claim := range []result.Claim{{Metric: served.P99, Request: "local"}, {Metric: served.CallsMultiplied, Event: 1}} {
		claim.Max, claim.Of = new(1.5), []result.Selector{{Workload: row.Workload, Params: row.Params, Cores: row.Cores, Contender: row.Contender}}
		if j := claims.Judge(r.File, []result.Claim{claim})[0]; j.Verdict != claims.Untestable {
			t.Errorf("that on %s %s: %s", claim.Metric, j.Verdict, wording.ClaimReason(j))
		}
	}
}

func TestErrorsInOneRunOfThreeAreNotHidden(t *testing.T) {
	runs := stalledRuns(0.01, 300, 1, 1, 1)
	runs[0].Impacts[0].Errors, runs[2].Impacts[0].Errors = 0, 0
	if said := wording.ServiceVerdict(rehearsed(stall, runs).Rows()[0]); !strings.Contains(said, "it fails 100 requests") {
		t.Error(said)
	}
}

func TestAFindingNamesTheRowThatRecoversByDroppingRequests(t *testing.T) {
	b, queues := fixture.New().Workload(workload.Overload.Record()), stalledRuns(0.01, 300, 0.5)
	queues[0].Impacts[0].Errors = 0
	for name, runs := range map[string][]result.Run{"python/threads": stalledRuns(0.01, 300, 0), "python/asyncio": queues} {
		b.Case(result.Case{Workload: "overload", Contender: name, Brief: result.Brief{Server: result.BareServer, Events: []result.Event{stall}}}, runs...)
	}
	const want = "errors range from 0 to 300 (python/threads); recovery takes up to 0.5 s (python/asyncio)"
	if got := wording.Finding(judge.Section(b.File(), "overload").Tables[0]); !strings.Contains(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTheGuideTellsAFullPoolFromAServerWithNoBound(t *testing.T) {
	b := fixture.New().Workload(workload.Overload.Record())
	b.Header.Request.Command = "run"
	for name, runs := range map[string][]result.Run{
		"python/flask": stalledRuns(0.9, 200, 1, 1), "python/fastapi": stalledRuns(0.02, 298, 0, 0), "go/nethttp": stalledRuns(0.01, 300, 0, 0),
		"rust/axum": stalledRuns(0.01, 20, 0, 0), "node/fastify": stalledRuns(0.3, 300, 0, 0),
	} {
		b.Case(result.Case{Workload: "overload", Contender: name, Brief: result.Brief{Server: result.StackServer, Events: []result.Event{stall}}}, runs...)
	}
	g := judge.Of(b.File()).Guide
	for language, want := range map[string]guide.Rule{"python": guide.IsolateCalls, "go": guide.BoundCalls, "rust": guide.StallIsContained, "node": guide.Unclear} {
		if entry, _ := g.Topics[0].In(language); entry.Rule != want {
			t.Errorf("%s has %q", language, wording.Guide(g, g.Topics[0], entry).Text())
		}
	}
	if text := wording.Guide(g, g.Topics[0], g.Topics[0].Across).Text(); !strings.Contains(text, "With 200 calls waiting, python/flask holds up requests that make none (p99 900 ms).") {
		t.Error(text)
	}
}

func TestTheGuideDoesNotTakeOtherLoadForAStallThatSpreads(t *testing.T) {
	b, runs := fixture.New().Workload(workload.Overload.Record()), stalledRuns(0.9, 300, 1, 1)
	b.Header.Request.Command = "run"
	for _, run := range runs {
		run.Metrics[result.Wall], run.Metrics[result.OtherCPU] = 10, 15
	}
	b.Case(result.Case{Workload: "overload", Contender: "go/nethttp", Brief: result.Brief{Server: result.StackServer, Events: []result.Event{stall}}}, runs...)
	if entry, _ := judge.Of(b.File()).Guide.Topics[0].In("go"); entry.Rule != guide.Unclear {
		t.Errorf("got the rule %d", entry.Rule)
	}
}

package plan

import (
	"slices"
	"strings"
	"testing"

	"concbench/internal/result"
	"concbench/internal/workload"
)

var twoCores = Host{Machine: result.Machine{OS: "linux", Cores: 2}, AvailableMemory: 8 << 30}

func newPlan(request result.Invocation) (*Plan, error) {
	planners := map[string]Planner{"run": Experiments, "exec": Commands, "check": Checks, "advise": Advice, "claims": Claims}
	return New(request, twoCores, planners[request.Command])
}

func plannedKeys(t *testing.T, request result.Invocation) (*Plan, []string) {
	t.Helper()
	p, err := newPlan(request)
	if err != nil {
		t.Fatal(err)
	}
	var keys []string
	for _, stage := range p.Stages {
		for _, c := range stage.Cases {
			keys = append(keys, c.Selector(stage.Workload).Key())
		}
	}
	return p, keys
}

func TestThePublishedWorkloadsHaveEveryListedContender(t *testing.T) {
	const pythons = " python/asyncio python-nogil/asyncio"
	const waiters = "go/goroutines rust/threads rust/tokio python/threads python-nogil/threads node/promises java/platform java/virtual" + pythons
	for name, listed := range map[string]string{
		"sleep": waiters, "fanout": waiters, "queue": waiters,
		"blocking": "go/goroutines rust/tokio node/promises java/virtual" + pythons,
		"counter":  "go/goroutines rust/threads python/threads python-nogil/threads node/workers java/platform",
		"primes": "go/goroutines go/serial rust/threads rust/serial node/workers node/serial java/platform java/serial " +
			"python/threads python/processes python/interpreters python/serial " +
			"python-nogil/threads python-nogil/processes python-nogil/interpreters python-nogil/serial",
	} {
		w, err := workload.Find(name, workload.All())
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := SplitContenders(w); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(strings.FieldsSeq(listed))) {
			t.Errorf("%s has %q", name, got)
		}
	}
}

func TestFlagsPickAndSweepCases(t *testing.T) {
	p, got := plannedKeys(t, result.Invocation{
		Command: "run", Args: []string{"Sleep"}, Only: []string{"GO,*/tokio", "java"}, Skip: []string{"java"},
		Set: []string{"TASKS=10k,10_000", "wait=1.5 s"}, Cores: []string{"1,2"},
	})
	want := []string{
		"sleep tasks=10000 wait=1.5s cores=1 go/goroutines", "sleep tasks=10000 wait=1.5s cores=1 rust/tokio",
		"sleep tasks=10000 wait=1.5s cores=2 go/goroutines", "sleep tasks=10000 wait=1.5s cores=2 rust/tokio",
		"baseline  cores=1 go/empty", "baseline  cores=1 rust/empty", "baseline  cores=2 go/empty", "baseline  cores=2 rust/empty",
	}
	if !slices.Equal(got, want) || len(p.Runtimes) != 2 || len(p.Stages[0].Shrunk) != 0 {
		t.Errorf("got %q on %v, shrunk %q", got, p.Runtimes, p.Stages[0].Shrunk)
	}
	if want := (result.Settings{Seed: 1, Timeout: 120, MaxMemory: 4 << 30}); p.Settings != want {
		t.Errorf("the defaults are %+v", p.Settings)
	}
}

func TestTheQuickSuiteSaysWhatItShrankAndTheFullOneIsAsPublished(t *testing.T) {
	request := result.Invocation{Command: "run", Args: []string{"blocking"}, Only: []string{"go"}}
	if p, _ := plannedKeys(t, request); !slices.Equal(p.Stages[0].Shrunk, []string{"tasks=1000"}) {
		t.Errorf("shrunk %q", p.Stages[0].Shrunk)
	}
	request.Full = true
	if p, keys := plannedKeys(t, request); keys[0] != "blocking tasks=1000 wait=20ms call=async cores=2 go/goroutines" || p.Stages[0].Shrunk != nil {
		t.Errorf("got %q, shrunk %q", keys, p.Stages[0].Shrunk)
	}
}

func TestBadInputIsRefusedWithTheNearestValidName(t *testing.T) {
	sleep := []string{"sleep"}
	many := strings.Repeat("1,", 200) + "1"
	for want, request := range map[string]result.Invocation{
		`nearest is "sleep"`:         {Command: "run", Args: []string{"slep"}},
		`nearest is "rust/tokio"`:    {Command: "run", Only: []string{"tokyo"}},
		`nearest is "python-nogil"`:  {Command: "run", Skip: []string{"python-nogl"}},
		`nearest is "tasks"`:         {Command: "run", Args: sleep, Set: []string{"task=1"}},
		`nearest is "mutex"`:         {Command: "run", Args: []string{"counter"}, Set: []string{"sync=mutx"}},
		`nearest is "java"`:          {Command: "run", Runtimes: []string{"jav=/bin/java"}},
		`nearest is "runtimes-tie"`:  {Command: "claims", Claims: []string{"runtime-tie"}},
		"tasks: 0 is out of range":   {Command: "run", Args: sleep, Set: []string{"tasks=0"}},
		"choose from 1 to 2":         {Command: "run", Cores: []string{"3"}},
		"--timeout: \"5\" has no":    {Command: "run", Timeout: "5"},
		"Raise --timeout":            {Command: "run", Args: []string{"serve"}, Set: []string{"duration=200s"}},
		"its own flag":               {Command: "run", Set: []string{"tasks=1,wait=1s"}},
		"leave no contender":         {Command: "run", Only: []string{"go"}, Skip: []string{"go"}},
		"over 10,000 cases":          {Command: "run", Args: []string{"queue"}, Set: []string{"items=" + many, "size=" + many, "work=" + many}},
		"found no program":           {Command: "exec", Args: []string{"no-such-program"}},
		"Close the quote":            {Command: "exec", Args: []string{"echo 'a"}},
		"Put `env` in front":         {Command: "exec", Args: []string{"A=1 true"}},
		"2 names for 1 command":      {Command: "exec", Args: []string{"true"}, Names: []string{"a", "b"}},
		"judged at one core count":   {Command: "claims", Cores: []string{"1,2"}},
		"is not an executable file.": {Command: "exec", Args: []string{"/etc"}},
	} {
		if _, err := newPlan(request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestCommandsKeepDistinctNamesAndAShellOperatorIsPointedOut(t *testing.T) {
	p, got := plannedKeys(t, result.Invocation{Command: "exec", Args: []string{"true", "true", "true", "echo 'a b' | wc"}, Names: []string{"mine"}})
	if want := []string{"exec  cores=2 mine", "exec  cores=2 true", "exec  cores=2 true (2)", "exec  cores=2 echo 'a b' | wc"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if words := p.Cases()[3].Words; !slices.Equal(words, []string{"echo", "a b", "|", "wc"}) || len(p.Warnings) != 1 {
		t.Errorf("got the words %q and the warnings %q", words, p.Warnings)
	}
}

func TestClaimsPlanEachCaseThatTheyNeedOnceAndNoOther(t *testing.T) {
	p, got := plannedKeys(t, result.Invocation{Command: "claims", Claims: []string{"runtimes-tie", "tokio-is-smaller,node-mostly-baseline", "gil-hides-race"}})
	want := []string{
		"baseline  cores=2 node/empty",
		"sleep tasks=10000 wait=40ms cores=2 go/goroutines", "sleep tasks=10000 wait=40ms cores=2 rust/tokio",
		"fanout requests=500 wait=50ms cap=500 cores=2 node/promises",
		"counter workers=8 increments=500000 sync=none cores=2 python/threads",
	}
	if !slices.Equal(got, want) || p.Claims[0].Sizes != "published" || p.Claims[3].Sizes != "quick" {
		t.Errorf("got %q for %+v", got, p.Claims)
	}
}

func TestEveryBuiltInClaimHasItsCasesAndARangeAtBothSizes(t *testing.T) {
	for _, full := range []bool{false, true} {
		p, keys := plannedKeys(t, result.Invocation{Command: "claims", Full: full})
		seen := map[string]bool{}
		for _, claim := range p.Claims {
			for _, selector := range slices.Concat(claim.Of, claim.Over) {
				if !slices.Contains(keys, selector.Key()) {
					t.Errorf("%s lacks %s", claim.ID, selector.Key())
				}
			}
			noRange := claim.Min == nil && claim.Max == nil && claim.Above == nil && claim.Status == ""
			if noRange || claim.Published == "" || seen[claim.ID+claim.Subject] || full && claim.Sizes != "published" {
				t.Errorf("bad claim: %+v", claim)
			}
			seen[claim.ID+claim.Subject] = true
		}
	}
}

func TestAClaimThatNeedsMoreCoresRunsNothing(t *testing.T) {
	p, keys := plannedKeys(t, result.Invocation{Command: "claims", Claims: []string{"nogil-threads-scale"}, Cores: []string{"1"}})
	if len(keys) != 0 || len(p.Claims) != 1 {
		t.Errorf("planned %q", keys)
	}
}

func TestTheLoadOfASearchMayOutlastTheTimeout(t *testing.T) {
	request := result.Invocation{Command: "advise", Flags: map[string]string{"rate": "200", "p99": "100ms", "duration": "5m"}}
	if _, err := newPlan(request); err != nil {
		t.Error(err)
	}
}

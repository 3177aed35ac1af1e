package plan

import (
	"slices"
	"strings"
	"testing"

	"concbench/internal/result"
)

// servicesFile has 12 lines.
const servicesFile = `[helpers.prices]
mock = { wait = "20ms", status = 201 }
[helpers.cache]
command = "./cache"
[helpers.idle]
mock = {}
[services."mine/api"]
command = "./api"
needs = ["prices", "cache"]
[[requests]]
name = "home"
path = "/"
`

const anEvent = "[[events]]\nat = '5s'\nfor = '3s'\n"

func TestABadEventIsRefusedAtItsLine(t *testing.T) {
	const claim = anEvent + "rate = '2x'\n[[claims]]\nid = 'a'\nof = { workload = 'serve', contender = 'mine/api' }\nmax = 1\n"
	for text, want := range map[string]string{
		anEvent + "helper = 'price'\npause = true":               `line 16: unknown helper "price"`,
		anEvent + "helper = 'cache'\nwait = '1s'":                "line 17: only a mock can be given a wait",
		anEvent + "helper = 'cache'\nstatus = 503":               "line 17: only a mock can be given a status",
		anEvent + "helper = 'idle'\nstatus = 503":                "line 16: no service needs the helper idle",
		anEvent + "helper = 'prices'\nstatus = 99":               "line 17: a mock cannot answer with the status 99",
		anEvent + "helper = 'prices'\nwait = '10ms'":             "line 17: wait: helper prices always takes 20ms",
		anEvent + "helper = 'prices'\npause = true\nwait = '1s'": "line 17: a paused helper answers nothing",
		anEvent + "helper = 'box'\npause = true\n[helpers.box]\ncommand = './box'\ncontainer = true\n[services.'mine/b']\ncommand = './b'\nneeds = 'box'": "line 16: helper box runs in a container",
		anEvent + "helper = 'prices'\nrate = '2x'":                            "line 17: an event changes the rate or a helper",
		anEvent + "helper = 'prices'":                                         "line 13: the event needs a helper with",
		anEvent + "rate = 300":                                                "line 16: the rate of an event is a multiple",
		anEvent + "rate = '2x'\n" + anEvent + "rate = '3x'":                   "line 17: this event overlaps event 1",
		anEvent + "rate = '2x'\n[[events]]\nat=0\nfor='1s'\nrate='2x'":        "line 18: this event begins before event 1",
		"[[events]]\nat = '5s'\nrate = '2x'":                                  "line 13: the event needs both at and for",
		"[[events]]\nat = '-1s'\nfor = '1s'\nrate = '2x'":                     "line 14: at: ",
		"[[events]]\nat = '28s'\nfor = '2s'\nrate = '2x'":                     "line 13: the event ends at 30s, and the measured period at 30s",
		claim + "metric = 'errors'\nevent = 2":                                "line 22: there is no event 2",
		claim + "metric = 'errors'\nrequest = 'hom'":                          `line 22: unknown request "hom"`,
		claim + "metric = 'threads'\nrequest = 'home'":                        "line 21: with event or request",
		claim[len(anEvent)+len("rate = '2x'\n"):] + "metric = 'calls_wasted'": "line 13: claim a is about events, and its load has none",
	} {
		if _, err := planFile(t.TempDir(), servicesFile+text, result.Invocation{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v", text, err)
		}
	}
}

func TestOnlyRunRehearsesEvents(t *testing.T) {
	text := servicesFile + anEvent + "helper = 'Prices'\nwait = '2s'\nstatus = 503\n" + anEvent + "rate = '3x'\n"
	want := []result.Event{{At: 5, For: 3, Helper: "prices", Wait: 2, Status: 503}, {At: 5, For: 3, Rate: 3}}
	if p := mustPlanFile(t, text, result.Invocation{}); !slices.Equal(p.Cases()[0].Events, want) || len(p.Warnings) > 0 || p.Cases()[0].Own.Helpers[0].Mock.Status != 201 {
		t.Errorf("got %+v and %q", p.Cases()[0].Events, p.Warnings)
	}
	for _, request := range []result.Invocation{{Command: "check"}, {Command: "advise", Flags: map[string]string{"rate": "100", "p99": "1s"}}} {
		if p := mustPlanFile(t, text, request); len(p.Cases()[0].Events) > 0 || !strings.Contains(strings.Join(p.Warnings, ""), "events are left out") {
			t.Errorf("%s has %+v and %q", request.Command, p.Cases()[0].Events, p.Warnings)
		}
	}
}

func TestOverloadRunsTheProgramsOfTheBareServersAndOfTheStacks(t *testing.T) {
	kinds := map[result.ServerKind][]string{}
	p, _ := plannedKeys(t, result.Invocation{Command: "run", Args: []string{"overload"}})
	for _, c := range p.Stages[0].Cases {
		kinds[c.Server] = append(kinds[c.Server], c.Program.Workload+" "+c.Word("warmup"))
	}
	if !slices.Equal(kinds[result.BareServer], slices.Repeat([]string{"serve 700ms"}, 10)) || !slices.Equal(kinds[result.StackServer], slices.Repeat([]string{"api auto"}, 10)) {
		t.Errorf("got %q", kinds)
	}
}

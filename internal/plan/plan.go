// Package plan turns a request into cases. It checks all that the user typed, so that bad input is
// refused before anything runs, and it touches no runtime.
package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"concbench/internal/lists"
	"concbench/internal/plan/expfile"
	"concbench/internal/result"
	"concbench/internal/runtimes"
	"concbench/internal/text/secret"
	"concbench/internal/text/shellwords"
	"concbench/internal/workload"
	"concbench/programs"
)

// maxCases bounds a plan, so that a mistyped sweep is refused at once.
const maxCases = 10000

// A Plan is everything that one command is to measure.
type Plan struct {
	Request  result.Invocation
	Settings result.Settings
	Machine  result.Machine
	// Runtimes are those that the cases need.
	Runtimes []runtimes.Spec
	Stages   []*Stage
	Claims   []result.Claim
	// Shard is set if the plan is only that share of a whole one.
	Shard *result.Shard
	// File is the user's experiment file, or nil.
	File *expfile.Definitions
	// Warnings are about input that is valid, and may not do what the user meant.
	Warnings []string

	// defined is File or, if there is none, an empty one.
	defined *expfile.Definitions
	// picked holds the values that --set picks, by the name of a setting in lower case.
	picked map[string][]string
	// rehearses is set if the file's services get its events.
	rehearses bool
	// contendersOf remembers the contenders of each workload.
	contendersOf map[*workload.Workload][]Contender
}

// A Stage holds the cases of one workload, which share their rounds.
type Stage struct {
	Workload *workload.Workload
	// Budget is the time within which rounds after the first few must fit. 0 sets no bound.
	Budget time.Duration
	// Shrunk lists the published sizes that the quick suite replaced.
	Shrunk []string
	// Agree is set where the right answer is the one that most contenders give.
	Agree bool
	Cases []Case

	keys map[string]bool
}

// A Case is a workload's parameter values, a core count and a contender.
type Case struct {
	workload.Setup
	Contender string
	// Form, if set, is the workload as this contender runs it.
	Form *workload.Workload
	// Program is the built-in program, and is empty for a user's command.
	Program programs.Program
	// Command is a user's command line. Words are its words, and Path the executable that it names.
	Command, Path string
	Words         []string
	// Prepare holds the words of what runs before each run of a command, with the user's line last.
	Prepare []string
	// Input is the path of the file that it reads, and Warmups the number of its untimed runs.
	Input   string
	Warmups int
	// Caveats are added to those of the workload.
	Caveats []result.Caveat
	// Own is set for a contender of an experiment file. Its Path is known only after its build.
	Own *expfile.Contender
}

// NeedsRuntime reports whether the case runs on a runtime that concbench has to find.
func (c Case) NeedsRuntime() bool { return c.Command == "" || c.Own != nil && c.Own.OnRuntime }

// PrepareLine returns what the user typed to have run before each run, or "".
func (c Case) PrepareLine() string {
	if len(c.Prepare) == 0 {
		return ""
	}
	return c.Prepare[len(c.Prepare)-1]
}

// IsService reports whether the case is of the user's own HTTP server.
func (c Case) IsService() bool { return c.Own != nil && c.Own.Service != nil }

// Host is what a plan must know of the machine.
type Host struct {
	result.Machine
	AvailableMemory int64
}

// A Planner adds the cases of one kind of request to a plan, whose settings, runtimes and experiment
// file have been read. cores holds the counts of --cores, or else that of the machine.
type Planner func(p *Plan, cores []int) error

// New returns the plan for a request. Every error is about the user's input, and names the remedy.
func New(request result.Invocation, host Host, addCases Planner) (*Plan, error) {
	p := &Plan{Request: request, Machine: host.Machine, defined: expfile.Empty()}
	var err error
	if request.Service != nil {
		p.File, err = expfile.OfTypedService(*request.Service)
	} else if request.File != "" {
		p.File, err = expfile.Read(shellwords.ExpandHome(request.File), request.Command == "check")
	}
	if err != nil {
		return nil, err
	} else if p.File != nil {
		p.defined = p.File
	}
	if p.Settings, err = parseSettings(request, p.defined.Tables, host); err != nil {
		return nil, err
	}
	cores, err := parseCores("--cores", request.Cores, host.Machine)
	if err != nil {
		return nil, err
	}
	if p.Runtimes, err = withPaths(p.defined.Runtimes, request.Runtimes); err != nil {
		return nil, err
	}
	if err := p.pickSettings(); err != nil {
		return nil, err
	}
	if err := addCases(p, cores); err != nil {
		return nil, err
	}
	if err := cmp.Or(p.checkAnswers(), p.checkLoadFitsTimeout()); err != nil {
		return nil, err
	}
	p.dropUnusedRuntimes()
	p.noteIgnoredEvents()
	p.Warnings = append(p.Warnings, p.defined.Warnings...)
	return p, nil
}

// checkAnswers makes sure that every planned case of the user's workloads can be judged.
func (p *Plan) checkAnswers() error {
	for _, stage := range p.Stages {
		own := p.defined.Own[stage.Workload]
		if own == nil || own.Agree {
			continue
		}
		for _, c := range stage.Cases {
			if _, err := own.AnswerTo(c.Params); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkLoadFitsTimeout refuses a load that outlasts the timeout, for which each server would be blamed.
func (p *Plan) checkLoadFitsTimeout() error {
	if p.Request.Searches() {
		return nil
	}
	for _, stage := range p.Stages {
		if stage.Workload.Lasts == nil {
			continue
		}
		for _, c := range stage.Cases {
			if seconds := stage.Workload.Lasts(c.Setup) * float64(p.Settings.Warm+1); seconds >= p.Settings.Timeout {
				return fmt.Errorf("the load of %s lasts %gs with its warm-up, and the timeout is %gs. Raise --timeout, or set a shorter duration",
					stage.Workload.Name, seconds, p.Settings.Timeout)
			}
		}
	}
	return nil
}

// Cases returns the cases of all stages, in order.
func (p *Plan) Cases() []Case {
	return slices.Concat(lists.Map(p.Stages, func(s *Stage) []Case { return s.Cases })...)
}

func (p *Plan) size() (cases int) {
	for _, stage := range p.Stages {
		cases += len(stage.Cases)
	}
	return cases
}

// Stage returns the stage of a workload, which it adds at the end if there is none.
func (p *Plan) Stage(w *workload.Workload) *Stage {
	i := slices.IndexFunc(p.Stages, func(s *Stage) bool { return s.Workload == w })
	if i < 0 {
		i = len(p.Stages)
		p.Stages = append(p.Stages, &Stage{Workload: w, Agree: p.defined.Own[w] != nil && p.defined.Own[w].Agree, keys: map[string]bool{}})
	}
	return p.Stages[i]
}

// Add adds a case, unless the plan has it already.
func (p *Plan) Add(w *workload.Workload, c Contender, params result.Params, cores int) {
	p.Stage(w).add(p.newCase(w, c, params, cores))
}

func (s *Stage) add(cases ...Case) {
	for _, c := range cases {
		if key := c.Selector(s.Workload).Key(); !s.keys[key] {
			s.keys[key], s.Cases = true, append(s.Cases, c)
		}
	}
}

// Selector names the case, which must be one of the workload.
func (c Case) Selector(w *workload.Workload) result.Selector {
	return result.Selector{Workload: w.Name, Params: c.Params, Cores: c.Cores, Contender: c.Contender}
}

// addBaselines adds the empty program of the runtime of each given case, at that case's cores.
func (p *Plan) addBaselines(cases []Case) {
	empties := p.contenders(workload.Baseline)
	for _, c := range cases {
		for _, empty := range empties {
			if empty.runtime == c.Runtime && c.NeedsRuntime() {
				p.Add(workload.Baseline, empty, nil, c.Cores)
			}
		}
	}
}

// Commands returns what the plan's experiment file has it run, beside the built-in programs.
func (p *Plan) Commands() []string {
	var commands []string
	for _, spec := range p.Runtimes {
		if spec.Configured() {
			commands = append(commands, "runtime "+spec.Name+": "+spec.String())
		}
	}
	listed := map[*expfile.Contender]bool{nil: true}
	for _, c := range p.Cases() {
		if listed[c.Own] {
			continue
		}
		listed[c.Own] = true
		if c.Own.Build != "" {
			commands = append(commands, "build "+c.Contender+": "+c.Own.Build)
		}
		for _, h := range c.Own.Helpers {
			for _, line := range h.Commands() {
				commands = lists.AppendNew(commands, line)
			}
		}
		commands = append(commands, "run "+c.Contender+": "+strings.Join(append(slices.Clip(c.Own.Env), c.Command), " "))
		if !c.Own.Requests.IsEmpty() {
			commands = append(commands, "send "+c.Contender+": "+c.Own.Requests.String())
		}
	}
	return lists.Map(commands, secret.Hide)
}

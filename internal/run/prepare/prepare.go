// Package prepare builds the programs of a plan, and turns its cases into jobs for the runner.
package prepare

import (
	"context"
	"fmt"
	"slices"
	"time"

	"concbench/internal/lists"
	"concbench/internal/plan"
	"concbench/internal/result"
	"concbench/internal/run/host"
	"concbench/internal/run/runner"
	"concbench/internal/run/study"
	"concbench/internal/runtimes"
	"concbench/internal/runtimes/profile"
	"concbench/programs"
)

// A Prepared is a plan whose programs are built, or known not to run.
type Prepared struct {
	Plan *plan.Plan
	// Header lacks the version of concbench. Records are those between it and the first run.
	Header  result.Header
	Records []result.Record
	// Wanted are the downloads that cases are missing for want of Tools.Install.
	Wanted []runtimes.Download

	entries []*entry // by case ID − 1
	// claims are those of claimFolders, by folder. They last as long as this value.
	claims map[string]func()
}

// An entry is one case, with the job and the record that are made of it.
type entry struct {
	plan.Case
	runtime runtimes.Runtime // if the case needs one
	job     runner.Job
	// record is the case as the results file holds it. It is Skipped if the job cannot run.
	record  result.Case
	sources []result.Source
	// buildEnv is added to the variables of a build of the user's.
	buildEnv []string
}

// Tools are what it takes to prepare a plan.
type Tools struct {
	Cache runtimes.Cache
	// Runtimes are those found for the plan's.
	Runtimes []runtimes.Runtime
	Limits   host.Limits
	// Install allows downloads. Fetching, if set, is told of each.
	Install  bool
	Fetching func(runtimes.Download)
	// Building, if set, is told of each program that has to be compiled, from one goroutine at a time.
	Building func(name string, done, total int)
	// BuildOnce is nil unless other processes make the same builds of the user's.
	BuildOnce BuildOnce
	// BuildingOwn, if set, is told of each build of the user's.
	BuildingOwn func(contender, line string)
}

// Plan builds the programs of a plan. A case that cannot run gets its reason, and the others still run.
func Plan(ctx context.Context, p *plan.Plan, tools Tools) (*Prepared, error) {
	prepared := &Prepared{Plan: p}
	for _, stage := range p.Stages {
		for _, c := range stage.Cases {
			prepared.entries = append(prepared.entries, tools.newEntry(len(prepared.entries)+1, stage, c, p.Machine))
		}
	}
	if err := addCommandSettings(ctx, prepared.entries); err != nil {
		return nil, err
	}
	if err := prepared.claimFolders(); err != nil {
		return nil, err
	}
	if p.Request.Diagnoses() {
		for _, e := range prepared.entries {
			e.buildEnv = profile.BuildEnv()
		}
	}
	tools.buildOwn(ctx, prepared.entries)
	prepared.Wanted = append(prepared.Wanted, tools.fetchDependencies(ctx, prepared.entries)...)
	prepared.Wanted = append(prepared.Wanted, tools.fetchPackages(ctx, prepared.entries)...)
	addHelpers(prepared.entries, p.Settings)
	tools.buildBuiltin(ctx, prepared.entries, p.Machine.Cores)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	prepared.addRecords()
	err := prepared.setHeader(tools.Runtimes)
	prepared.addShard()
	return prepared, err
}

// newEntry fills in all that is known of a case before its build, including why it cannot run.
func (t Tools) newEntry(id int, stage *plan.Stage, c plan.Case, machine result.Machine) *entry {
	e := &entry{Case: c, job: runner.Job{
		Workload: stage.Workload, Setup: c.Setup, Path: c.Path, Args: c.Words, LimitMessages: runtimes.AllLimitMessages(),
	}}
	if c.Form != nil {
		e.job.Workload = c.Form
	}
	if c.NeedsRuntime() {
		e.runtime = t.Runtimes[slices.IndexFunc(t.Runtimes, func(r runtimes.Runtime) bool { return r.Name == c.Runtime })]
		e.job.Facts = e.runtime.Facts()
	}
	e.record = result.Case{
		ID: id, Workload: stage.Workload.Name, Params: c.Params, Cores: c.Cores, Contender: c.Contender,
		Runtime: e.runtime.Name, Command: c.Command, Brief: e.brief(machine),
	}
	if c.Own != nil {
		e.record.Settings = c.Own.Settings
	}
	e.sources = lists.Map(c.Program.Files, func(file programs.File) result.Source { return result.Source(file) })
	if c.Builtin {
		e.record.Stack = e.runtime.Stack(c.Model)
	}
	if c.Command != "" && c.Own == nil {
		e.record.Digest = digest("", c.Path, c.Words[1:])
	}
	switch unsupported := e.runtime.Unsupported(c.Model); {
	case c.Program.Unsupported != "": // Installing the runtime would not help.
		e.record.Skipped = &result.Outcome{Status: result.Unsupported, Reason: c.Program.Unsupported}
	case e.runtime.Missing != "":
		e.record.Skipped = &result.Outcome{Status: result.Missing, Reason: e.runtime.Missing, Unusable: e.runtime.Unusable}
	case c.Builtin && unsupported != "":
		e.record.Skipped = &result.Outcome{Status: result.Unsupported, Reason: unsupported}
	default:
		e.record.Skipped = runner.OverLimit(e.job.Needs(), t.Limits)
	}
	return e
}

func (p *Prepared) setHeader(found []runtimes.Runtime) error {
	p.Header = result.Header{
		Started: time.Now().UTC().Truncate(time.Second), Request: p.Plan.Request, Settings: p.Plan.Settings, Machine: p.Plan.Machine,
	}
	if p.Plan.File != nil {
		p.Header.Experiment = &result.Experiment{Digest: p.Plan.File.Digest}
	}
	for _, r := range found {
		var models []string
		for _, e := range p.entries {
			if e.Builtin && e.Runtime == r.Name && e.record.Skipped == nil {
				models = lists.AppendNew(models, e.Model)
			}
		}
		libraries, err := r.Libraries(models...)
		if err != nil {
			return fmt.Errorf("cannot read a manifest of %s: %w", r.Name, err)
		}
		record := r.Record()
		record.Libraries, record.Configured = libraries, p.Plan.File != nil && r.Configured()
		p.Header.Runtimes = append(p.Header.Runtimes, record)
	}
	return nil
}

// addShard puts the record of the plan's shard first, if it has one, and marks the cases as that shard's.
func (p *Prepared) addShard() {
	if p.Plan.Shard == nil {
		return
	}
	shard := *p.Plan.Shard
	shard.Machine, shard.Runtimes, shard.Started = p.Header.Machine, p.Header.Runtimes, p.Header.Started
	p.Records = slices.Insert(p.Records, 0, result.Record{Shard: &shard})
	for _, e := range p.entries {
		e.record.Shard = shard.Index
	}
}

// addRecords lists the claims, and then each workload with its cases. A source comes before the first
// case that uses it.
func (p *Prepared) addRecords() {
	for _, claim := range p.Plan.Claims {
		p.Records = append(p.Records, result.Record{Claim: &claim})
	}
	stored, rest := map[string]bool{}, p.entries
	for _, stage := range p.Plan.Stages {
		description := stage.Workload.Record()
		description.Shrunk, description.Metrics = stage.Shrunk, append(description.Metrics, p.Plan.Machine.Metrics()...)
		if i := slices.IndexFunc(stage.Cases, plan.Case.IsService); i >= 0 {
			description.Proof = stage.Cases[i].Own.Service.Proof
		}
		p.Records = append(p.Records, result.Record{Workload: &description})
		for _, e := range rest[:len(stage.Cases)] {
			for _, source := range e.sources {
				if e.record.Sources = append(e.record.Sources, source.Path); !stored[source.Path] {
					stored[source.Path], p.Records = true, append(p.Records, result.Record{Source: &source})
				}
			}
			e.record.Remedy = e.remedy()
			p.Records = append(p.Records, result.Record{Case: &e.record})
		}
		rest = rest[len(stage.Cases):]
	}
}

// Study returns the study of the prepared cases, which are those of the log.
func (p *Prepared) Study(log *result.Log, r *runner.Runner) *study.Study {
	warm, built := map[int]bool{}, builds{}
	var s *study.Study
	s = &study.Study{
		Log: log, Budgets: map[string]time.Duration{},
		Measure: func(ctx context.Context, id, round int) (result.Run, error) {
			if failure := built.rebuild(ctx, p.entries[id-1]); failure != nil {
				return result.Run{Outcome: *failure}, ctx.Err()
			}
			job := p.entries[id-1].job
			job.Setup.Search = s.Search()
			if job.Round = round; r.Kept != nil {
				job.OutputName = runner.OutputName(log.Cases[id-1])
			}
			// A resumed study has to warm a case up again, and so has a table that is run anew.
			if round > 1 && warm[id] {
				job.Warmups = 0
			}
			warm[id] = true
			return r.Run(ctx, job)
		},
		Guess: func(id int) float64 {
			job := p.entries[id-1].job
			return runner.LikelyRunTime(job.Workload.Guess(job.Setup), log.Header.Settings)
		},
	}
	var agreeing []string
	for _, stage := range p.Plan.Stages {
		if s.Budgets[stage.Workload.Name] = stage.Budget; stage.Agree {
			agreeing = append(agreeing, stage.Workload.Name)
		}
	}
	s.RequireAgreement(agreeing)
	return s
}

// Follow makes the study run what the chooser picks, and prepares each case that it adds.
func (p *Prepared) Follow(s *study.Study, chooser study.Chooser, limits host.Limits) {
	s.Follow(chooser, len(p.entries), func(id int, params result.Params) result.Case {
		added, c := &entry{job: p.entries[id-1].job, runtime: p.entries[id-1].runtime}, s.Log.Cases[id-1]
		added.job.Setup.Params = params
		p.entries = append(p.entries, added)
		c.ID, c.Params, c.Brief = len(p.entries), params, added.brief(p.Plan.Machine)
		c.Skipped = runner.OverLimit(added.job.Needs(), limits)
		return c
	})
}

// Executable returns the path of the program that a case starts.
func (p *Prepared) Executable(id int) string { return p.entries[id-1].job.Path }

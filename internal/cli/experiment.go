package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"concbench/internal/plan"
	"concbench/internal/report/formats"
	"concbench/internal/result"
	"concbench/internal/run/host"
	"concbench/internal/run/prepare"
	"concbench/internal/run/revision"
	"concbench/internal/run/shard"
	"concbench/internal/run/slurm"
)

// runExperiment is the body of every command that saves results: plan, prepare, open the file, run and report.
func runExperiment(command *cobra.Command, args []string, console *console, o options) error {
	format, err := formats.Find(o.format)
	if err != nil {
		return err
	}
	o.request.Command, o.request.Args, o.request.Label = command.Name(), args, strings.TrimSpace(o.request.Label)
	if o.resume != "" {
		if err := allowOnly(command, "--resume takes its settings from the file", "resume", "keep-output", "format", "detail", "install", "runtime", "file", "path", "prepare", "shell", "input"); err != nil {
			return err
		}
		if info, err := os.Stat(o.resume); err == nil && info.IsDir() {
			return resumeJob(command.Context(), console, o, format)
		}
		return resume(command.Context(), console, o, format)
	}
	if o.cluster.shards != "" || len(o.cluster.sbatch) > 0 {
		return submitToSlurm(command, console, o, format)
	}
	var attempt *slurm.Attempt
	var buildOnce prepare.BuildOnce
	if o.cluster.task != "" {
		if attempt, err = beginTask(console, slurm.Folder(o.cluster.task), o.request); attempt == nil {
			return err
		}
		o.out, buildOnce = attempt.Path(), attempt.BuildOnce
	}

	limits := host.ReadLimits()
	var p *plan.Plan
	if attempt != nil {
		p, err = planTask(console, attempt.Folder, o.request, limits)
	} else {
		p, err = newPlan(console, o.request, limits)
	}
	if err != nil {
		return err
	}
	if o.dryRun {
		return listCases(console, p, format)
	}
	if err := checkOut(o.out); err != nil {
		return err
	}
	kept, err := o.outputFolder()
	if err != nil {
		return err
	}
	// This comes before the builds, which may change the tree. An experiment file's commands run beside it.
	commit := revision.Of(command.Context(), filepath.Dir(p.Request.File))
	prepared, err := preparePlan(command.Context(), console, p, limits, o.install, buildOnce)
	if err != nil {
		return err
	}
	prepared.Header.Version, prepared.Header.Commit = version(), commit
	var log *result.Log
	if attempt != nil {
		log, err = takeOver(console, *attempt, prepared)
	}
	if log == nil && err == nil {
		log, err = createLog(command.Context(), console, o.out, prepared.Header)
	}
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	trust(trustMarker(o.request))
	e := &experiment{console: console, prepared: prepared, log: log, limits: limits, format: format, detail: o.detail, kept: kept, attempt: attempt}
	return e.runAndReport(command.Context(), prepared.Continue(log))
}

// planners hold, by name, the commands that measure.
var planners = map[string]plan.Planner{
	"run": plan.Experiments, "exec": plan.Commands, "claims": plan.Claims, "check": plan.Checks, "advise": plan.Advice, "why": plan.Diagnoses,
}

// planRequest plans a request for this machine. The request may come from a results file.
func planRequest(request result.Invocation, limits host.Limits) (*plan.Plan, error) {
	planner, known := planners[request.Command]
	if !known {
		return nil, fmt.Errorf("this concbench has no command %q that measures. Upgrade it", request.Command)
	}
	p, err := plan.New(request, plan.Host{Machine: host.Describe(), AvailableMemory: limits.Memory}, planner)
	if err != nil {
		return nil, err
	}
	return p, shard.Narrow(p)
}

// newPlan plans a request, and shows the plan's warnings.
func newPlan(console *console, request result.Invocation, limits host.Limits) (*plan.Plan, error) {
	p, err := planRequest(request, limits)
	if err == nil {
		console.warnAll(p.Warnings)
		if p.Shard != nil && len(p.Stages) == 0 {
			console.note("Shard %s has no case, since the plan divides into fewer. Merging still needs its file.", p.Shard.Name())
		}
	}
	return p, err
}

package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"concbench/internal/judge/verdict"
	"concbench/internal/lists"
	"concbench/internal/plan"
	"concbench/internal/report/formats"
	"concbench/internal/result"
	"concbench/internal/text/units"
	"concbench/internal/workload"
)

// options are the flags of a command that measures.
type options struct {
	// request holds those that decide what is measured, and goes into the results file.
	request                 result.Invocation
	keepOutput              string
	out, resume, format     string
	install, dryRun, detail bool
	cluster                 clusterOptions
}

// addMeasuringFlags adds the flags that every measuring command has. Their values stay as typed,
// for package plan to read.
func (o *options) addMeasuringFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&o.request.Cores, "cores", nil, "set or sweep the core count: `N[,N...]` (default: all)")
	flags.StringVar(&o.request.Runs, "runs", "", fmt.Sprintf("exactly `N` rounds (default: %d to %d, until the result is settled)",
		verdict.FirstRounds, verdict.MostRounds))
	flags.StringVar(&o.request.Seed, "seed", "", fmt.Sprintf("the number `N` that fixes the order of runs and the programs' data (default %d)", plan.DefaultSeed))
	o.addTimeoutFlag(command, plan.DefaultTimeout)
	flags.StringVar(&o.request.MaxMemory, "max-memory", "", "end a run whose memory exceeds this `SIZE` (default: half of what is available)")
	flags.BoolVar(&o.dryRun, "dry-run", false, "list the cases and run nothing")
	addOutFlag(command, &o.out)
	flags.StringVar(&o.keepOutput, "keep-output", "", "keep what each run prints in the folder `DIR`")
	addLabelFlag(command, &o.request.Label)
	flags.StringVar(&o.resume, "resume", "", "finish the interrupted experiment in `FILE`, or the job in a folder of --slurm")
	addFormatFlag(command, &o.format, formats.Names)
}

func addOutFlag(command *cobra.Command, path *string) {
	command.Flags().StringVar(path, "out", "", "write the results to this new `FILE` (default: one under "+resultsDirectory+"/)")
}

func addLabelFlag(command *cobra.Command, label *string) {
	command.Flags().StringVar(label, "label", "", "name these results `TEXT` in every report")
}

// addChoosingFlags adds the flags that pick contenders and sizes.
func (o *options) addChoosingFlags(command *cobra.Command) {
	o.addPatternFlags(command, contenderNames)
	command.Flags().StringArrayVar(&o.request.Set, "set", nil, "set or sweep a parameter: `NAME=V[,V...]`")
	_ = command.RegisterFlagCompletionFunc("set", completeSet)
}

func (o *options) addPatternFlags(command *cobra.Command, contenders func() []string) {
	command.Flags().StringArrayVar(&o.request.Only, "only", nil, "keep the contenders that match a `PATTERN`: go, rust/tokio, '*/threads'")
	command.Flags().StringArrayVar(&o.request.Skip, "skip", nil, "leave out the contenders that match a `PATTERN`")
	command.Flags().BoolVar(&o.request.All, "all", false, "also the extra runtimes and models, which otherwise run only when --only names them")
	completeFlag(command, "only", contenders)
	completeFlag(command, "skip", contenders)
}

func (o *options) addInstallFlags(command *cobra.Command) {
	command.Flags().BoolVar(&o.install, "install", false, "first download the runtimes, libraries and database that are missing")
	addRuntimeFlag(command, &o.request.Runtimes)
}

// addRuntimeFlags adds the flags of the commands that run the built-in contenders.
func (o *options) addRuntimeFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&o.request.Full, "full", false, "use the larger sizes of the full suite, not the quick ones")
	flags.StringVar(&o.request.Warm, "warm", "", "do the work `N` times untimed in each process first, or with auto until its time levels off")
	o.addInstallFlags(command)
}

func (o *options) addTimeoutFlag(command *cobra.Command, byDefault time.Duration) {
	command.Flags().StringVar(&o.request.Timeout, "timeout", "", "end a run after this `DURATION` (default "+units.ExactDuration(byDefault)+")")
}

func addRuntimeFlag(command *cobra.Command, settings *[]string) {
	command.Flags().StringArrayVar(settings, "runtime", nil, "use an executable for a runtime: `NAME=PATH`")
}

func addFormatFlag(command *cobra.Command, format *string, names func() []string) {
	command.Flags().StringVar(format, "format", formats.Table, "the `FORMAT` of the output: "+strings.Join(names(), ", "))
	completeFlag(command, "format", names)
}

func completeFlag(command *cobra.Command, flag string, choices func() []string) {
	// It fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return choices(), cobra.ShellCompDirectiveNoFileComp
	})
}

func workloadNames() []string { return workload.Names(workload.All()) }

func contenderNames() []string {
	names := slices.Concat(lists.Map(workload.All(), plan.Contenders)...)
	slices.Sort(names)
	return slices.Compact(names)
}

func completeSet(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	var settings []string
	for _, w := range workload.All() {
		for _, name := range w.ParamNames() {
			if len(args) == 0 || slices.Contains(args, w.Name) {
				settings = append(settings, name+"=")
			}
		}
	}
	slices.Sort(settings)
	return slices.Compact(settings), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

// allowOnly refuses a flag that would be ignored. The reason says why it would.
func allowOnly(command *cobra.Command, reason string, allowed ...string) (err error) {
	command.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains(allowed, flag.Name) {
			err = fmt.Errorf("%s. Leave out --%s", reason, flag.Name)
		}
	})
	return err
}

package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"concbench/internal/plan"
	"concbench/internal/report/document"
	"concbench/internal/report/render"
	"concbench/internal/result"
	"concbench/internal/run/host"
	"concbench/internal/text/suggest"
	"concbench/internal/workload"
)

func showCommand(console *console) *cobra.Command {
	request := result.Invocation{Command: "run"}
	command := &cobra.Command{
		Use:   "show WORKLOAD [CONTENDER]",
		Short: "Explain a workload, or print a contender's source and the command that runs it",
		Example: `  concbench show queue
  concbench show sleep rust/tokio
  concbench show counter python/threads --set sync=none`,
		Args:              atMost(2),
		ValidArgsFunction: completeShow,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return fmt.Errorf("name a workload to show: %s", strings.Join(workloadNames(), ", "))
			}
			w, err := workload.Find(args[0], workload.All())
			if err != nil {
				return err
			}
			if len(args) == 1 {
				return console.print(func(page *render.Page) { explainWorkload(page, w) })
			}
			contender, err := suggest.Match("contender", args[1], plan.Contenders(w))
			if err != nil {
				return err
			}
			request.Args, request.Only = []string{w.Name}, []string{contender}
			return showContender(command.Context(), console, w, request)
		},
	}
	command.Flags().StringArrayVar(&request.Set, "set", nil, "give a parameter a value in the command: `NAME=V`")
	command.Flags().BoolVar(&request.Full, "full", false, "use the larger sizes of the full suite, not the quick ones")
	addRuntimeFlag(command, &request.Runtimes)
	return command
}

func completeShow(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return workloadNames(), cobra.ShellCompDirectiveNoFileComp
	}
	if w, err := workload.Find(args[0], workload.All()); err == nil && len(args) == 1 {
		return plan.Contenders(w), cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

func explainWorkload(page *render.Page, w *workload.Workload) {
	summarizeWorkload(page, w)
	page.Paragraph(document.Plain, "  proof       ", w.Proof)
	page.Blank()
	page.Line(document.Strong, "Parameters")
	for _, param := range w.Params {
		page.Paragraph(document.Plain, fmt.Sprintf("  %-22s", param.Name), param.Help+": "+param.Range())
	}
	page.Blank()
	page.Line(document.Strong, "Metrics")
	for _, metric := range w.Record().Metrics {
		page.Paragraph(document.Plain, fmt.Sprintf("  %-22s", metric.Name), metric.Meaning)
	}
	page.Blank()
}

func showContender(ctx context.Context, console *console, w *workload.Workload, request result.Invocation) error {
	limits := host.ReadLimits()
	p, err := planRequest(request, limits)
	if err != nil {
		return err
	}
	p.Stages = p.Stages[:1] // The other is the empty program's.
	prepared, err := preparePlan(ctx, console, p, limits, false, nil)
	if err != nil {
		return err
	}
	return console.print(func(page *render.Page) {
		for _, record := range prepared.Records {
			if source := record.Source; source != nil {
				page.Line(document.Strong, "━━ "+source.Path)
				for line := range strings.Lines(source.Text) {
					page.Verbatim(document.Plain, strings.TrimSuffix(line, "\n"))
				}
				page.Blank()
			}
		}
		page.Line(document.Strong, "━━ To run it by hand")
		for _, record := range prepared.Records {
			if c := record.Case; c != nil && c.Skipped != nil {
				page.Verbatim(document.Plain, fmt.Sprintf("# %s is %s: %s", c.Params, c.Skipped.Status, c.Skipped.Reason))
			} else if c != nil {
				page.Verbatim(document.Plain, cmp.Or(p.Stages[0].Cases[c.ID-1].Form, w).ByHand(os.Args[0], prepared.Words(c.ID)))
			}
		}
	})
}

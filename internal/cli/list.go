package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"concbench/internal/lists"
	"concbench/internal/plan"
	"concbench/internal/report/document"
	"concbench/internal/report/render"
	"concbench/internal/workload"
)

func listCommand(console *console) *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the workloads, with their sizes and contenders",
		Example: "  concbench list",
		Args:    atMost(0),
		RunE: func(*cobra.Command, []string) error {
			return console.print(func(page *render.Page) {
				for _, w := range workload.All() {
					summarizeWorkload(page, w)
					page.Blank()
				}
				page.Line(document.Quiet, "`concbench show WORKLOAD [CONTENDER]` explains the parameters, or prints a program.")
			})
		},
	}
}

func summarizeWorkload(page *render.Page, w *workload.Workload) {
	words := func(sizes map[string][]string) string {
		return strings.Join(lists.Map(w.ParamNames(), func(name string) string { return name + "=" + strings.Join(sizes[name], ",") }), " ")
	}
	page.Paragraph(document.Strong, "", w.Name+": "+w.Summary)
	page.Paragraph(document.Plain, "  quick       ", words(plan.QuickSizes(w)))
	page.Paragraph(document.Plain, "  --full      ", words(plan.FullSizes(w)))
	plain, extra := plan.SplitContenders(w)
	page.Paragraph(document.Plain, "  contenders  ", strings.Join(plain, " "))
	if len(extra) > 0 {
		page.Paragraph(document.Plain, "  --all adds  ", strings.Join(extra, " "))
	}
}

package claims

import (
	"slices"

	"concbench/internal/judge/analysis"
	"concbench/internal/result"
	"concbench/internal/text/units"
)

// allowForCollapse keeps a server that broke down from passing. An overloaded one gets no second run,
// and so no interval, and its latencies are only lower bounds.
func (j *Judgement) allowForCollapse(row analysis.Row, isLatency bool) {
	side := inRange(j.Claim, j.Measured.Median)
	switch {
	case side > 0, side < 0 && !isLatency:
		j.Verdict, j.Basis, j.Row, j.Open = Fails, BrokeDown, row, nil
	case j.Verdict == Holds && isLatency && j.Max != nil:
		j.Verdict, j.Basis, j.Row = analysis.Undecided, BrokeDown, row
	}
}

// failIfUnanswered fails an upper bound on a time that a server lacks because it collapsed.
func (j *Judgement) failIfUnanswered(of []analysis.Row, w result.Workload) {
	claimed := slices.ContainsFunc(of, func(row analysis.Row) bool { return row.ID == j.Row.ID })
	if j.Basis == TermAbsent && j.Term == j.Metric && claimed && j.Row.Collapsed() && j.Max != nil && w.Unit(j.Metric) == units.Seconds {
		j.Verdict, j.Basis = Fails, Unanswered
	}
}

// doubtCollapseUnderLoad keeps other load, under which any server can give way, from refuting a published claim.
// A claim of the user's still fails, since a gate must not pass a service that was seen to break.
func (j *Judgement) doubtCollapseUnderLoad() {
	if j.Verdict == Fails && j.Basis.IsCollapse() && j.Row.Disturbed && !j.Gate {
		j.Verdict = analysis.Undecided
	}
}

// addSlopeWarnings gives the rows the warnings of their tables, since a slope's warnings come from a whole sweep.
func (e evaluator) addSlopeWarnings(rows []analysis.Row) {
	for _, whole := range e.file.Section(rows[0].Workload).Rows() {
		for i := range rows {
			if rows[i].ID == whole.ID {
				rows[i].Warnings, rows[i].Proof = whole.Warnings, analysis.Proof{}
			}
		}
	}
}

// A Caveat is a warning that bears on a claim, with the row that has it.
type Caveat struct {
	Row     analysis.Row
	Warning analysis.Warning
}

// caveatsOn leaves out other load, which Judgement.Disturbed tells of.
func caveatsOn(metric string, rows []analysis.Row) (caveats []Caveat) {
	for _, row := range rows {
		for _, warning := range row.Warnings {
			if (warning.About == metric || warning.WholeRow) && !warning.IsOtherLoad() {
				caveats = append(caveats, Caveat{row, warning})
			}
		}
	}
	return caveats
}

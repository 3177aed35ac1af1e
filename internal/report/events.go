package report

import (
	"cmp"
	"fmt"
	"slices"

	"concbench/internal/judge/analysis"
	"concbench/internal/judge/stats"
	"concbench/internal/lists"
	"concbench/internal/report/document"
	"concbench/internal/report/wording"
	"concbench/internal/result"
	"concbench/internal/result/served"
	"concbench/internal/text/units"
)

// mostBriefRequestLines is the longest table of an event's requests that a terminal shows.
const mostBriefRequestLines = 12

// An eventLine is what one event did to one row, or to its requests of one name.
type eventLine struct {
	row    analysis.Row
	impact analysis.Impact
	result.NamedEffect
}

// figuresOf are the tables of a table's rows, which all have the status OK.
func (c composer) figuresOf(t analysis.Table, rows []analysis.Row, notes *footnotes) (main document.Block, byRequest []document.Block) {
	if !t.HasEvents() {
		return c.results(t, rows, notes), c.byRequest(rows, notes)
	}
	var blocks []document.Block
	for i, event := range rows[0].Events {
		var lines, requests []eventLine
		for _, row := range rows {
			if impacts := row.Impacts(); len(impacts) > i {
				lines = append(lines, eventLine{row, impacts[i], result.NamedEffect{Effect: impacts[i].Effect}})
				requests = append(requests, lists.Map(impacts[i].ByRequest, func(n result.NamedEffect) eventLine { return eventLine{row, impacts[i], n} })...)
			}
		}
		if len(lines) == 0 {
			continue
		}
		blocks = append(blocks, document.Paragraph{Tone: document.Strong, Text: fmt.Sprintf("Event %d: %s", i+1, wording.TimedEvent(event))}, c.eventTable(lines, notes))
		if level := document.AnyLevel; len(requests) > len(lines) {
			if len(requests) > mostBriefRequestLines {
				level = document.Full
			}
			blocks = append(blocks, document.OnlyAt(level, c.eventRequests(requests, len(lines) > 1)))
		}
	}
	return document.OnlyAt(document.AnyLevel, blocks...), nil
}

func numberCell(value float64, unit string) document.Cell {
	return document.Cell{Text: units.Format(value, unit), Order: value, Ordered: true}
}

func knownCell(value float64, unit string) document.Cell {
	if value == 0 {
		return document.Cell{}
	}
	return numberCell(value, unit)
}

func explained(title, meaning string, spare int) document.Column {
	return document.Column{Title: title, Numeric: true, Key: term(title, meaning), Spare: spare}
}

func addEffects(table *document.Table, lines []eventLine, marks func(analysis.Row) string) {
	addColumn(table, lines, explained("recovery", "from the end of the event, and of any that it runs into, until new requests had the latency and errors of before the first", 0), func(l eventLine) document.Cell {
		if l.RecoveredAfter == nil {
			return document.Cell{Text: fmt.Sprintf("not in %g s", l.impact.Watched), Tone: document.Bad, Order: l.impact.Watched, Marks: marks(l.row)}
		}
		return document.Cell{Text: wording.Recovery(*l.RecoveredAfter), Order: *l.RecoveredAfter, Ordered: true, Marks: marks(l.row)}
	})
	addColumn(table, lines, explained("errors", "requests that failed or timed out, from the start of the event to that of the next; the mean of the runs", 0),
		func(l eventLine) document.Cell { return numberCell(l.Errors, units.Count) })
	addColumn(table, lines, explained("p99", "how long users waited for a reply, an error or their timeout, until the server had recovered", 0),
		func(l eventLine) document.Cell { return knownCell(l.P99, units.Seconds) })
}

func (c composer) eventTable(lines []eventLine, notes *footnotes) document.Table {
	table := newTable(c, lines, func(l eventLine) result.Case { return l.row.Case })
	addEffects(&table, lines, func(row analysis.Row) string { return notes.marks(row, served.RecoveredAfter) })
	if len(lines[0].impact.ByRequest) > 1 {
		column := document.Column{Title: "hit", Key: term("hit", "the requests that were clearly slower, or failed")}
		addColumn(&table, lines, column, func(l eventLine) document.Cell { return document.Cell{Text: wording.AffectedRequests(l.impact)} })
	}
	addColumn(&table, lines, explained(memoryTitle, "the peak, in samples, with whatever an earlier event left", 1), func(l eventLine) document.Cell { return knownCell(l.impact.Memory, units.Bytes) })
	addColumn(&table, lines, explained("threads", "the most at once, in samples, with any that an earlier event left", 2), func(l eventLine) document.Cell { return knownCell(l.impact.Threads, units.Count) })
	var mocks []string
	for _, l := range lines {
		for _, calls := range l.impact.Calls {
			mocks = lists.AppendNew(mocks, calls.Helper)
		}
	}
	// The only mock needs no name.
	if len(mocks) == 1 {
		mocks = []string{""}
	}
	for _, mock := range mocks {
		add := func(title, meaning string, spare int, cell func(result.MockCalls) document.Cell) {
			addColumn(&table, lines, explained(wording.Join(" ", mock, title), meaning, spare), func(l eventLine) document.Cell {
				if i := slices.IndexFunc(l.impact.Calls, func(calls result.MockCalls) bool { return mock == "" || calls.Helper == mock }); i >= 0 {
					return cell(l.impact.Calls[i])
				}
				return document.Cell{}
			})
		}
		add("calls", "the mock's calls, over the usual number for those requests; retries raise it", 3, func(calls result.MockCalls) document.Cell {
			if calls.Multiplied == 0 && calls.Calls > 0 {
				return document.Cell{Text: "new"}
			}
			return document.Cell{Text: fmt.Sprintf("%.1f×", calls.Multiplied), Order: calls.Multiplied, Ordered: true}
		})
		add("wasted", "about how many of the calls were for users who left without a reply", 4,
			func(calls result.MockCalls) document.Cell { return numberCell(calls.Wasted, units.Count) })
		add("late", "about how many of those, at least, began when their user had already left", 5,
			func(calls result.MockCalls) document.Cell { return numberCell(calls.Late, units.Count) })
	}
	return table
}

func (c composer) eventRequests(lines []eventLine, several bool) document.Table {
	lines = slices.Concat(lists.GroupBy(lines, func(l eventLine) string { return l.Name })...)
	table := newTable(c, lines, func(l eventLine) result.Case { return l.row.Case })
	table.Columns[0] = document.Column{Title: "request"}
	for i, l := range lines {
		table.Rows[i].Cells[0].Text = l.Name
	}
	if several {
		addColumn(&table, lines, document.Column{Title: namesColumn.Title}, func(l eventLine) document.Cell { return document.Cell{Text: l.row.Contender} })
	}
	addEffects(&table, lines, func(analysis.Row) string { return "" })
	for i := range table.Columns {
		table.Columns[i].Key = nil // The table above has it.
	}
	return table
}

// eventCharts follow one run of each row through the measured period, on axes that they share.
func (c composer) eventCharts(t analysis.Table, id, conditions string) document.Figures {
	figures := document.Figures{Subject: subject(t.Workload, t.Sentence), Conditions: joinFacts(conditions, c.machine)}
	add := func(name, title, unit string, values func(*result.Timeline) []float64) {
		drawn := document.LineChart{Title: title, Unit: unit, Across: "seconds of the measured period", Curves: true, Remarks: []string{"one run of each row"}}
		end := 0.0
		for i, event := range t.Rows[0].Events {
			drawn.Bands, end = append(drawn.Bands, document.Band{From: event.At, To: event.End(), Label: fmt.Sprint(i + 1)}), max(end, event.End())
			drawn.Notes = append(drawn.Notes, fmt.Sprintf("Event %d: %s.", i+1, wording.TimedEvent(event)))
		}
		for _, row := range t.Rows {
			if runs := lists.Filter(row.Runs, func(run result.Run) bool { return run.Timeline != nil }); len(runs) > 0 {
				line := eventRun(runs).Timeline
				if points := measuredPoints(line, values(line), unit == units.Seconds); len(points) > 0 {
					drawn.Series, end = append(drawn.Series, document.Series{Label: row.Contender, Group: c.group(row.Case), Points: points}), max(end, points[len(points)-1].X)
				}
			}
		}
		if drawn.Ticks = secondsTicks(end); len(drawn.Series) > 0 {
			figures.Charts = append(figures.Charts, document.Figure{Name: c.id(id, name, "over-time"), Description: name + " over time", Chart: drawn})
		}
	}
	add("latency", "p99 of how long users waited, by when each request was due", units.Seconds, func(line *result.Timeline) []float64 { return line.P99 })
	add("errors", "Share of requests that failed, by when each was due", units.Fraction, func(line *result.Timeline) []float64 {
		if len(line.Errors) == 0 {
			return make([]float64, len(line.Ends))
		}
		return errorShares(line)
	})
	add(result.Memory, "Memory", units.Bytes, func(line *result.Timeline) []float64 { return line.Memory })
	return figures
}

// eventRun returns the run that best explains a row: one that failed or did not recover, or else the middle one by recovery.
func eventRun(runs []result.Run) result.Run {
	for _, run := range slices.Backward(runs) {
		if _, recovered := run.Metrics[served.RecoveredAfter]; !recovered {
			return run
		}
	}
	return slices.SortedStableFunc(slices.Values(runs), func(a, b result.Run) int {
		return cmp.Compare(a.Metrics[served.RecoveredAfter], b.Metrics[served.RecoveredAfter])
	})[len(runs)/2]
}

// measuredPoints puts the value of each slice after the warm-up at its middle.
func measuredPoints(line *result.Timeline, values []float64, zeroIsGap bool) (points []document.Point) {
	starts, gap := append([]float64{0}, line.Ends...), false
	for i := line.Warmup; i < len(values); i++ {
		if values[i] == 0 && zeroIsGap {
			gap = true
			continue
		}
		points = append(points, document.Point{X: (starts[i]+starts[i+1])/2 - starts[line.Warmup], Y: stats.Estimate{Median: values[i]}, AfterGap: gap})
		gap = false
	}
	return points
}

// secondsTicks spans an axis from 0 in round steps.
func secondsTicks(end float64) (ticks []document.Tick) {
	const mostSteps = 8
	step := 1.0
	for i := 0; end/step > mostSteps; i++ {
		step *= []float64{2, 2.5, 2}[i%3]
	}
	for n := 0.0; n*step <= end; n++ {
		ticks = append(ticks, document.Tick{Value: n * step, Label: fmt.Sprint(n * step)})
	}
	return append(ticks, document.Tick{Value: end})
}

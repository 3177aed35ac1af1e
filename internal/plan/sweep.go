package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"concbench/internal/judge/capacity"
	"concbench/internal/lists"
	"concbench/internal/plan/expfile"
	"concbench/internal/result"
	"concbench/internal/text/suggest"
	"concbench/internal/text/units"
	"concbench/internal/workload"
	"concbench/suites"
)

// A sweep gives parameters their values, as typed.
type sweep map[string][]string

// sweepOf returns a workload's default values.
func sweepOf(w *workload.Workload) sweep {
	values := sweep{}
	for _, param := range w.Params {
		values[param.Name] = strings.Split(param.Defaults, ",")
		if param.ForServices != "" {
			values[serviceKey+param.Name] = []string{param.ForServices}
		}
	}
	return values
}

// defaultsOf is sweepOf for the plan's file. A claim about a service is a verdict, and so rests on runs as long as a hold.
func (p *Plan) defaultsOf(w *workload.Workload) sweep {
	values := sweepOf(w)
	if key := serviceKey + "duration"; values[key] != nil && len(p.defined.Claims) > 0 {
		values[key] = []string{fmt.Sprint(capacity.ServiceHold, "s")}
	} else if values[key] != nil && len(p.eventsOfServices()) > 0 {
		values[key] = []string{rehearsalDuration}
	}
	return values
}

// serviceKey comes before the name of a parameter for the values that services get. Those differ only by default.
const serviceKey = "service:"

// of returns the values that a contender gets.
func (s sweep) of(c Contender) sweep {
	own := maps.Clone(s)
	for key, values := range s {
		if name, differs := strings.CutPrefix(key, serviceKey); differs && c.IsService() {
			own[name] = values
		}
	}
	return own
}

// with returns the values as changed by a table of an experiment file, which has passed expfile.CheckSet.
func (s sweep) with(table map[string]any) sweep {
	changed := maps.Clone(s)
	for key, value := range table {
		for name := range s {
			if strings.EqualFold(strings.TrimPrefix(name, serviceKey), strings.TrimSpace(key)) {
				changed[name] = expfile.Texts(value)
			}
		}
	}
	return changed
}

// QuickSizes returns the values that a run without --full gives a workload's parameters, by name.
func QuickSizes(w *workload.Workload) map[string][]string {
	return firstSizes(w, slices.Concat(quickSuite().About(w), expfile.Builtin(suites.Named).About(w)))
}

// FullSizes is QuickSizes for a run with --full.
func FullSizes(w *workload.Workload) map[string][]string {
	return firstSizes(w, expfile.Builtin(suites.Full).About(w))
}

func firstSizes(w *workload.Workload, experiments []expfile.Experiment) map[string][]string {
	if len(experiments) > 0 {
		return sweepOf(w).with(experiments[0].Set)
	}
	return sweepOf(w)
}

var quickSuite = sync.OnceValue(func() expfile.Tables { return expfile.Builtin(suites.Quick) })

// parseSets reads --set flags. Each must name a parameter of at least one of the workloads. The names of
// the services' settings are only for a message.
func parseSets(typed []string, workloads []*workload.Workload, settings []string) (sweep, error) {
	known := slices.Clone(settings)
	for _, w := range workloads {
		for _, name := range w.ParamNames() {
			known = lists.AppendNew(known, name)
		}
	}
	values := sweep{}
	for _, setting := range typed {
		key, list, hasValue := strings.Cut(setting, "=")
		if !hasValue || strings.Contains(list, "=") {
			return nil, fmt.Errorf("--set %q is not NAME=VALUE. Give each parameter its own flag, as in --set tasks=100,1000 --set wait=1s", setting)
		}
		name, err := suggest.Match("parameter", key, known)
		if err != nil {
			return nil, fmt.Errorf("--set: %w", err)
		}
		more, err := units.SplitList(list)
		if err == nil {
			err = checkDecimalCommas(workloads, name, list)
		}
		if err != nil {
			return nil, fmt.Errorf("--set %s: %w", name, err)
		}
		values[name] = append(values[name], more...)
		values[serviceKey+name] = values[name]
	}
	return values, nil
}

// checkDecimalCommas looks at a list as the values of every numeric parameter of that name.
func checkDecimalCommas(workloads []*workload.Workload, name, list string) error {
	for _, w := range workloads {
		for _, param := range w.Params {
			if param.Name != name || param.Kind == workload.Text {
				continue
			}
			valid := func(text string) bool {
				_, err := param.Parse(text, 1)
				return err == nil
			}
			if err := units.CheckDecimalCommas(list, valid); err != nil {
				return err
			}
		}
	}
	return nil
}

// size returns how many combinations the sweep has, or a number over maxCases.
func (s sweep) size(w *workload.Workload) int {
	size := 1
	for _, param := range w.Params {
		size = min(size*len(s[param.Name]), maxCases+1)
	}
	return size
}

// expand returns every combination of the values, with the last parameter changing fastest.
func (s sweep) expand(w *workload.Workload, cores int) ([]result.Params, error) {
	combinations := []result.Params{nil}
	for _, param := range w.Params {
		var longer []result.Params
		for _, combination := range combinations {
			for _, text := range s[param.Name] {
				value, err := param.Parse(text, cores)
				if err != nil {
					return nil, fmt.Errorf("workload %s, %w", w.Name, err)
				}
				longer = append(longer, append(slices.Clip(combination), value))
			}
		}
		combinations = longer
	}
	return combinations, nil
}

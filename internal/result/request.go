package result

// An Invocation is what the user asked for, as typed. An empty field was not given.
type Invocation struct {
	Command string `json:"command"`
	// Label names the results in reports, and has no bearing on what is measured.
	Label string `json:"label,omitempty"`
	// Shard is the I/N of a file that holds only that share of the plan.
	Shard string `json:"shard,omitempty"`
	// File is the path of an experiment file.
	File string `json:"file,omitempty"`
	// Service is set if one service was given on the command line, in the place of a File.
	Service  *TypedService `json:"service,omitempty"`
	Args     []string      `json:"args,omitempty"`
	Full     bool          `json:"full,omitempty"`
	All      bool          `json:"all,omitempty"`
	Only     []string      `json:"only,omitempty"`
	Skip     []string      `json:"skip,omitempty"`
	Set      []string      `json:"set,omitempty"`
	Cores    []string      `json:"cores,omitempty"`
	Runtimes []string      `json:"runtimes,omitempty"`
	Claims   []string      `json:"claims,omitempty"`
	Names    []string      `json:"names,omitempty"`
	Expect   string        `json:"expect,omitempty"`
	// Prepare holds one line for all the commands of exec, or one for each.
	Prepare       []string `json:"prepare,omitempty"`
	Warmup        string   `json:"warmup,omitempty"`
	Input         string   `json:"input,omitempty"`
	Shell         string   `json:"shell,omitempty"`
	IgnoreFailure string   `json:"ignore_failure,omitempty"`
	// Flags holds, by name, the flags that only one command has.
	Flags     map[string]string `json:"flags,omitempty"`
	Runs      string            `json:"runs,omitempty"`
	Warm      string            `json:"warm,omitempty"`
	Seed      string            `json:"seed,omitempty"`
	Timeout   string            `json:"timeout,omitempty"`
	MaxMemory string            `json:"max_memory,omitempty"`
}

// A TypedService is a service's command and the paths to request of it. Either may hold a credential,
// so a results file shows only that there was one.
type TypedService struct {
	Words, Paths []string `json:"-"`
}

// TargetFlag is the flag of `advise` and `why` that gives the target for p99.
const TargetFlag = "p99"

// Auto is the word for a parameter's value that the harness finds during the run.
const Auto = "auto"

// Switched is the value, in Invocation.Flags, of a flag that takes none.
const Switched = "true"

// The methods below say how the commands that write results files differ. Code that runs or reports
// an experiment asks them, and compares no command's name.

// ClaimsOnly reports whether the cases are measured only to judge claims, so that their tables are not shown.
func (r Invocation) ClaimsOnly() bool { return r.Command == "claims" }

// AddsCases reports whether the results call for further cases, which the plan does not have.
func (r Invocation) AddsCases() bool { return r.Command == "advise" }

// Diagnoses reports whether the runs examine each service, and measure nothing that is ranked.
func (r Invocation) Diagnoses() bool { return r.Command == "why" }

// Searches reports whether the runs choose their own loads, which then do not count towards the timeout.
func (r Invocation) Searches() bool { return r.AddsCases() || r.Diagnoses() }

// TypedCommands reports whether Args are the user's own command lines, and not names of workloads.
func (r Invocation) TypedCommands() bool { return r.Command == "exec" }

// RunsExperiments reports whether the cases are those of a built-in suite or of an experiment file.
func (r Invocation) RunsExperiments() bool { return r.Command == "run" }

// WholeSuite reports whether the cases are those of every workload of a built-in suite.
func (r Invocation) WholeSuite() bool { return r.RunsExperiments() && r.File == "" && len(r.Args) == 0 }

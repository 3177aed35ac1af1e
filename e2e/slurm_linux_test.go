package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// The experiment has a table for each of two sizes. If `hold` exists, the first third run of a size
// writes the ID of its parent into held-SIZE, and waits for `hold` to go.
const (
	heldExperiment = `runs = 4
[workloads.count]
params = { size = [1, 2] }
agree = true
[contenders."sh/count"]
workload = "count"
build = "echo x >> builds"
command = "./count.sh"
`
	heldContender = `#!/bin/sh
echo x >> starts-$1
if [ -e hold ] && [ "$(wc -l < starts-$1)" = 3 ]; then
  echo $PPID > held-$1
  while [ -e hold ]; do sleep 0.1; done
fi
echo ready; read go; echo done 7; cat
`
)

func clusterWithExperiment(t *testing.T) *cluster {
	t.Parallel()
	c := startCluster(t)
	c.write("x.toml", heldExperiment)
	c.write("count.sh", heldContender)
	c.Cleanup(c.release)
	return c
}

func (c *cluster) release() { _ = os.Remove(filepath.Join(c.dir, "hold")) }

// A submitter is a concbench that is running --slurm.
type submitter struct {
	*exec.Cmd
	printed *bytes.Buffer
}

// submitAndHold returns once as many tasks as there are shards wait in their third run.
func (c *cluster) submitAndHold(shards int, more ...string) submitter {
	c.write("hold", "")
	s := submitter{c.command(append([]string{"run", "x.toml", "--out", "all.jsonl", "--slurm", strconv.Itoa(shards)}, more...)...), &bytes.Buffer{}}
	s.Stdout, s.Stderr = s.printed, s.printed
	if err := s.Start(); err != nil {
		c.Fatal(err)
	}
	c.Cleanup(func() { _ = s.Process.Kill() })
	c.await("the tasks are held", func() bool { return len(c.linesIn("held-size=1"))+len(c.linesIn("held-size=2")) == shards })
	return s
}

func (c *cluster) expectExit(s submitter, code int) string {
	c.Helper()
	if _ = s.Wait(); s.ProcessState.ExitCode() != code {
		c.Fatalf("the submitter exited %d, want %d:\n%s", s.ProcessState.ExitCode(), code, s.printed)
	}
	return oneLine(s.printed.String())
}

// savedRuns returns the metrics of each run in the files that match a pattern, as they are written.
func (u *user) savedRuns(pattern string) (runs []string) {
	paths, _ := filepath.Glob(filepath.Join(u.dir, pattern))
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		for line := range bytes.Lines(text) {
			var record struct {
				Run *struct{ Metrics json.RawMessage }
			}
			if json.Unmarshal(line, &record) == nil && record.Run != nil {
				runs = append(runs, string(record.Run.Metrics))
			}
		}
	}
	return runs
}

// expectWhole checks that all.jsonl is complete, with four runs of each table, and has each of the given runs once.
func (c *cluster) expectWhole(tables int, earlier []string) {
	c.Helper()
	s, runs := c.json(0, "report", "all.jsonl"), c.savedRuns("all.jsonl")
	if !s.Complete || len(s.Rows) != tables || slices.ContainsFunc(s.Rows, func(r row) bool { return r.Runs != 4 || r.Status != "ok" }) {
		c.Errorf("the merged file has %+v", s)
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(runs))); len(distinct) != 4*tables || len(runs) != 4*tables {
		c.Errorf("it has %d runs, of which %d differ", len(runs), len(distinct))
	}
	for _, run := range earlier {
		if !slices.Contains(runs, run) {
			c.Errorf("a finished run is lost: %s", run)
		}
	}
}

func TestAWholeArrayIsMergedAndReported(t *testing.T) {
	c := clusterWithExperiment(t)
	const label = "it's $(touch pwned) `touch pwned` %a\r\n#SBATCH --partition=none"
	out := "100%j 'sure'/all.jsonl"
	got := c.run(0, "run", "x.toml", "--slurm", "3", "--sbatch=--partition=all", "--sbatch", "--time=5", "--label", label, "--out", out)
	contains(t, oneLine(got.stdout), "3 shards on", "shard 1/3", "shard 2/3", "sh/count")
	contains(t, oneLine(got.stderr), "Submitted job", "Every shard has finished", "Saved in")
	if strings.Contains(oneLine(got.stderr), "a node to itself") {
		t.Errorf("exclusive nodes were called shared:\n%s", got.stderr)
	}
	c.write("all.jsonl", c.read(out))
	c.expectWhole(2, nil)
	var named struct{ Label string }
	if _ = json.Unmarshal([]byte(c.run(0, "report", out, "--format", "json").stdout), &named); named.Label != label || c.has("pwned") {
		t.Errorf("the label became %q", named.Label)
	}
	if builds := len(c.linesIn("builds")); builds != 1 {
		t.Errorf("the contender was built %d times", builds)
	}

	// The report keeps unlike nodes apart, and a finished file that is damaged fails it.
	folder := strings.TrimSuffix(out, "jsonl") + "slurm"
	second := folder + "/shard-2-attempt-1.jsonl"
	c.write(second, strings.ReplaceAll(c.read(second), `"kernel":"`, `"kernel":"other `))
	contains(t, oneLine(c.run(0, "run", "--resume", folder).stdout), "count on machine 1", "count on machine 2")
	c.write(second, strings.Replace(c.read(second), `{"run":`, `{"run`, 1))
	contains(t, oneLine(c.run(1, "run", "--resume", folder).stderr), "shard-2-attempt-1.jsonl", "To run shard 2 again")

	refused := c.run(2, "run", "x.toml", "--slurm", "2", "--sbatch=--partition=none", "--out", "refused.jsonl")
	contains(t, oneLine(refused.stderr), "sbatch refused the job", "invalid partition")
	if c.has("refused.slurm") {
		t.Error("a refused job left its folder")
	}
	// A task that fails is reported with its own words.
	failed := c.run(1, "run", "x.toml", "--slurm", "1", "--cores", "4000", "--out", "failed.jsonl")
	contains(t, oneLine(failed.stderr), "1 of 1 shard unfinished", "shard-1.log ends", "--cores", "--resume failed.slurm")
}

func TestCtrlCCancelsTheArrayAndResumingSubmitsTheRest(t *testing.T) {
	c := clusterWithExperiment(t)
	s := c.submitAndHold(2)
	if nodes := c.jobs(); !strings.Contains(nodes, "RUNNING n1") || !strings.Contains(nodes, "RUNNING n2") {
		t.Errorf("the tasks do not have a node each: %s", nodes)
	}
	saved := c.savedRuns("all.slurm/*.jsonl")
	_ = s.Process.Signal(syscall.SIGINT)
	contains(t, c.expectExit(s, 130), "Cancelled job", "concbench run --resume all.slurm")
	if jobs := c.jobs(); jobs != "" || len(saved) != 4 || c.json(0, "report", "all.jsonl").Complete {
		t.Errorf("after the cancel there are %d runs, and the queue holds %q", len(saved), jobs)
	}
	c.release()
	c.run(0, "run", "--resume", "all.slurm")
	c.expectWhole(2, saved)
}

func TestTheJobOutlivesItsSubmitter(t *testing.T) {
	c := clusterWithExperiment(t)
	s := c.submitAndHold(2)
	saved := c.savedRuns("all.slurm/*.jsonl")
	_ = s.Process.Kill()
	c.expectExit(s, -1)

	// A lost connection leaves it running too.
	again := submitter{c.command("run", "--resume", "all.slurm"), nil}
	notes, _ := os.Create(filepath.Join(c.dir, "notes"))
	again.Stderr = notes
	if err := again.Start(); err != nil {
		t.Fatal(err)
	}
	c.await("it is watching", func() bool { return strings.Contains(c.read("notes"), "2 running") })
	_ = again.Process.Signal(syscall.SIGTERM)
	c.expectExit(again, 130)
	_ = notes.Close()
	contains(t, c.read("notes"), "goes on")

	c.release()
	contains(t, c.run(0, "run", "--resume", "all.slurm").stdout, "sh/count")
	c.expectWhole(2, saved)
	if starts := len(c.linesIn("starts-size=1")) + len(c.linesIn("starts-size=2")); starts != 8 {
		t.Errorf("the contender was started %d times", starts)
	}
}

func parentOf(t *testing.T, pid int) int {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		t.Fatal(err)
	}
	parent, _ := strconv.Atoi(strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))[1])
	return parent
}

func TestATaskWhoseNodeDiesGoesOnFromItsSavedRuns(t *testing.T) {
	for name, outlives := range map[string]bool{"with the task": false, "and its first copy goes on": true} {
		t.Run(name, func(t *testing.T) {
			c := clusterWithExperiment(t)
			s := c.submitAndHold(1, "--set", "size=1")
			saved, queued := c.savedRuns("all.slurm/*.jsonl"), strings.Fields(c.jobs())
			launcher, _ := strconv.Atoi(c.linesIn("held-size=1")[0])
			task := parentOf(t, launcher)
			_ = c.nodes[queued[len(queued)-1]].Process.Kill()
			// The step daemon goes first, or it would report the task as ended.
			stepDaemon := parentOf(t, task)
			if name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", stepDaemon)); !bytes.HasPrefix(name, []byte("slurmstepd")) {
				t.Fatalf("the task's parent is %s", name)
			}
			_ = syscall.Kill(stepDaemon, syscall.SIGKILL)
			if !outlives {
				_ = syscall.Kill(task, syscall.SIGKILL)
			}
			c.await("the task starts again", func() bool { return c.has("all.slurm/shard-1-attempt-2.jsonl") })
			c.release()
			c.expectExit(s, 0)
			c.expectWhole(1, saved)
			contains(t, c.read("all.slurm/shard-1.log"), "Resuming from the runs of an earlier start")
			if outlives {
				c.await("the first copy stops", func() bool { return strings.Contains(c.read("all.slurm/shard-1.log"), "this copy of the task stops") })
			}
		})
	}
}

func TestATaskKeepsTheCoresOfItsFileWhateverTheFirstNodeHas(t *testing.T) {
	u := newUser(t)
	u.write("x.toml", heldExperiment)
	u.write("count.sh", heldContender)
	u.write("job.sh", u.run(0, "run", "x.toml", "--slurm", "2", "--out", "all.jsonl", "--dry-run").stdout)
	u.write("all.slurm/cores", "4096")
	contains(t, oneLine(u.bash("SLURM_ARRAY_TASK_ID=1 ./job.sh 2>&1 || true")), "plans for the 4096 cores of its first node")
	u.write("x.toml", heldExperiment+"[[experiments]]\nworkload = 'count'\ncores = [1]\n")
	u.bash("SLURM_ARRAY_TASK_ID=1 ./job.sh")
	if r := u.json(0, "report", "all.slurm/shard-1-attempt-2.jsonl").Rows[0]; r.Cores != 1 || r.Status != "ok" {
		t.Errorf("got %+v", r)
	}
}

func TestATaskStartsItsTablesAgainOnAnUnlikeMachine(t *testing.T) {
	u := newUser(t)
	u.write("x.toml", heldExperiment)
	u.write("count.sh", heldContender)
	u.write("job.sh", u.run(0, "run", "x.toml", "--slurm", "2", "--out", "all.jsonl", "--dry-run").stdout)
	contains(t, u.read("job.sh"), "#SBATCH --array=1-2\n", "#SBATCH --exclusive\n")
	if u.has("all.slurm") || u.has("builds") {
		t.Fatal("the dry run did something")
	}
	const first, second = "all.slurm/shard-1-attempt-1.jsonl", "all.slurm/shard-1-attempt-2.jsonl"
	u.bash("SLURM_ARRAY_TASK_ID=1 ./job.sh")
	u.write(first, strings.ReplaceAll(unfinished(u.read(first)), `"cpu":"`, `"cpu":"Other `))
	contains(t, oneLine(u.bash("SLURM_ARRAY_TASK_ID=1 ./job.sh 2>&1")), "not taken over, since the machine differs: its processor")
	if runs := u.savedRuns(second); len(runs) != 4 || slices.Contains(runs, u.savedRuns(first)[0]) {
		t.Errorf("the second start has the runs %q", runs)
	}
	contains(t, u.bash("SLURM_ARRAY_TASK_ID=1 ./job.sh 2>&1"), "has finished already")
}

func TestATaskDoesNotGoOnWithAChangedExperimentFile(t *testing.T) {
	u := newUser(t)
	u.write("x.toml", heldExperiment)
	u.write("count.sh", heldContender)
	u.write("job.sh", u.run(0, "run", "x.toml", "--slurm", "2", "--out", "all.jsonl", "--dry-run").stdout)
	const first, task = "all.slurm/shard-1-attempt-1.jsonl", "SLURM_ARRAY_TASK_ID=1 ./job.sh 2>&1"
	u.bash(task)
	u.write(first, unfinished(u.read(first)))
	u.write("x.toml", heldExperiment+"env = { MODE = 'other' }\n")
	contains(t, oneLine(u.bash(task+" || echo code $?")), "x.toml has changed since the job began", "code 1")
	u.write("x.toml", heldExperiment)
	contains(t, oneLine(u.bash(task)), "Resuming from the runs of an earlier start")
}

func TestBadUseOfSlurmIsRefusedAtOnce(t *testing.T) {
	u := newUser(t)
	u.env = append(u.env, "PATH="+t.TempDir())
	for args, want := range map[string]string{
		"--slurm 2": "there is no sbatch on PATH", "--slurm 0": "not a number of shards", "--slurm 1/2": "not a number of shards",
		"--slurm 2 --shard 1/2": "Leave out --shard", "--sbatch=--time=5": "--sbatch is for a job of --slurm", "--slurm 2 --out -": "needs a file",
		"--slurm 2 --dry-run --only cobol": "cobol", "--resume .": "is not the folder of a job",
	} {
		contains(t, oneLine(u.run(2, append([]string{"run", "sleep"}, strings.Fields(args)...)...).stderr), want)
	}
	if left, _ := os.ReadDir(u.dir); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
	u.write("my.toml", "[services.'mine/api']\ncommand = './server'\nbuild = 'cc -O{level} -o server server.c'\nvary = { level = [0, 3] }\n")
	contains(t, oneLine(u.run(2, "run", "my.toml", "--slurm", "2", "--dry-run").stderr), "overwrite each other's programs")
}

func TestAHeldJobGivesItsReasonAndASharedNodeAWarning(t *testing.T) {
	c := clusterWithExperiment(t)
	c.write("hold", "")
	said, err := os.Create(filepath.Join(c.dir, "said"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = said.Close() }()
	command := c.command("run", "x.toml", "--out", "all.jsonl", "--slurm", "1", "--sbatch=--hold", "--sbatch=--partition=shared")
	command.Stderr = said
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	c.Cleanup(func() { _ = command.Process.Kill() })
	says := func(text string) func() bool {
		return func() bool { return strings.Contains(oneLine(c.read("said")), text) }
	}
	c.await("it gives the reason", says("1 waiting (JobHeldUser)"))
	job := c.linesIn("all.slurm/job.id")[0]
	contains(t, oneLine(c.read("said")), "scontrol release "+job)
	c.ask("scontrol", "release", job)
	c.await("it warns of the shared node", says("did not give each task a node to itself"))
	c.release()
	if err := command.Wait(); err != nil {
		t.Errorf("%v after:\n%s", err, c.read("said"))
	}
}

package e2e

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"concbench/internal/service/helper"
)

// ownHelper logs its life, and acts by its name. The churner's children each compute briefly, and every other one is an orphan.
const ownHelper = `import os, signal, socket, sys, time
name = sys.argv[1]
def log(*words):
    with open("log", "a") as file:
        print(name, *words, file=file)
def stop(*_):
    log("stops")
    os._exit(0)
signal.signal(signal.SIGTERM, stop)
log("starts", *sys.argv[2:])
held = b"x" * (100 << 20) if name in ("churner", "hog") else b""
server = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
while name == "dying":
    if server.accept()[0].recv(1):
        sys.exit("out of disk")
while name == "churner":
    for line in "%s; true", "(%s &) | cat":
        os.system(line % "sh -c 'i=0; while [ $i -lt 30000 ]; do i=$((i+1)); done'")
while name == "spinner":
    pass
signal.pause()
`

// callingService calls the URL in CALL as often as its argument says, for each request.
const callingService = `import http.server, os, sys, urllib.request
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        for _ in range(int(sys.argv[1])):
            assert urllib.request.urlopen(os.environ["CALL"], b"ask").read() == b"three"
        self.send_response(200)
        self.end_headers()
http.server.ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
`

func userWithHelpers(t *testing.T) (u *user, helper func(name, more string) string) {
	u = newUser(t)
	u.write("helper.py", ownHelper)
	u.write("api.py", callingService)
	python := u.executableOf("python/asyncio")
	return u, func(name, more string) string {
		return "[helpers." + strings.Fields(name)[0] + "]\ncommand = \"'" + python + "' helper.py " + name + "\"\n" + more + "\n"
	}
}

func serviceNeeding(name string, calls int, needs string) string {
	called, _, _ := strings.Cut(needs, " ")
	return "[services.'python/" + name + "']\ncommand = '{runtime} api.py " + strconv.Itoa(calls) + "'\nneeds = ['" + strings.ReplaceAll(needs, " ", "', '") +
		"']\nenv = { CALL = 'http://127.0.0.1:{" + called + ".port}/' }\n"
}

func lightLoad(duration string, args ...string) []string {
	return append(args, "--set", "rate=20", "--set", "duration="+duration, "--set", "warmup=100ms")
}

func TestHelpersStartInOrderForEachRunAndTheMockCountsCalls(t *testing.T) {
	t.Parallel()
	u, helper := userWithHelpers(t)
	u.write("my.toml", serviceNeeding("one", 1, "prices proxy")+serviceNeeding("two", 2, "prices proxy")+
		helper("proxy {db.port}", "needs = 'db'")+helper("unused", "")+"[helpers.prices]\nmock = { wait = '5ms', body = 'three' }\n"+
		helper("db", "ready = 'tail -1 log | grep -q starts'\nsetup = 'echo setup {port} $TMPDIR >> log'"))
	contains(t, u.run(0, "run", "my.toml", "--dry-run").stdout, "helper db: ", "setup db: echo setup {port}", "helper prices: concbench's HTTP mock, which replies after 5ms")
	if u.has("log") {
		t.Error("the dry run started a helper")
	}
	for _, r := range u.json(0, lightLoad("400ms", "run", "my.toml", "--runs", "1", "--out", "r.jsonl")...).Rows {
		if want := map[string]float64{"python/one": 1, "python/two": 2}[r.Contender]; r.Calls["prices"] != want || len(r.Helpers) != 2 {
			t.Errorf("got %+v", r)
		}
		contains(t, strings.Join(r.Warnings, " "), "different numbers of calls to prices, from 1 to 2 a request")
	}
	runs := strings.SplitAfter(u.read("log"), "db stops\n")
	if len(runs) != 3 {
		t.Fatalf("the log is %q", runs)
	}
	for _, log := range runs[:2] {
		setup := strings.Fields(log)[3:5]
		want := "db starts\nsetup " + setup[0] + " " + setup[1] + "\nproxy starts " + setup[0] + "\nproxy stops\ndb stops\n"
		if _, err := os.Stat(setup[1]); err == nil || log != want {
			t.Errorf("the log is %q, and its TMPDIR gave %v", log, err)
		}
	}
	contains(t, oneLine(u.run(0, "report", "r.jsonl").stdout), "db busy", "proxy memory", "prices calls", "different numbers of calls")

	saved := u.read("r.jsonl")
	unfinished := saved[:strings.Index(saved, `{"run":`)]
	u.write("r.jsonl", strings.ReplaceAll(unfinished, "echo setup", "touch forged; echo setup"))
	if rows := u.json(0, "run", "--resume", "r.jsonl").Rows; len(rows) != 2 || strings.Count(u.read("log"), "db stops") != 4 || u.has("forged") {
		t.Errorf("resuming gave %+v, and the log %q", rows, u.read("log"))
	}
	u.write("r.jsonl", unfinished)
	u.write("helper.py", ownHelper+"\n")
	contains(t, oneLine(u.run(2, "run", "--resume", "r.jsonl").stderr), "the program of a helper of python/one has changed")
}

func TestABusyHelperIsShownApartAndIsNoOtherLoad(t *testing.T) {
	for name, bottleneck := range map[string]bool{"churner": false, "spinner": true} {
		u, helper := userWithHelpers(t)
		u.write("my.toml", serviceNeeding("api", 0, name)+helper(name, ""))
		before := machineBusy(t)
		r := u.json(0, lightLoad("1s", "run", "my.toml", "--runs", "1")...).Rows[0]
		use, warned := r.Helpers[name], strings.Contains(strings.Join(r.Warnings, " "), "The helper "+name+" was the bottleneck")
		// However busy the machine was, other load can be no more than what the helper left of that.
		mostOther := machineBusy(t) - before - 0.8*use.CPU
		if use.Busy < 0.15 || r.Metrics["busy"].Median > 0.3 || r.Metrics["other_cpu"].Median > mostOther ||
			(use.Memory > 100<<20) != (name == "churner") || r.Metrics["memory"].Median > 80<<20 || warned != bottleneck || use.Bottleneck != bottleneck {
			t.Errorf("got %+v", r)
		}
	}
}

// machineBusy returns the seconds that all the cores have spent in processes and interrupts.
func machineBusy(t *testing.T) float64 {
	stat, err := os.ReadFile("/proc/stat")
	var user, nice, system, unused, hard, soft float64
	if err == nil {
		_, err = fmt.Sscanf(string(stat), "cpu %f %f %f %f %f %f %f", &user, &nice, &system, &unused, &unused, &hard, &soft)
	}
	if err != nil {
		t.Fatal(err)
	}
	return (user + nice + system + hard + soft) / 100
}

// keyStore gives 200 for a path that is new to it and 409 for any other, until /reset.
const keyStore = `import http.server, os
print("starts", file=open("log", "a"))
seen = set()
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(409 if self.path in seen else 200)
        seen.clear() if self.path == "/reset" else seen.add(self.path)
        self.end_headers()
http.server.HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
`

func TestEveryRunStartsFromTheSameData(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		reset  bool
		starts int
	}{{false, 2}, {true, 1}} {
		u, _ := userWithHelpers(t)
		python := u.executableOf("python/asyncio")
		u.write("store.py", keyStore)
		// The service inserts one key as it starts, and crashes if that is there already.
		u.write("get.py", "import sys, urllib.request\nurllib.request.urlopen('http://127.0.0.1:' + sys.argv[1])\n")
		u.write("app/start", "#!/bin/sh\n'"+python+"' ../get.py $1/key && exec '"+python+"' ../api.py 0\n")
		file := "[services.'my/api']\ndir = 'app'\ncommand = './start {store.port}'\nneeds = 'store'\n[helpers.store]\ncommand = \"'" + python + "' store.py\"\n"
		if c.reset {
			file += "reset = \"'" + python + "' get.py {port}/reset\"\n"
		}
		u.write("my.toml", file)
		r := u.json(0, lightLoad("200ms", "run", "my.toml", "--runs", "2")...).Rows[0]
		if r.Status != "ok" || r.Runs != 2 || len(u.linesIn("log")) != c.starts {
			t.Errorf("%+v gave %+v after %d starts", c, r, len(u.linesIn("log")))
		}
	}
}

func TestAHelperIsHeldToTheMemoryLimit(t *testing.T) {
	t.Parallel()
	u, helper := userWithHelpers(t)
	u.write("my.toml", serviceNeeding("api", 0, "hog")+helper("hog", ""))
	printed := u.run(1, lightLoad("30s", "run", "my.toml", "--runs", "1", "--max-memory", "70MiB", "--format", "json")...).stdout
	contains(t, printed, `"limit"`, "its helper hog passed the memory limit of 70")
}

func TestAHelpersFixedPortMustBeItsOwn(t *testing.T) {
	t.Parallel()
	for container, want := range map[bool]string{false: "failed its helper db does not hold its port", true: "ok"} {
		u, _ := userWithHelpers(t)
		port, release, err := helper.TakePort(0)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(release)
		u.write("my.toml", serviceNeeding("api", 0, "db")+
			fmt.Sprintf("[helpers.db]\ncommand = \"sh -c 'echo x > started; sleep 60'\"\nsetup = 'touch set-up'\nport = %d\ncontainer = %t\n", port, container))
		var printed strings.Builder
		command := u.command(lightLoad("200ms", "run", "my.toml", "--runs", "1", "--out", "r.jsonl")...)
		command.Stdout, command.Stderr = &printed, &printed
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		eventually(t, "the helper starts", func() bool { return u.has("started") })
		other, err := net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(port))
		if err != nil {
			t.Fatal(err)
		}
		_, _ = command.Wait(), other.Close()
		r := u.json(0, "report", "r.jsonl").Rows[0]
		if !strings.HasPrefix(r.Status+" "+r.Reason, want) || u.has("set-up") != container || len(r.Helpers) > 0 {
			t.Errorf("with container = %t, got %+v and:\n%s", container, r, &printed)
		}
	}
}

func TestAHelperThatFailsCostsOnlyTheRowsThatNeedIt(t *testing.T) {
	t.Parallel()
	u, helper := userWithHelpers(t)
	want := map[string]string{
		"fine":     "ok",
		"dying":    "failed its helper dying exited with code 1 out of disk",
		"early":    "failed its helper early exited with code 3 before it was ready no config",
		"absent":   `failed its helper absent did not start: found no program "no-such-program"`,
		"daemon":   "failed its helper daemon exited with code 0 before it was ready. It must stay in the foreground",
		"badsql":   "failed its helper badsql failed, because its `setup` exited with code 1. It ran as soon as the port was open: if the helper was still starting, give it a `ready` line syntax error",
		"badreset": "failed its helper badreset failed, because its `reset` exited with code 4 read only",
		"unready":  "failed its helper unready was not ready after 3s: its `ready` exited with code 2. If it needs longer, raise --timeout no answer",
	}
	file := helper("fine", "") + helper("badreset", "reset = 'echo read only; exit 4'") +
		helper("dying", "") + helper("badsql", "setup = 'echo syntax error; false'") + helper("unready", "ready = 'echo no answer; exit 2'") +
		"[helpers.early]\ncommand = \"sh -c 'echo no config; exit 3'\"\n[helpers.absent]\ncommand = 'no-such-program'\n" +
		"[helpers.daemon]\ncommand = \"sh -c 'sleep 60 &'\"\n"
	for name := range want {
		file += serviceNeeding(name, strings.Count(name, "dying"), name)
	}
	u.write("my.toml", file)
	// The short timeout is only for the helper that waits it out, since the others would have to start within it.
	most := u.json(1, lightLoad("200ms", "run", "my.toml", "--runs", "1", "--skip", "python/unready")...)
	last := u.json(1, lightLoad("200ms", "run", "my.toml", "--runs", "1", "--only", "python/unready", "--timeout", "3s")...)
	rows := append(most.Rows, last.Rows...)
	for _, r := range rows {
		// Standard error has the whole cause, if the results leave some of it out.
		_, cause, _ := strings.Cut(most.stderr+last.stderr, r.Contender+" on serve: ")
		if got := oneLine(r.Status + " " + cmp.Or(cause, r.Reason)); !strings.HasPrefix(got, want[filepath.Base(r.Contender)]) || len(rows) != len(want) {
			t.Errorf("%s: got %q", r.Contender, got)
		}
	}
}

func TestAHelpersWholeTreeEndsWithConcbench(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		u := newUser(t)
		u.write("db.sh", "#!/bin/sh\nsetsid sleep 60 &\necho $$ $! $TMPDIR > started\nmv started pids\nexec sleep 60\n")
		u.write("my.toml", "[helpers.db]\ncommand = './db.sh'\nready = 'test -f pids'\n[services.'my/api']\ncommand = \"sh -c 'touch up; sleep 60'\"\nneeds = 'db'\n")
		command := u.command("run", "my.toml")
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		eventually(t, "the service's start", func() bool { return u.has("up") })
		_ = command.Process.Signal(signal)
		_ = command.Wait()
		left := strings.Fields(u.read("pids"))
		for _, path := range []string{"/proc/" + left[0], "/proc/" + left[1], left[2]} {
			eventually(t, "the end of "+path+" after "+signal.String(), func() bool {
				_, err := os.Stat(path)
				return err != nil
			})
		}
	}
}

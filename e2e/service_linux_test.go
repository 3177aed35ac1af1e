package e2e

import (
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"concbench/internal/service/helper"
)

func TestAServicesFixedPortMustBeItsOwn(t *testing.T) {
	t.Parallel()
	for container, want := range map[bool]string{false: "failed another process took its port", true: "ok"} {
		u := newUser(t)
		port, release, err := helper.TakePort(0)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(release)
		u.write("my.toml", fmt.Sprintf("[services.'mine/api']\ncommand = \"sh -c 'echo x > started; sleep 60'\"\nport = %d\ncontainer = %t\n", port, container))
		command := u.command(lightLoad("200ms", "run", "my.toml", "--runs", "1", "--out", "r.jsonl")...)
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		eventually(t, "the service starts", func() bool { return u.has("started") })
		other, err := net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(port))
		if err != nil {
			t.Fatal(err)
		}
		go func() { _ = http.Serve(other, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})) }()
		_, _ = command.Wait(), other.Close()
		r := u.json(0, "report", "r.jsonl").Rows[0]
		if _, hasMemory := r.Metrics["memory"]; !strings.HasPrefix(r.Status+" "+r.Reason, want) || hasMemory {
			t.Errorf("with container = %t, got %+v", container, r)
		}
	}
}

func TestAHelperThatDiesInAnOverloadEndsOnlyThatStep(t *testing.T) {
	t.Parallel()
	u := userWithService(t, strings.Replace(countingService, `if (way === "exit")`, `(await import("node:fs")).writeFileSync("overloaded", "");
    if (way === "exit")`, 1), "503")
	u.write("api.mjs", strings.Replace(u.read("api.mjs"), "createServer((request", "createServer(async (request", 1))
	u.write("db.mjs", `import fs from "node:fs";
import net from "node:net";
net.createServer().listen(process.argv[2], "127.0.0.1");
setInterval(() => fs.existsSync("overloaded") && process.exit(1), 20);
`)
	u.write("my.toml", fmt.Sprintf("[helpers.db]\ncommand = '%s db.mjs {port}'\n", u.executableOf("node/promises"))+
		strings.Replace(u.read("my.toml"), "[[requests]]", "needs = ['db']\n[[requests]]", 1))
	got := u.advised("advise my.toml --p99 1s --rate 500 --duration 2100ms --warmup 0 --runs 1")
	if c := got.Capacity[0]; !c.Meets || c.MissedRate <= 500 {
		t.Errorf("got %+v and %q", c, got.Advice)
	}
}

func TestAClaimAboutAServiceRestsOnRunsOfAMinute(t *testing.T) {
	t.Parallel()
	const service, claim = "[services.'mine/api']\ncommand = 'sleep 60'\n", "[[claims]]\nid = 'quick'\nmetric = 'p99'\nmax = '100ms'\nof = { workload = 'serve', contender = 'mine/api' }\n"
	for file, want := range map[string]string{service: "duration=10s", service + claim: "duration=60s"} {
		u := newUser(t)
		u.write("my.toml", file)
		contains(t, u.run(0, "run", "my.toml", "serve", "--only", "mine", "--dry-run").stdout, want)
	}
}

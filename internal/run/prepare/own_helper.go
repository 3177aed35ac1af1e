package prepare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"concbench/internal/lists"
	"concbench/internal/load"
	"concbench/internal/plan/expfile"
	"concbench/internal/run/measure"
	"concbench/internal/run/trial"
	"concbench/internal/service/helper"
	"concbench/internal/service/postgres"
)

// An ownHelper is a helper of an experiment file, with the limits of a run. The timeout bounds its wait
// to be ready and each of its lines, and maxMemory each of its process trees.
type ownHelper struct {
	*expfile.Helper
	timeout   time.Duration
	maxMemory int64
}

func (h ownHelper) helper() helper.Helper {
	if h.Mock != nil {
		return helper.Mock(h.Name, "", *h.Mock)
	}
	own := helper.Helper{Name: h.Name, Needs: lists.Map(h.Needs, func(needed *expfile.Helper) string { return needed.Name }), Start: h.startProgram}
	switch {
	case h.Postgres != nil:
		own.Start, own.Reset = h.startDatabase, func(ctx context.Context, running helper.Running, _ helper.Group) error {
			return running.(*postgres.Database).Reset(ctx)
		}
	case h.Reset != "":
		own.Reset = func(ctx context.Context, running helper.Running, earlier helper.Group) error {
			return h.contextOf(running.(*helper.Process), earlier).runLine(ctx, "reset", h.Reset)
		}
	}
	return own
}

// A helperContext is what the command and the lines of one started helper share.
type helperContext struct {
	ownHelper
	// known holds the helper itself, after those that were started before it.
	known helper.Group
	port  string
	env   []string
}

// contextOf gives the file's own `env` the last word over the defaults.
func (h ownHelper) contextOf(p *helper.Process, earlier helper.Group, defaults ...string) helperContext {
	c := helperContext{ownHelper: h, known: append(slices.Clip(earlier), helper.Member{Name: h.Name, Running: p}), port: p.Known[helper.Port]}
	c.env = trial.CleanEnvironment(p.Dir(), slices.Concat(usersEnvironment(), []string{"PORT=" + c.port}, h.Secrets.Env(), defaults, lists.Map(c.fill(h.Env...), h.Secrets.Expand)))
	return c
}

func (c helperContext) fill(texts ...string) []string {
	return lists.Map(c.known.Fill(texts), func(text string) string { return strings.ReplaceAll(text, "{"+helper.Port+"}", c.port) })
}

// runLine runs the line for the shell that the file gives under a key. An empty one does nothing.
func (c helperContext) runLine(ctx context.Context, key, line string) error {
	if line == "" {
		return nil
	}
	return c.run(ctx, key, measure.Spec{Path: shell, Args: c.fill(shell, "-c", line), Env: c.env})
}

func (h ownHelper) run(ctx context.Context, key string, spec measure.Spec) error {
	spec.Dir, spec.Timeout, spec.MaxMemory = cmp.Or(spec.Dir, h.Dir), h.timeout, h.maxMemory
	return helper.Run(ctx, "its `"+key+"`", spec)
}

func (h ownHelper) startProgram(ctx context.Context, earlier helper.Group) (helper.Running, error) {
	port, release, err := helper.TakePort(h.Port)
	if err != nil && h.Port != 0 {
		return nil, helper.Failure{Reason: fmt.Sprintf("did not start, because %v. End that one, or let the helper take {port}", err)}
	} else if err != nil {
		return nil, err
	}
	defer release()
	p, err := helper.NewProcess()
	if err != nil {
		return nil, err
	}
	p.Known[helper.Port], p.Container = strconv.Itoa(port), h.Container
	if err := h.contextOf(p, earlier).startAndSetUp(ctx, p, port); err != nil {
		p.Stop()
		return nil, err
	}
	return p, nil
}

func (c helperContext) startAndSetUp(ctx context.Context, p *helper.Process, port int) (err error) {
	words := lists.Map(c.fill(c.Words...), c.Secrets.Expand)
	if words[0], err = findExecutable(words[0], c.Dir); err != nil {
		return helper.Failure{Reason: "did not start: " + err.Error()}
	}
	if err := p.Start(measure.Spec{Path: words[0], Args: words, Env: c.env, Dir: c.Dir, MaxMemory: c.maxMemory}); err != nil {
		return err
	}
	err = p.Await(ctx, c.timeout, func(ctx context.Context) error {
		if c.Ready == "" && !(load.Target{Port: port}).Listening() {
			return errors.New("it did not listen on 127.0.0.1 at $PORT or {port}, and it has no `ready` command")
		}
		return c.runLine(ctx, "ready", c.Ready)
	})
	if err != nil {
		return err
	}
	// This comes before the setup, which must not write into another server.
	if c.Port != 0 && !c.Container && p.AnotherProcessListens(port) {
		return helper.Failure{Reason: fmt.Sprintf("does not hold its port %d: another process listens there. End that one. If it is the helper's container, add container = true", port)}
	}
	err = c.runLine(ctx, "setup", c.Setup)
	if failure, described := errors.AsType[helper.Failure](err); described && c.Ready == "" && !failure.Limit {
		failure.Reason += ". It ran as soon as the port was open: if the helper was still starting, give it a `ready` line"
		return failure
	}
	return err
}

func (h ownHelper) startDatabase(ctx context.Context, earlier helper.Group) (helper.Running, error) {
	db, err := postgres.StartDatabase(ctx, h.maxMemory)
	if err != nil {
		return nil, err
	}
	if h.Postgres.Schema != "" {
		err = h.run(ctx, "schema", db.ScriptSpec(h.Postgres.Schema))
	}
	if err == nil {
		path := "PATH=" + os.Getenv("PATH") + string(os.PathListSeparator) + db.ToolsDir()
		err = h.contextOf(db.Process, earlier, append(db.Environment(), path)...).runLine(ctx, "setup", h.Setup)
	}
	if err == nil {
		err = db.Freeze(ctx)
	}
	if err != nil {
		db.Stop()
		return nil, err
	}
	return db, nil
}

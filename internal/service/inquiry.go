package service

import (
	"cmp"
	"context"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"concbench/internal/judge/cause"
	"concbench/internal/result"
	"concbench/internal/result/served"
	"concbench/internal/run/measure"
	"concbench/internal/run/trial"
	"concbench/internal/runtimes/profile"
)

const (
	// overloadWatch is how long a server that falls behind is watched, and steadyWatch one that does not, whose stalls may be rare.
	overloadWatch, steadyWatch = 4 * time.Second, 10 * time.Second
	// rampFactor is the step from one rate to the next, so that no load is far more than the server can carry.
	rampFactor = 2
	// longestRamp bounds the search for a rate that hurts, and the wait for a JIT that makes one hurt.
	longestRamp = 40 * time.Second
)

// An inquiry is one run of a server under `why`.
type inquiry struct {
	life
	result.Inquiry
	profiler profile.Profiler
	found    *result.Examination
}

// adjust is the run's Launch.Adjust.
func (q *inquiry) adjust(spec *measure.Spec, home string) (err error) {
	// A command such as `cargo run` is a build too.
	added := profile.BuildEnv()
	switch setting := q.Setting; q.Purpose {
	case result.FromOutside, result.Untried:
	case result.FromInside:
		service := profile.Service{Dir: spec.Dir, Env: spec.Env}
		if service.Scratch, err = os.MkdirTemp(home, ""); err == nil {
			q.profiler, err = profile.Prepare(q.First.Runtime, service)
		}
		if q.profiler != nil && err == nil {
			added = append(added, q.profiler.Env()...)
		}
	case result.Tried:
		if setting.Executable != "" {
			spec.Path, spec.Args[0] = setting.Executable, setting.Executable
		}
		variable := setting.Variable + "="
		if i := slices.IndexFunc(spec.Env, func(own string) bool { return strings.HasPrefix(own, variable) }); i >= 0 && setting.Append {
			variable = spec.Env[i] + " "
		}
		added = append(added, variable+setting.Value)
	}
	spec.Env = trial.CleanEnvironment(home, append(spec.Env, added...))
	return err
}

// Drive implements trial.Session.
func (q *inquiry) Drive(ctx context.Context) (err error) {
	if q.start.await(ctx, q.prober) {
		err = q.examine(ctx)
	}
	q.exitedEarly = awaitExit(ctx)
	q.start.stop(q.trial, true)
	return err
}

func (q *inquiry) examine(ctx context.Context) (err error) {
	q.sender = newSender(q.trial, q.Server)
	defer q.sender.close()
	ranBefore := q.trial.Process.Runnable()
	if !q.prepare(ctx) {
		return nil
	}
	x := newExaminer(q.sender, q.Demand, ranBefore)
	defer x.close()
	if q.Purpose == result.FromOutside {
		q.found, err = q.fromOutside(ctx, x)
	} else {
		q.found, err = q.again(ctx, x)
	}
	q.measured = x.last
	return err
}

// fromOutside raises the rate in short trials, which also warm the server up, until one hurts or the rate that was
// asked about has come. It then watches that rate. A server that was only cold does better there, and the rate goes on rising.
func (q *inquiry) fromOutside(ctx context.Context, x *examiner) (e *result.Examination, err error) {
	const justOver = 1.25
	highest, until := cmp.Or(q.Rate, served.MaxRate), time.Now().Add(longestRamp)
	for rate := min(highest, firstRate(x.demand)); ; rate = min(highest, rate*rampFactor) {
		if e, err = x.load(ctx, rate, trialLength(rate), nil); err != nil || cannotGoOn(ctx, x.last) {
			return e, err
		}
		last := rate == highest || time.Now().After(until) || !x.allows(x.demand.at(rate*rampFactor))
		if !last && !cause.Overloaded(*e) && x.last.Failed == 0 && (q.Rate > 0 || !cause.Hurts(*e)) {
			continue
		}
		if hung, err := x.checkHang(ctx, e); hung || err != nil || ctx.Err() != nil {
			return e, err
		}
		// A far higher rate than the server carries would hide which requests queue, so a lower one comes first.
		rates := []float64{rate}
		if carried := cause.Carried(*e); carried > 0 {
			rates = slices.Compact([]float64{min(rate, math.Ceil(justOver*max(carried, rate/rampFactor))), rate})
		}
		for _, watched := range rates {
			if e, err = x.examine(ctx, watched, overloadWatch, until); err != nil || cannotGoOn(ctx, x.last) || cause.Hurts(*e) {
				return e, err
			}
		}
		if last {
			return x.examine(ctx, rate, steadyWatch, until)
		}
	}
}

// firstRate keeps half a request in progress, which any server carries.
func firstRate(d Demand) float64 {
	const highest = 200
	return math.Ceil(min(highest, 0.5/d.meanTakes()))
}

func trialLength(rate float64) time.Duration {
	const requests, shortest, longest = 25, 700 * time.Millisecond, 2 * time.Second
	return min(max(lasting(requests/rate), shortest), longest)
}

// again repeats the load of the first run, with a profiler or as one half of a pair.
func (q *inquiry) again(ctx context.Context, x *examiner) (e *result.Examination, err error) {
	// A JVM starts far slower than it was when it was first examined.
	const warmFor, warmCompilerFor = 700 * time.Millisecond, 4 * time.Second
	step, length := warmFor, overloadWatch
	if x.read().compiler > 0 {
		step = warmCompilerFor
	}
	if !cause.Overloaded(cause.Examined(*q.First)) {
		length = steadyWatch / 2
	}
	if q.profiler != nil {
		profile.Warm(ctx, q.profiler, x.Process.Members())
	}
	if slices.ContainsFunc(q.First.Requests, func(r result.ExaminedRequest) bool { return r.Hung }) {
		return q.profileHang(ctx, x)
	}
	for _, share := range []float64{0.3, 0.6} {
		if e, err = x.load(ctx, math.Ceil(share*q.Rate), step, nil); err != nil || cannotGoOn(ctx, x.last) {
			return nil, err
		}
	}
	if x.last.troubled() || cause.Overloaded(*e) {
		x.recover(ctx, x.demand)
	}
	if q.profiler == nil {
		return x.load(ctx, q.Rate, length, func(_, _ context.Context) {})
	} else if length > overloadWatch {
		length = steadyWatch
	}
	var taken result.Profile
	if e, err = x.load(ctx, q.Rate, length, func(measuring, _ context.Context) { taken = q.profiler.Record(measuring, x.Process.Members()) }); err == nil {
		e.Profile = &taken
	}
	return e, err
}

// profileHang takes the profile once the server has hung again. That may take chance or a number of requests, so
// it gets a rising rate, and at least twice the requests that it first took.
func (q *inquiry) profileHang(ctx context.Context, x *examiner) (e *result.Examination, err error) {
	const fewestLoads = 4
	for loads, hung := 0, false; !hung; loads, hung = loads+1, x.last.TimedOut > 0 && x.findHung(ctx, e.Requests) {
		if loads >= fewestLoads && x.sent > 2*q.First.Sent {
			return e, nil
		} else if e, err = x.load(ctx, q.Rate*float64(min(1+loads, fewestLoads)), overloadWatch/2, nil); err != nil || cannotGoOn(ctx, x.last) {
			return nil, err
		}
	}
	// Requests that come now show where they stop, if the earlier ones were dropped when their connections closed.
	var taken result.Profile
	_, err = x.load(ctx, min(q.Rate, 10), time.Second, func(measuring, _ context.Context) { taken = q.profiler.Record(measuring, x.Process.Members()) })
	e.Profile = &taken
	return e, err
}

// Record implements trial.Session. Only the first run can fail its row, since the others do not start the service as the user does.
func (q *inquiry) Record() result.Run {
	failure := cmp.Or(q.trial.Helpers.Failure(), wrongReply(q.prober.err), q.start.failure(q.prober, q.exitedEarly))
	if q.measured != nil {
		q.fault = wrongReply(q.measured.Wrong)
	}
	// A server that hangs or sheds load fails its requests, and that is what is examined.
	if q.measured == nil || q.measured.Limit != nil || q.fault != nil || q.measured.refusedBy() != nil {
		failure = cmp.Or(failure, q.failureOfLoad())
	}
	if failure == nil && q.backend != nil {
		_, failure = q.backend.Prove()
	}
	run := q.trial.NewRun(failure)
	run.Metrics, run.Session = map[string]float64{result.Wall: run.Metrics[result.Wall]}, q.prober.session
	if q.Purpose != result.FromOutside && (failure != nil || q.found == nil) {
		run.Outcome, q.found = result.Outcome{Status: result.OK}, &result.Examination{Failed: true}
	}
	if run.Status == result.OK {
		run.Examination = q.found
		run.Examination.Purpose, run.Examination.Setting = q.Purpose, q.Setting.Name
	}
	return run
}

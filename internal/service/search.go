package service

import (
	"context"
	"errors"
	"slices"
	"time"

	"concbench/internal/judge/capacity"
	"concbench/internal/judge/race"
	"concbench/internal/lists"
	"concbench/internal/load"
	"concbench/internal/result"
	"concbench/internal/result/served"
	"concbench/internal/run/measure"
	"concbench/internal/run/trial"
)

// searched holds the results of the steps that one process made in a search for its capacity.
type searched struct {
	// steps start with the run's own measured period.
	steps []result.Step
	// fault is a wrong reply that no rate explains.
	fault *result.Outcome
	// exited is set if the server did not outlive the last step, and leftBehind if it did not recover from it.
	exited, leftBehind bool
}

// search makes the steps that package capacity asks for, until it has no more or the server cannot go on.
func search(ctx context.Context, s *sender, d Demand, own *period) (found searched, err error) {
	order, last, highest := s.server.Search, own, d.Rate
	found.steps = []result.Step{s.stepOf(own, true)}
	for found.recover(ctx, s, last) {
		move, seconds, more := nextMove(order, found.steps, 1-d.Work.Heavy)
		if !more {
			break
		}
		next := s.next(d, move.Rate, d.leadIn(), lasting(seconds))
		if !s.allows(next) {
			found.steps = append(found.steps, result.Step{Rate: move.Rate, Ended: result.Limit, Reason: "the limit on open files or threads does not allow this rate"})
			continue
		}
		if move.Hold {
			// With twice the slow requests that a p99 overlooks, the rest of the hold could not change its verdict.
			next.Slow, next.MostSlow = lasting(order.Target), int(2*(1-served.RankedShare)*next.Rate*next.Duration.Seconds())
			if err := prepareHold(ctx, s, next, last, highest); err != nil {
				return found, err
			}
		}
		if last, err = s.send(ctx, next); err != nil {
			return found, err
		}
		// A service may put its errors under load into a reply, and that is the limit that was sought.
		if last.Wrong != nil && s.server.kind != result.OwnService || errors.Is(last.Wrong, load.ErrLogin) {
			found.fault = wrongReply(last.Wrong)
			break
		} else if last.Wrong != nil {
			last.Failed, last.Failure = last.Failed+1, last.Wrong
		}
		found.steps, highest = append(found.steps, s.stepOf(last, move.Hold)), max(highest, move.Rate)
	}
	return found, nil
}

// nextMove returns the step that follows those of this process, and how long it is measured. counted is the share of the requests that count in the p99.
func nextMove(order *result.Search, steps []result.Step, counted float64) (move capacity.Move, seconds float64, more bool) {
	if order.Turn != nil {
		move.Rate, more = race.NextTrial(*order.Turn, steps, order.Target)
		return move, race.TrialSeconds(*order.Turn, move.Rate), more
	}
	move, more = capacity.Of(append(slices.Clip(order.Earlier), steps), order.Target).Next()
	return move, move.Seconds(order.Hold, counted), more && (!move.Hold || !order.TrialsOnly)
}

// prepareHold lets a server rest after a period with failures, and warms it up at a rate far above any that it has had:
// code that is warm at one rate may be compiled further only at a higher one.
func prepareHold(ctx context.Context, s *sender, hold Demand, last *period, highest float64) error {
	if last.Failed > 0 {
		rest := lasting(capacity.Rest(hold.Duration.Seconds()))
		s.Process.Extend(rest)
		select {
		case <-ctx.Done():
		case <-time.After(rest):
		}
	}
	if s.server.Patience == 0 || hold.Rate <= 2*highest && !served.WasCompiling(last.metrics()) {
		return nil
	}
	hold.MostSlow = 0
	_, err := warmAt(ctx, s, hold, hold.Rate, 0)
	return err
}

// recover reports whether the server is fit for another step after the last one, and notes why if it is not.
func (found *searched) recover(ctx context.Context, s *sender, last *period) bool {
	r := recovery{done: true}
	if last.troubled() && !awaitExit(ctx) {
		r = s.recover(ctx, last.demand)
	}
	step := &found.steps[len(found.steps)-1]
	switch found.exited, found.leftBehind = ctx.Err() != nil, !r.done; {
	case r.silent:
		step.Ended, step.Reason = result.Failed, "it stopped answering"
	case r.refusal != nil && !found.exited:
		// A token that has run out, for one, says nothing of the rate.
		found.fault = trial.Failure(result.Wrong, "it gave %v from some time on, even to a few requests a second", r.refusal)
	}
	return r.done && !found.exited
}

// stepOf gives a p99 however few the requests, since capacity.Move says how many are enough.
func (s *sender) stepOf(p *period, hold bool) result.Step {
	step := result.Step{Rate: p.demand.Rate, Seconds: p.seconds(), Hold: hold, Metrics: p.metrics(), Timeline: s.timelineOf(p)}
	if p99, measured := p.Percentile(served.RankedShare); measured {
		step.Metrics[served.P99] = p99.Seconds()
	}
	others := (p.to.anyone-p.from.anyone).Seconds()/p.to.at.Sub(p.from.at).Seconds() - step.Metrics[served.Busy]
	if p.harnessCores == 0 {
		others -= step.Metrics[served.HarnessBusy]
	}
	for _, use := range p.helperUses(step.Metrics) {
		step.Metrics[capacity.HelpersBusy] += use.Busy
		if use.Database != nil && use.Database.Connections != nil {
			step.Metrics[capacity.DatabaseConnections] = max(step.Metrics[capacity.DatabaseConnections], use.Database.Connections.Open)
		}
		// The work of a helper in a container cannot be told from other load.
		if others -= use.Busy; !use.Mock && use.Memory == 0 {
			others = 0
		}
	}
	if others > 0 {
		step.Metrics[capacity.OthersBusy] = others
	}
	if p.Limit != nil {
		step.Ended, step.Reason = result.Limit, p.Limit.Error()
	} else if p.Failure != nil {
		step.Reason = p.Failure.Error()
	}
	if p.refusedInOverlap() {
		step.Ended, step.Reason = result.Limit, step.Reason+overlapRemedy
	}
	return step
}

// chargeEnding charges the end of a process to the step that it came in, since the run's own rate
// had been measured by then. It returns what is left of the failure.
func (found *searched) chargeEnding(failure *result.Outcome, ending measure.Ending) *result.Outcome {
	switch {
	case failure == nil || failure.Status == result.Wrong || failure.Status == result.Invalid:
		return failure
	case failure.Status == result.Failed && found.leftBehind && !found.exited:
		// A server need not exit cleanly in the middle of a backlog that the search gave it.
		return nil
	case !found.exited || len(found.steps) < 2:
		return failure
	}
	last := &found.steps[len(found.steps)-1]
	switch ending {
	case measure.TimedOut:
		found.steps = found.steps[:len(found.steps)-1]
	case measure.TooManyThreads:
		last.Ended, last.Reason = result.Limit, failure.Reason
	default:
		last.Ended, last.Reason = result.Failed, failure.Reason
	}
	return nil
}

// addTo keeps the timelines that a reader may want, and takes out the peak that the steps may have set.
func (found *searched) addTo(run *result.Run, target float64) {
	run.Steps = lists.Map(found.steps, func(step result.Step) result.Step {
		if !step.Hold && capacity.GaveOut(step, target) == "" {
			step.Timeline = nil
		}
		return step
	})
	if len(run.Steps) > 0 {
		run.Steps[0].Timeline = nil // The run has it.
	}
	if len(run.Steps) > 1 {
		delete(run.Metrics, result.Threads)
	}
}

package cause

import (
	"cmp"
	"slices"

	"concbench/internal/lists"
	"concbench/internal/result"
)

// waitingCauses returns what requests queued for where there was CPU to spare. A pool also fills when those that
// hold it wait for something else, and that is then the cause.
func (v evidence) waitingCauses() []Cause {
	causes := v.helperCauses()
	pool, locked := v.inside.mean(offLoop(doing(result.WaitingForPool))), v.inside.mean(offLoop(doing(result.WaitingForLock)))
	// A profiler slows a service. Where that alone built a long queue, it shows at a pool.
	if v.inside.open > 4*(v.Open+1) {
		pool = 0
	}
	inHand, open := v.inside.mean(anything), max(v.inside.open, 1)
	queue := max(0, min(inHand, v.inside.open)-v.throughput*v.mean(latencyAlone))
	connections, connectionsFull := v.fullConnections(v.Seen.Peers)
	// A wait inside a database's driver can be for any peer but a mock.
	stores := lists.Filter(v.Seen.Peers, func(p result.Peer) bool { return !v.helper(p.Name).Mock })
	queried, queriedFull := v.fullConnections(stores)

	// Those that wait for a lock may be few, and hold the threads that the rest wait for.
	if explains(locked, queue) || explains(locked, inHand-pool) && locked >= 1 {
		// A pool whose connections are at work is full by itself, and its requests are not those at the lock.
		lock := Cause{Sign: LockWaits, Count: locked, weight: 0.5 + locked/open/2}
		if !explains(v.inside.mean(waitsForConnection), queue) || peerOf(v.Seen, queried.Helper).Awaited < 0.6*max(2, queried.Count) {
			return append(causes, v.blameLock(lock, latencyAlone))
		}
		causes = append(causes, v.blameLock(lock, func(r request) float64 { return max(0, r.Alone-waitFor(queried.Helper)(r)/full) }))
	}
	switch threads, threadsFull := v.fullThreads(); {
	case len(causes) > 0 && causes[0].Helper != "":
		return causes
	case explains(pool, queue) && queried.Helper != "" && (queriedFull || len(stores) == 1) && v.inside.mean(waitsForConnection) > pool/2:
		queried.weight = 0.5 + pool/open/2
		return append(causes, queried)
	case explains(pool, queue) && !(threadsFull && threads.Count > pool):
		if c := v.blameQueue(Cause{Sign: PoolWaits, Count: pool, weight: 0.5 + pool/open/2}, latencyAlone); !threadsFull {
			return append(causes, c)
		}
		return append(causes, threads)
	case !v.behind || len(causes) > 0:
		return causes
	case v.servesOneAtATime():
		return v.oneAtATime()
	// Where each thread has a connection of its own, both are full.
	case threadsFull && (!connectionsFull || connections.Count > threads.Count-0.5):
		return []Cause{threads}
	case connectionsFull:
		return []Cause{connections}
	}
	return nil
}

// blameQueue completes a cause that the delayed requests queue for, and hold for a figure of theirs.
func (v evidence) blameQueue(c Cause, holds func(request) float64) Cause {
	c.Ceiling = v.ceilingOfQueue()
	return v.blame(c, v.ifDelayed(holds))
}

// blameLock names a request only if the other delayed ones take little time, since any of them may be the one that takes the lock.
func (v evidence) blameLock(c Cause, holds func(request) float64) Cause {
	c = v.blameQueue(c, holds)
	if r, named := v.named(c.Request); named && r.Share*holds(r) < nearlyAll*v.mean(v.ifDelayed(holds)) {
		c.Request = ""
	}
	return c
}

// helperCauses returns the helpers in which calls queued.
func (v evidence) helperCauses() (causes []Cause) {
	const slower, fewest = 2, 1.5
	for _, peer := range v.Seen.Peers {
		unqueued := cmp.Or(v.ceilingOfQueue(), v.throughput) * v.mean(mostWaitFor(peer.Name))
		queued, locked := peer.Awaited-unqueued, v.connectionsOf(peer.Name).WaitingForLock
		// The queue is in front of the connections once those are all in use.
		if peer.Awaited < max(slower*unqueued, fewest) || !explains(queued, v.queue()) && v.inUse(peer) < full*peer.Open {
			continue
		}
		c := Cause{Sign: HelperOverloaded, Helper: peer.Name, weight: 1}
		if locked > queued/2 {
			c.Sign, c.Count = DatabaseLocks, locked
		} else if unqueued > 0 {
			c.Count = peer.Awaited / unqueued
		}
		causes = append(causes, v.blameQueue(c, waitFor(peer.Name)))
	}
	return causes
}

// mostWaitFor returns the most seconds that the calls of a request, alone, may spend in a peer. Few samples can miss some.
func mostWaitFor(peer string) func(request) float64 {
	return func(r request) float64 {
		if awaited := peerOf(r.Seen, peer).Awaited; awaited > 0 || r.Helper == peer {
			return max(spanOf(r)*awaited, r.Alone-r.CPU)
		}
		return 0
	}
}

// inUse counts the connections to a peer that wait for a reply, or are held in a transaction.
func (v evidence) inUse(peer result.Peer) float64 {
	return peer.Awaited + v.connectionsOf(peer.Name).IdleInTransaction
}

// fullConnections reports whether all the connections to one of the peers were in use, and were fewer than the requests that wanted
// one. If not, it returns the cause as it would be for the peer with the most in use.
func (v evidence) fullConnections(peers []result.Peer) (busiest Cause, found bool) {
	var most float64
	// A database comes first: calls that are made while one of its connections is held are as many as those.
	peers = slices.Clone(peers)
	slices.SortStableFunc(peers, func(a, b result.Peer) int {
		return cmp.Compare(v.connectionsOf(b.Name).Open, v.connectionsOf(a.Name).Open)
	})
	for _, peer := range peers {
		used, holds := v.inUse(peer), waitFor(peer.Name)
		if peer.Awaited < used/2 {
			holds = latencyAlone
		}
		c := v.blameQueue(Cause{Sign: ConnectionsFull, Helper: peer.Name, Count: peer.Open, Share: min(1, used/peer.Open), weight: 1}, holds)
		// One worker of several may have most of the load, and leave the connections of another idle.
		ofOneWorker := v.Seen.Processes > 1 && used >= max(2*full, full*peer.Open/float64(v.Seen.Processes)) && used >= full*v.atOnce() && v.behind
		if (c.Share >= full || ofOneWorker) && used >= full && v.queue() > used {
			return c, true
		} else if used > most {
			busiest, most = c, used
		}
	}
	return busiest, false
}

// fullThreads reports whether a fixed number of threads or workers held requests, and the others queued in front of them.
func (v evidence) fullThreads() (Cause, bool) {
	count := float64(v.Seen.FullWorkers)
	// A thread that waits for another looks idle from outside, as all of the JVM's do that sleep.
	if inHand := v.inside.mean(anything); v.Runtime == "java" && v.inside.mean(onLoop(anything)) == 0 && inHand < v.inside.open/2 {
		count = max(count, inHand)
	}
	served := v.atOnce()
	if count < full || count < v.Seen.OnWorkers.Sum()/2 || count < served/2 || count > 2*served+1 || v.queue() < count {
		return Cause{}, false
	}
	return v.blameQueue(Cause{Sign: ThreadsFull, Count: count, weight: 1}, latencyAlone), true
}

// servesOneAtATime reports whether each process served the delayed requests in turn, though it can take several.
func (v evidence) servesOneAtATime() bool {
	const about = 1.3
	onlyWorkers := v.Seen.Loops == 0 && v.Seen.FullWorkers > 0 && v.Runtime != "go"
	return !onlyWorkers && v.atOnce() <= about*float64(max(1, v.Seen.Processes)) && v.atOnce() >= 1/about/about
}

// oneAtATime tells a lock that no profile names from a pool of one. It can where no connection or thread is busy all
// the time, or where the profile shows whether the requests wait inside a database's driver.
func (v evidence) oneAtATime() []Cause {
	connections, connectionsFull := v.fullConnections(v.Seen.Peers)
	threads, threadsFull := v.fullThreads()
	seesTasks := v.inside.mean(anything) > v.inside.open/2
	switch {
	case connectionsFull && seesTasks && v.inside.mean(querying) > v.inside.open/2:
		return []Cause{connections}
	case threadsFull && (seesTasks || v.Runtime == "java" && v.inside.Seconds > 0):
		return []Cause{threads}
	case len(v.Missing) > 0, threadsFull, connectionsFull && (!seesTasks || !v.isDatabase(connections.Helper)), v.Seen.OnLoops.Running+v.Seen.OnWorkers.Running > full:
		return nil
	}
	return []Cause{v.blameLock(Cause{Sign: OneAtATime, weight: 1}, latencyAlone)}
}

// unexplained returns what was seen of a service that no rule explains.
func (v evidence) unexplained() Cause {
	if atOnce := v.atOnce(); atOnce > 0 {
		return v.blameQueue(Cause{Sign: LimitedTo, Count: atOnce}, latencyAlone)
	}
	return Cause{Sign: NothingSeen}
}

package script

import (
	"slices"
	"time"
)

const (
	// A lane carries one batch at a time. Few lanes make large batches, which
	// suits a near server. A far one gets a lane for each laneEvery of its round
	// trip, so that no call waits long for one.
	minLanes  = 2
	maxLanes  = 16
	laneEvery = 100 * time.Microsecond

	// Lanes that take nothing for this long, while calls wait, no longer count.
	// Their connections may have gone silent.
	stuckAfter = 20 * time.Millisecond
)

// lanes is the state of a batcher's lanes.
type lanes struct {
	busy      int
	vacant    bool          // one of them is about to take a batch
	roundTrip time.Duration // with no queueing and little work
	taken     int           // batches, ever
	stuck     int           // lanes
	stuckAt   int           // taken, when they were found stuck
	watching  bool
}

// dispatch starts a lane for a waiting batch, or else watches the busy ones.
func (q *batcher) dispatch() {
	switch {
	case len(q.waiting) == 0:
	case q.vacant:
		q.gathered()
	case q.busy < min(max(minLanes, int(q.roundTrip/laneEvery))+q.stuck, maxLanes):
		q.busy++
		q.vacant = true
		go q.lane()
	case !q.watching:
		q.watching = true
		taken := q.taken
		time.AfterFunc(stuckAfter, func() {
			q.mu.Lock()
			defer q.mu.Unlock()
			q.watching = false
			if q.taken == taken && len(q.waiting) > 0 {
				q.stuck, q.stuckAt = q.busy, q.taken
			}
			q.dispatch()
		})
	}
}

// lane sends batches until none is waiting, or another lane is there for them.
func (q *batcher) lane() {
	growStack(0)
	q.mu.Lock()
	defer q.mu.Unlock()
	for {
		q.gather()
		q.vacant = false
		if len(q.waiting) > 0 {
			q.carry()
		}
		if len(q.waiting) == 0 || q.vacant {
			break
		}
		q.vacant = true
	}
	q.closeLane()
}

func (q *batcher) closeLane() {
	q.busy--
	q.stuck = min(q.stuck, q.busy)
}

// carry sends the first waiting batch, and lets go of the mutex meanwhile.
func (q *batcher) carry() {
	b := q.waiting[0]
	q.waiting = slices.Delete(q.waiting, 0, 1)
	q.lastSize = len(b.calls)
	q.taken++
	turn, callers := q.taken, b.waiters
	alone := q.busy == 1 && callers == 1
	q.crowd.out.Add(int64(callers))
	q.dispatch()
	q.mu.Unlock()

	start := time.Now()
	answered := q.run(b)
	took := time.Since(start)

	q.mu.Lock()
	q.crowd.out.Add(-int64(callers))
	b.wave = q.crowd.startWave(q.slot.rdb, b.waiters)
	if turn <= q.stuckAt && q.stuck > 0 {
		q.stuck--
	}
	if answered {
		q.observe(took, alone)
	}
	q.mu.Unlock()
	close(b.done)
	q.mu.Lock()
}

// observe keeps the estimate of the round trip. Only a call that ran alone can
// raise it, because the others' times include queueing behind each other.
func (q *batcher) observe(took time.Duration, alone bool) {
	switch {
	case q.roundTrip == 0 || took < q.roundTrip:
		q.roundTrip = took
	case alone:
		q.roundTrip += (took - q.roundTrip) / 8
	}
}

// growStack makes room for go-redis's calls while the stack is nearly empty.
// Growing it in the middle of them costs a lone call several microseconds.
//
//go:noinline
func growStack(i int) byte {
	var room [8 << 10]byte
	return room[i]
}

package script

import (
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

// leastHalf is the smallest batch that is worth sending ahead of a wave's end.
const leastHalf = 8

// A crowd is the callers of all batchers, as a handler goes from one to the next.
type crowd struct {
	latest atomic.Pointer[wave]
	out    atomic.Int64 // callers whose batches are on their way
}

var everyone crowd

// A wave is the callers of an answered batch, until the last has woken. They
// often call again at once, the same script or their handler's next. If the
// first went alone, the rest would wait a round trip for a lane.
type wave struct {
	crowd  *crowd
	rdb    redis.UniversalClient
	asleep atomic.Int64
	passed chan struct{}
}

// startWave returns the wave of so many callers, or nil for one.
func (c *crowd) startWave(rdb redis.UniversalClient, size int) *wave {
	if size < 2 {
		return nil
	}
	w := &wave{crowd: c, rdb: rdb, passed: make(chan struct{})}
	w.asleep.Store(int64(size))
	c.latest.Store(w)
	return w
}

func (w *wave) woke(callers int) {
	if w != nil && w.asleep.Add(-int64(callers)) == 0 {
		w.crowd.latest.CompareAndSwap(w, nil)
		close(w.passed)
	}
}

// gather holds back the only waiting batch until the client's latest wave has
// passed, which takes microseconds and no timer. The batch goes sooner once it has
// half of all callers, so that Redis and the process each have a half to work on.
func (q *batcher) gather() {
	w := q.crowd.latest.Load()
	if w == nil || w.rdb != q.slot.rdb || len(q.waiting) != 1 {
		return
	}
	here := q.waiting[0].waiters
	half := max((here+int(w.asleep.Load()+q.crowd.out.Load()))/2, leastHalf)
	if here >= half {
		return
	}
	enough := make(chan struct{})
	q.half, q.enough = half, enough
	q.mu.Unlock()
	select {
	case <-w.passed:
	case <-enough:
	}
	q.mu.Lock()
	q.enough = nil
}

// gathered ends gather if the waiting calls are enough.
func (q *batcher) gathered() {
	if q.enough != nil && (len(q.waiting) > 1 || q.waiting[0].waiters >= q.half) {
		close(q.enough)
		q.enough = nil
	}
}

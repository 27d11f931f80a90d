package script

import (
	"context"
	"slices"
	"sync"
	"time"
)

// A batcher gathers the calls to one script in one slot.
type batcher struct {
	slot    *Slot
	program *program
	crowd   *crowd

	mu       sync.Mutex
	waiting  []*batch
	lastSize int
	half     int           // the callers at which gather ends
	enough   chan struct{} // set while it waits
	lanes
}

// join adds a call to a batch that has not been sent, sees that the batch will be,
// and returns the call's place in it.
func (q *batcher) join(ctx context.Context, args []Arg) (*batch, int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	b := q.roomFor(ctx, args)
	i := b.seat(args, !q.program.writes)
	if ctx.Done() == nil && q.busy == 0 && q.lastSize <= 1 && len(q.waiting) == 1 {
		// A lone caller that can never leave is its own lane, which saves two
		// switches of goroutine.
		q.busy++
		q.carry()
		q.closeLane()
	}
	q.dispatch()
	return b, i
}

// roomFor returns the last waiting batch, or a new one if that has no room for a call.
func (q *batcher) roomFor(ctx context.Context, args []Arg) *batch {
	if n := len(q.waiting); n > 0 && q.waiting[n-1].fits(args) {
		return q.waiting[n-1]
	}
	b := &batch{
		ctx:   ctx,
		born:  time.Now(),
		calls: make([]call, 0, q.lastSize),
		args:  make([]string, 0, q.lastSize*len(args)),
		width: len(args),
		done:  make(chan struct{}),
	}
	q.waiting = append(q.waiting, b)
	return b
}

// leave withdraws a caller from n calls at once, so that no lane sends the later
// ones without the earlier. It reports for each whether it may run all the same.
func (q *batcher) leave(b *batch, first, n int) (sent []bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	b.waiters -= n
	b.wave.woke(n)
	if b.waiters == 0 {
		q.waiting = slices.DeleteFunc(q.waiting, func(other *batch) bool { return other == b })
	}
	for i := first; i < first+n; i++ {
		c := &b.calls[i]
		c.waiters--
		// A request that is still waiting for a connection is given up when its
		// last caller leaves.
		sent = append(sent, c.out && (c.settled || b.written || b.waiters > 0))
	}
	return sent
}

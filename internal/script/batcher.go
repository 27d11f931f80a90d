package script

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"
)

const (
	maxCalls = 256
	maxBytes = 256 << 10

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

type call struct {
	waiters int  // more than one for identical reads
	out     bool // part of a request that may have run
	settled bool
	values  []any
	clock   int64
	err     error
}

// A batch takes calls until a lane picks it up. The batcher's mutex guards it
// until done is closed.
type batch struct {
	ctx     context.Context // the first caller's, for the values that tracing hooks read
	born    time.Time
	calls   []call
	args    []string // width for each call
	width   int
	bytes   int
	waiters int
	written bool // the present request has reached a connection
	done    chan struct{}
}

func (b *batch) argsOf(i int) []string {
	return b.args[i*b.width : (i+1)*b.width]
}

func sizeOf(args []Arg) int {
	size := 0
	for _, arg := range args {
		size += len(arg.value)
	}
	return size
}

func (b *batch) fits(size int) bool { return len(b.calls) < maxCalls && b.bytes+size <= maxBytes }

func (b *batch) add(args []Arg, size int) {
	for _, arg := range args {
		b.args = append(b.args, arg.value)
	}
	b.calls = append(b.calls, call{waiters: 1})
	b.bytes += size
	b.waiters++
}

// wait reports whether the batch was done before ctx.
func (b *batch) wait(ctx context.Context) bool {
	select {
	case <-b.done:
		return true
	case <-ctx.Done():
	}
	select {
	case <-b.done:
		return true
	default:
		return false
	}
}

// A batcher gathers the calls to one script in one slot.
type batcher struct {
	slot    *Slot
	program *program

	mu        sync.Mutex
	waiting   []*batch
	lastSize  int
	lanes     int
	roundTrip time.Duration // with no queueing and little work
	taken     int           // batches, ever
	stuck     int           // lanes
	stuckAt   int           // taken, when they were found stuck
	watching  bool
}

// join adds a call to a batch that has not been sent, sees that the batch will be,
// and returns the call's place in it.
func (q *batcher) join(ctx context.Context, args []Arg) (*batch, int) {
	size := sizeOf(args)
	q.mu.Lock()
	defer q.mu.Unlock()

	var b *batch
	if len(q.waiting) > 0 {
		b = q.waiting[len(q.waiting)-1]
		if i := q.twin(b, args); i >= 0 {
			b.calls[i].waiters++
			b.waiters++
			return b, i
		}
	}
	if b != nil && b.fits(size) {
		b.add(args, size)
		return b, len(b.calls) - 1
	}
	b = q.open(ctx, len(args))
	b.add(args, size)
	if q.lanes == 0 && len(q.waiting) == 1 && q.lastSize <= 1 && ctx.Done() == nil {
		// A lone caller that can never leave is its own lane, which saves two
		// switches of goroutine.
		q.lanes++
		q.carry()
		q.closeLane()
	}
	if len(q.waiting) > 0 {
		q.dispatch()
	}
	return b, 0
}

// twin finds a read in b with the same arguments, or returns -1.
func (q *batcher) twin(b *batch, args []Arg) int {
	if !q.program.writes {
		for i := range b.calls {
			if slices.EqualFunc(b.argsOf(i), args, func(s string, arg Arg) bool { return s == arg.value }) {
				return i
			}
		}
	}
	return -1
}

func (q *batcher) open(ctx context.Context, width int) *batch {
	b := &batch{
		ctx:   ctx,
		born:  time.Now(),
		calls: make([]call, 0, q.lastSize),
		args:  make([]string, 0, q.lastSize*width),
		width: width,
		done:  make(chan struct{}),
	}
	q.waiting = append(q.waiting, b)
	return b
}

// dispatch starts a lane for a waiting batch, or else watches the busy ones.
func (q *batcher) dispatch() {
	if q.lanes < min(max(minLanes, int(q.roundTrip/laneEvery))+q.stuck, maxLanes) {
		q.lanes++
		go q.lane()
		return
	}
	if q.watching {
		return
	}
	q.watching = true
	taken := q.taken
	time.AfterFunc(stuckAfter, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.watching = false
		if len(q.waiting) == 0 {
			return
		}
		if q.taken == taken {
			q.stuck, q.stuckAt = q.lanes, q.taken
		}
		q.dispatch()
	})
}

// leave withdraws a caller, and reports whether its call may run all the same.
func (q *batcher) leave(b *batch, i int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	c := &b.calls[i]
	c.waiters--
	b.waiters--
	if b.waiters == 0 {
		q.waiting = slices.DeleteFunc(q.waiting, func(other *batch) bool { return other == b })
	}
	// A request that is still waiting for a connection is given up when its
	// last caller leaves.
	return c.out && (c.settled || b.written || b.waiters > 0)
}

// lane sends batches until none is waiting.
func (q *batcher) lane() {
	growStack(0)
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.waiting) > 0 {
		q.carry()
	}
	q.closeLane()
}

func (q *batcher) closeLane() {
	q.lanes--
	q.stuck = min(q.stuck, q.lanes)
}

// carry sends the first waiting batch, and lets go of the mutex meanwhile.
func (q *batcher) carry() {
	b := q.waiting[0]
	q.waiting = slices.Delete(q.waiting, 0, 1)
	q.lastSize = len(b.calls)
	q.taken++
	turn, alone, crowd := q.taken, q.lanes == 1 && b.waiters == 1, b.waiters > 1
	if len(q.waiting) > 0 {
		q.dispatch()
	}
	q.mu.Unlock()

	start := time.Now()
	answered := q.run(b)
	took := time.Since(start)
	close(b.done)
	if crowd {
		// The callers just woken often call again. Let them join the next batch.
		runtime.Gosched()
	}

	q.mu.Lock()
	if turn <= q.stuckAt && q.stuck > 0 {
		q.stuck--
	}
	if answered {
		q.observe(took, alone)
	}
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

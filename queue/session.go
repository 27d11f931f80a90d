package queue

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/wake"
)

const (
	maxClaim = 128

	// lastTries is how many calls in a row may fail while draining or stopping.
	lastTries = 3
)

// A session is a shift's work on one shard. It has one lease, which covers all
// the jobs that it holds, and makes one call at a time.
type session struct {
	*shift
	shard    int
	slot     *script.Slot
	calls    int
	failures int       // in a row
	refusals int       // claims that failed in a row, whatever became of the calls between
	checked  time.Time // when Redis last said what the session holds
	hungry   bool      // jobs may be ready
	stopping bool      // a call has been prepared since the stop
	next     *time.Timer
	lease    *time.Timer

	woken, finished chan struct{}
	recheck         atomic.Bool // the next call should check, as when a job was cancelled
	ticks           map[*entry]time.Time

	mu     sync.Mutex
	held   map[string]*task // until Redis accepts or refuses the outcome
	outbox []*task
}

func newSession(s *shift, shard int) *session {
	return &session{
		shift: s, shard: shard, slot: s.q.in.Slots[shard], held: map[string]*task{},
		ticks: s.nextTicks[shard], woken: make(chan struct{}, 1), finished: make(chan struct{}, 1),
	}
}

func (s *session) run(ctx context.Context) error {
	if !s.draining {
		defer wake.Listen(s.slot, s.hear)()
	}
	s.next = time.NewTimer(0)
	s.lease = time.AfterFunc(s.opts.Lease, func() { s.cancelAll(errLeaseLost) })
	defer s.lease.Stop()
	defer s.cancelAll(errStopping)

	for drained := false; ; {
		c := s.prepare(s.await(), drained)
		got, err := s.send(ctx, c)
		if err != nil {
			if over, err := s.failed(c, err); over {
				return err
			}
			continue
		}
		s.failures = 0
		if c.want > 0 {
			s.refusals = 0
		}
		idle := s.received(c, got)
		if c.leaving && idle {
			return nil
		}
		if drained = s.draining && idle && !got.more && got.wait != 0; drained || idle && s.stopping {
			got.wait = 0
		}
		if s.hungry = got.more; got.wait < 0 || got.wait > s.interval() {
			got.wait = s.interval()
		}
		s.next.Reset(got.wait)
	}
}

func (s *session) hear(topics []string) {
	wake.Signal(s.woken)
	if slices.Contains(topics, "cancel") {
		s.recheck.Store(true)
		wake.Signal(s.finished)
	}
}

// interval is the longest time between two calls.
func (s *session) interval() time.Duration { return min(wake.Poll, s.opts.Lease/3) }

// await blocks until there is reason to call Redis. It returns 1 if it took a
// slot meanwhile.
func (s *session) await() int {
	stop, cutoff := s.stop, s.cutoff
	if s.stopping {
		stop = nil
	}
	for {
		var slots <-chan struct{}
		if s.hungry && s.failures == 0 && stop != nil {
			slots = s.slots
		}
		select {
		case <-slots:
			return 1
		case <-s.woken:
			s.hungry = true
			continue
		case <-cutoff:
			s.abandon()
		case <-s.finished:
		case <-s.next.C:
		case <-stop:
		}
		return 0
	}
}

// prepare gathers the free slots and the finished jobs for one call.
func (s *session) prepare(slots int, drained bool) *syncCall {
	s.linger()
	c := &syncCall{}
	s.stopping = closed(s.stop)
	stopping := drained || s.stopping
	if stopping || s.failures > 0 || s.calls == 0 {
		// A shard that may be down keeps no slot from the others, and a stop can
		// give up on this call without stranding a job.
		give(s.slots, slots)
	} else if c.want = slots + take(s.slots, maxClaim-slots); c.want > 0 {
		c.suspect = take(s.suspects, 1) == 1
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// Jobs that a stop cancels go back together, so that they keep their order.
	cancelled := s.jobs.Err() != nil
	gathering := cancelled && len(s.outbox) < len(s.held)
	if cancelled {
		slices.SortFunc(s.outbox, func(a, b *task) int { return strings.Compare(a.ID, b.ID) })
	}
	if !gathering {
		c.finished, s.outbox = cutBatch(s.outbox)
	}
	if len(s.outbox) > 0 && !gathering {
		// Claims wait for the results, or jobs that end at once would pile up.
		s.giveBack(c)
		c.want, c.suspect = 0, false
		wake.Signal(s.finished)
	} else {
		take(s.finished, 1)
	}
	c.leaving = stopping && len(s.held) == len(c.finished)
	c.check = s.recheck.Swap(false) || c.leaving || s.failures > 0 || time.Since(s.checked) >= s.interval()
	return c
}

// linger lets the handlers that are about to finish make the next call, which
// costs far more than this wait.
func (s *session) linger() {
	for start := time.Now(); time.Since(start) < 40*time.Microsecond; runtime.Gosched() {
		s.mu.Lock()
		running := len(s.held) > len(s.outbox)
		s.mu.Unlock()
		if !running {
			return
		}
	}
}

// failed undoes prepare, and pauses. It reports whether the session is over.
func (s *session) failed(c *syncCall, err error) (over bool, result error) {
	s.giveBack(c)
	s.mu.Lock()
	for _, t := range c.finished {
		t.unsure = t.unsure || errors.Is(err, redkit.ErrOutcomeUnknown)
	}
	s.outbox = append(c.finished, s.outbox...)
	holding, running := len(s.held), len(s.held) > len(s.outbox)
	s.mu.Unlock()

	s.failures++
	replyLost := errors.Is(err, redkit.ErrOutcomeUnknown) && !errors.Is(err, script.ErrMidway)
	if c.want > 0 && !replyLost {
		s.refusals++
	}
	stopping := closed(s.stop)
	switch {
	case errors.Is(err, errUnanswered), stopping && holding == 0 && s.failures >= lastTries:
		return true, nil
	case errors.Is(err, redkit.ErrConflict), errors.Is(err, redis.ErrClosed) && (holding > 0 || !stopping):
		return true, err
	case (stopping || s.draining) && !running && s.failures >= lastTries, s.draining && !running && s.refusals >= lastTries:
		return true, err
	}
	s.opts.Logger.Warn("queue: worker cannot reach its queue", "queue", s.slot.Prefix(), "error", err)
	var interrupt <-chan struct{}
	if !stopping {
		interrupt = s.stop
	}
	sleep(min(5*time.Millisecond<<min(max(s.failures, s.refusals), 8), s.interval()), interrupt)
	s.next.Reset(0)
	return false, nil
}

// giveBack returns the tokens that a call did not use.
func (s *session) giveBack(c *syncCall) {
	give(s.slots, c.want)
	if c.suspect {
		give(s.suspects, 1)
	}
}

func (s *session) cancelAll(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.held {
		t.cancel(cause)
	}
}

// abandon hands back the jobs whose handlers ignore their contexts.
func (s *session) abandon() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.held {
		s.settle(t, outcome{fate: back})
	}
}

// settle gives a task its outcome, unless it has one. The caller holds the mutex.
func (s *session) settle(t *task, o outcome) {
	if t.fate == "" && s.held[t.ID] == t {
		t.outcome = o
		s.outbox = append(s.outbox, t)
		wake.Signal(s.finished)
	}
}

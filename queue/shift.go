package queue

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// lastCall is how long a cancelled handler has to return before its job is
// handed back without it.
const lastCall = time.Second

// A shift is one call of Run or Drain, over all shards.
type shift struct {
	*Worker
	draining bool
	id       string // random, and the same on every shard

	// nextTicks has each shard's session.ticks, which last through all rounds of a drain.
	nextTicks []map[*entry]time.Time

	jobs    context.Context // ends when the grace period does
	stop    <-chan struct{} // closed when no more may be claimed
	cutoff  chan struct{}   // closed when handlers are no longer waited for
	started atomic.Int64
	hooks   sync.WaitGroup

	reportMu sync.Mutex
	report   Report
}

func newShift(w *Worker, draining bool) *shift {
	s := &shift{Worker: w, draining: draining}
	for range w.q.shards {
		s.nextTicks = append(s.nextTicks, map[*entry]time.Time{})
	}
	return s
}

func (s *shift) work(ctx context.Context) error {
	if ctx.Err() != nil {
		return nil // Nothing was claimed, so this is a clean stop.
	}
	jobs, cancelJobs := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancelJobs(errStopping)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cutoff, ended := make(chan struct{}), make(chan struct{})
	defer close(ended)
	s.id, s.jobs, s.stop, s.cutoff = rand.Text(), jobs, ctx.Done(), cutoff

	go func() {
		<-ctx.Done()
		if sleep(s.opts.Grace, ended) {
			cancelJobs(errStopping)
			sleep(lastCall, ended)
		}
		close(cutoff)
	}()

	errs := s.q.everyShard(func(shard int) error {
		err := newSession(s, shard).run(ctx)
		// A drain goes on with the other shards. Run gives up only for good reason.
		if err != nil && !s.draining {
			stop()
		}
		return err
	})
	if s.opts.OnDead != nil {
		mourned := make(chan struct{})
		go func() {
			s.hooks.Wait()
			close(mourned)
		}()
		select {
		case <-mourned:
		case <-cutoff:
		}
	}
	return errors.Join(errs...)
}

// sleep reports whether d passed before until was closed.
func sleep(d time.Duration, until <-chan struct{}) bool {
	select {
	case <-time.After(d):
		return true
	case <-until:
		return false
	}
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// accepted acts on an outcome that Redis has accepted.
func (s *shift) accepted(t *task) {
	if t.fate == dead {
		s.opts.Logger.Error("queue: job is dead", "id", t.ID, "kind", t.Kind, "tenant", t.Tenant, "error", t.err)
		if jobs := s.jobs; s.opts.OnDead != nil {
			s.hooks.Go(func() { s.mourn(jobs, t) })
		}
	}
	if s.draining {
		s.count(t)
	}
}

// mourn calls OnDead in a handler's slot, so that a slow hook slows the claims.
func (s *shift) mourn(ctx context.Context, t *task) {
	<-s.slots
	defer give(s.slots, 1)
	job := t.Job
	s.guarded("OnDead", func() { s.opts.OnDead(ctx, &job, t.err) })
}

func (s *shift) count(t *task) {
	s.reportMu.Lock()
	defer s.reportMu.Unlock()
	switch t.fate {
	case done:
		s.report.Done++
		return
	case retry:
		s.report.Retried++
	case dead:
		s.report.Dead++
	default:
		return
	}
	if len(s.report.Errors) < 100 {
		s.report.Errors = append(s.report.Errors, t.err)
	}
}

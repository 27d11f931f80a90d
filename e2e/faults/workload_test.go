package faults_test

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/throttle"
)

const (
	patience = time.Minute
	pace     = 5 * time.Millisecond // between the calls of one writer
	writers  = 3                    // for each pattern, so that calls share batches
)

func expect(ok bool, format string, a ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, a...)
}

// await waits until unmet returns nil.
func await(t *testing.T, what string, unmet func() error) {
	t.Helper()
	start := time.Now()
	for err := unmet(); err != nil; err = unmet() {
		if time.Since(start) > patience {
			t.Fatalf("gave up waiting for %s: %v", what, err)
		}
		time.Sleep(10 * time.Millisecond)
	}
	if took := time.Since(start); took > time.Second {
		t.Logf("waited %v for %s", took.Round(time.Millisecond), what)
	}
}

// A workload is an application on all six patterns. Its client, instances,
// workers and watchers are made once, and live through every fault.
type workload struct {
	t        *testing.T
	rdb      redis.UniversalClient
	patterns []*pattern
	jobs     *jobs
	forum    *chatwall.Store
	watchers []*watcher
	lock     *lock
	gap      gap // set by a failover

	pause func() // ends the writers, after their present calls
	stop  func() // ends the workers and the watchers
}

func startWorkload(t *testing.T, rdb redis.UniversalClient) *workload {
	// The log outlasts any fault, so only lost writes can explain a Reset.
	forum, err := chatwall.New(rdb, name, &chatwall.Options{Namespace: namespace, LogSize: 100_000, Logger: quiet})
	require.NoError(t, err)
	door, err := throttle.NewConcurrency(rdb, name, 1, &throttle.ConcurrencyOptions{Namespace: namespace, Lease: 2 * time.Second})
	require.NoError(t, err)
	w := &workload{t: t, rdb: rdb, jobs: newJobs(t, rdb), forum: forum, lock: &lock{Concurrency: door}}
	w.patterns = []*pattern{quotas(t, rdb), w.jobs.pattern(), scores(t, rdb), posts(t, forum), stories(t, rdb), routes(t, rdb)}

	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	w.stop = func() {
		cancel()
		running.Wait()
	}
	for range 2 {
		worker := w.jobs.worker()
		running.Go(func() { assert.NoError(t, worker.Run(ctx)) })
		for _, wall := range walls {
			watcher := &watcher{store: forum, wall: wall}
			w.watchers = append(w.watchers, watcher)
			running.Go(func() { watcher.run(ctx) })
		}
	}
	w.write()
	t.Cleanup(func() {
		w.pause()
		w.stop()
	})
	return w
}

// write starts the writers.
func (w *workload) write() {
	ctx := w.t.Context()
	writing, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	w.pause = func() {
		cancel()
		running.Wait()
	}
	repeat := func(step func()) {
		running.Go(func() {
			for ; writing.Err() == nil; time.Sleep(pace) {
				step()
			}
		})
	}
	repeat(func() { churn(ctx, w.forum) })
	for range writers {
		repeat(func() { w.lock.hold(ctx) })
		for _, p := range w.patterns {
			repeat(func() {
				item := strconv.FormatInt((p.serial.Add(1)-1)/p.tries, 10)
				p.record(item, func() error { return p.write(ctx, item) })
			})
		}
	}
}

// everyPattern waits until each pattern has n calls that match. It runs provoke,
// if there is one, before each look.
func (w *workload) everyPattern(what string, n int, match func(call) bool, provoke func()) {
	w.t.Helper()
	await(w.t, what, func() error {
		if provoke != nil {
			provoke()
		}
		for _, p := range w.patterns {
			if got := p.count(match); got < n {
				return fmt.Errorf("%s has %d of %d", p.name, got, n)
			}
		}
		return nil
	})
}

// progress waits until every part of the workload has done new work.
func (w *workload) progress() {
	w.t.Helper()
	now, finished := time.Now(), w.jobs.total()
	w.everyPattern("acknowledged writes", 30, func(c call) bool { return c.err == nil && c.start.After(now) }, nil)
	await(w.t, "a job", func() error { return expect(w.jobs.total() > finished, "none has finished") })
	await(w.t, "the lock", func() error { return expect(w.lock.grantedSince(now), "nobody has got it") })
}

func (w *workload) count(o outcome) (n int) {
	for _, p := range w.patterns {
		n += p.count(func(c call) bool { return c.outcome() == o })
	}
	return n
}

// compare returns where the stored data disagrees with the ledgers.
func (w *workload) compare(g gap) (faults []string) {
	for _, p := range w.patterns {
		for _, fault := range p.compare(p.stored(), p.limit, g) {
			faults = append(faults, p.name+": "+fault)
		}
	}
	return faults
}

// check pauses the writers, lets the workers and watchers catch up, and returns
// every broken guarantee.
func (w *workload) check() []string {
	t, ctx := w.t, w.t.Context()
	t.Helper()
	w.pause()
	done, finished := int(w.jobs.drained().Done), w.jobs.total()
	faults := w.compare(w.gap)
	// A job from the gap can have run, and yet be unknown to the new master.
	if forgotten := w.patterns[1].count(w.gap.holds); done > finished || done < finished-forgotten {
		faults = append(faults, fmt.Sprintf("queue: %d jobs are done, but handlers finished %d", done, finished))
	}
	for _, watcher := range w.watchers {
		await(t, "a watcher's view to equal its wall", func() error { return watcher.caughtUp(ctx) })
		watcher.mu.Lock()
		faults = append(faults, watcher.faults...)
		watcher.mu.Unlock()
	}
	for _, grants := range w.lock.overlaps {
		if !w.gap.holds(grants[0]) && !w.gap.holds(grants[1]) {
			faults = append(faults, fmt.Sprintf("the lock had two holders at %v", grants[1].end))
		}
	}
	schemas := []*keys.Schema{w.lock.Schema()}
	for _, p := range w.patterns {
		schemas = append(schemas, p.schema)
	}
	report, err := keys.Audit(ctx, w.rdb, keys.Space{}, schemas...)
	require.NoError(t, err)
	if report.Usage = nil; !report.Clean() {
		faults = append(faults, fmt.Sprintf("audit: %+v", report))
	}
	return faults
}

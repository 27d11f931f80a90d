package queue_test

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/queue"
)

// addEach adds notes for the tenants that their first letters name.
func (f fixture) addEach(texts string, opts ...queue.EnqueueOption) {
	f.t.Helper()
	for text := range strings.FieldsSeq(texts) {
		f.add(text, append(opts, queue.ForTenant(text[:1]))...)
	}
}

func (f fixture) addMany(n int, opts ...queue.EnqueueOption) {
	f.t.Helper()
	drafts := make([]queue.Draft[string], n)
	for i := range drafts {
		drafts[i] = queue.Draft[string]{Args: strconv.Itoa(i), Options: opts}
	}
	_, err := note.EnqueueAll(f.t.Context(), f.q, drafts)
	require.NoError(f.t, err)
}

func TestWeightsLengthenTurns(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		require.NoError(t, f.q.Tenant("a").SetWeight(t.Context(), 3))
		f.addEach("a1 a2 a3 a4 a5 a6 a7 b1 b2 b3")
		assert.Equal(t, "a1 a2 a3 b1 a4 a5 a6 b2 a7 b3", f.work())
		require.NoError(t, f.q.Tenant("a").SetWeight(t.Context(), 1))
		f.requireEmpty()
	})
}

func TestOneJobStartsWithinARoundBehindAFlood(t *testing.T) {
	t.Parallel()
	for _, delay := range []time.Duration{0, time.Minute} {
		f := open(t, testenv.Real(t), queue.Options{})
		f.addMany(20_000, queue.ForTenant("a"), queue.After(delay))
		f.add("b", queue.ForTenant("b"), queue.After(delay))
		f.Advance(delay)
		g := newGate()
		stop := f.run(f.worker(queue.WorkerOptions{Concurrency: 2, Grace: -1}, g.hold))
		assert.ElementsMatch(t, []string{"0", "b"}, []string{receive(t, g.entered).Args, receive(t, g.entered).Args})
		require.NoError(t, stop())
	}
}

func TestPausesOutliveAnEmptyQueue(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		ctx, a := t.Context(), f.q.Tenant("a")
		f.addEach("a1 b1")
		require.NoError(t, a.Pause(ctx))
		require.NoError(t, f.q.Tenant("c").Pause(ctx))
		assert.Equal(t, "b1", f.work())
		require.NoError(t, f.q.Pause(ctx))
		f.addEach("a2 b2 c1")
		assert.Empty(t, f.work())
		require.NoError(t, f.q.Resume(ctx))
		assert.Equal(t, "b2", f.work())
		require.NoError(t, a.Resume(ctx))
		assert.Equal(t, "a1 a2", f.work())

		g := newGate()
		stop := f.run(f.worker(queue.WorkerOptions{}, g.hold))
		require.NoError(t, f.q.Tenant("c").Resume(ctx))
		assert.Equal(t, "c1", receive(t, g.entered).Args)
		g.results <- nil
		require.NoError(t, stop())
		f.requireEmpty()
	})
}

func TestWaitIdleWaitsForTheTenantsRunningJobs(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.addEach("a1")
		g := newGate()
		stop := f.run(f.worker(queue.WorkerOptions{}, g.hold))
		receive(t, g.entered)
		require.NoError(t, f.q.Tenant("b").WaitIdle(t.Context()))
		for _, wait := range []func(context.Context) error{f.q.WaitIdle, f.q.Tenant("a").WaitIdle} {
			brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			require.ErrorIs(t, wait(brief), context.DeadlineExceeded)
			cancel()
		}
		g.results <- nil
		require.NoError(t, f.q.Tenant("a").WaitIdle(t.Context()))
		require.NoError(t, stop())

		f.addEach("a2")
		f.crash(1)
		require.NoError(t, f.q.WaitIdle(t.Context()), "a dead worker's job is not running")
	})
}

func TestACapHoldsAcrossWorkersAndACrash(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		require.NoError(t, f.q.Tenant("a").SetCap(t.Context(), 2))
		f.addEach("a1 a2 a3 a4")
		f.crash(2)
		g := newGate()
		stop := f.run(f.worker(queue.WorkerOptions{Concurrency: 10, Grace: -1}, func(ctx context.Context, j *job) error {
			if j.Tenant == "b" {
				return nil
			}
			return g.hold(ctx, j)
		}))
		assert.ElementsMatch(t, []string{"a1", "a2"}, []string{receive(t, g.entered).Args, receive(t, g.entered).Args})
		assert.Empty(t, f.work())
		g.results <- nil
		assert.Equal(t, "a3", receive(t, g.entered).Args)
		assert.Empty(t, f.work())
		require.NoError(t, f.q.Tenant("a").SetCap(t.Context(), 0))
		f.work()
		require.NoError(t, stop())
		f.work()
		f.requireEmpty()
	})
}

func TestDeleteJobsLeavesNoTraceOfTheTenant(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		a := queue.ForTenant("a")
		f.add("dead", a, queue.Expiry(time.Second), queue.Unique("k"))
		f.Advance(time.Minute)
		f.add("running", a)
		g := newGate()
		stop := f.run(f.worker(queue.WorkerOptions{}, g.hold))
		receive(t, g.entered)
		require.NoError(t, f.q.Pause(t.Context()))
		f.add("scheduled", a, queue.After(time.Hour), queue.Unique("k"))
		f.addMany(400, a)
		f.addEach("b1")

		n, err := f.q.Tenant("a").DeleteJobs(t.Context())
		require.NoError(t, err)
		assert.Equal(t, 403, n)
		require.NoError(t, f.q.WaitIdle(t.Context()), "the running handler is cancelled")
		require.NoError(t, stop())
		require.NoError(t, f.q.Resume(t.Context()))
		f.Advance(time.Hour)
		assert.Equal(t, "b1", f.work())
		f.requireEmpty()
	})
}

func TestWorkersFinishAnInterruptedDelete(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		a, key := queue.ForTenant("a"), queue.Unique("k")
		f.addMany(400, a)
		f.add("deleted", a, key)
		f.LoseNextReply()
		_, err := f.q.Tenant("a").DeleteJobs(t.Context())
		require.Error(t, err)
		fresh := f.add("fresh", a, key)
		assert.False(t, fresh.Duplicate, "a deleted job holds no key")
		assert.Equal(t, queue.Enqueued{ID: fresh.ID, Duplicate: true}, f.add("twin", a, key))
		assert.Equal(t, "fresh", f.work())
		f.requireEmpty()
	})
}

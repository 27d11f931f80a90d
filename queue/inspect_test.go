package queue_test

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/queue"
)

// sharded runs a test on a queue with one shard, and on one with three.
func sharded(t *testing.T, test func(t *testing.T, f fixture)) {
	t.Helper()
	t.Parallel()
	for _, shards := range []int{1, 3} {
		t.Run(strconv.Itoa(shards), func(t *testing.T) {
			testenv.Run(t, func(t *testing.T, env *testenv.Env) { test(t, open(t, env, queue.Options{Shards: shards})) })
		})
	}
}

func (f fixture) killReady() {
	f.t.Helper()
	f.drain(f.worker(queue.WorkerOptions{Concurrency: 50}, func(context.Context, *job) error { return queue.Permanent(errBusy) }))
}

func (f fixture) stats() queue.Stats {
	f.t.Helper()
	s, err := f.q.Stats(f.t.Context())
	require.NoError(f.t, err)
	return s
}

func (f fixture) get(id string) queue.JobInfo {
	f.t.Helper()
	j, err := f.q.Get(f.t.Context(), id)
	require.NoError(f.t, err)
	return j
}

type lister func(context.Context, queue.State, queue.Cursor, int) ([]queue.JobInfo, queue.Cursor, error)

// listed reads every page, two jobs at a time.
func (f fixture) listed(list lister, state queue.State) (notes []string) {
	f.t.Helper()
	for at, more := queue.Cursor(""), true; more; more = at != "" {
		page, next, err := list(f.t.Context(), state, at, 2)
		require.NoError(f.t, err)
		require.LessOrEqual(f.t, len(page), 2)
		for _, j := range page {
			require.Equal(f.t, state, j.State)
			require.Equal(f.t, state, f.get(j.ID).State)
			notes = append(notes, strings.Trim(string(j.Args), `"`))
		}
		at = next
	}
	return notes
}

func TestEveryStateCanBeCountedAndListed(t *testing.T) {
	sharded(t, func(t *testing.T, f fixture) {
		ctx := t.Context()
		f.addEach("a-done b-done")
		f.work()
		f.Advance(time.Minute)
		f.addEach("a-dead1 b-dead")
		f.killReady()
		f.Advance(time.Second)
		f.addEach("a-dead2")
		f.killReady()
		f.addEach("a-run1 a-run2 b-run")
		g := newGate()
		w := f.worker(queue.WorkerOptions{Concurrency: 3, Grace: -1}, g.hold)
		require.NoError(t, note.Repeat(w, "daily", queue.Cron("@daily", time.UTC), "", queue.ForTenant("z")))
		stop := f.run(w)
		for range 3 {
			receive(t, g.entered)
		}
		f.addEach("a1 b1 a2 a3")
		f.Advance(5 * time.Second)
		f.addEach("a0", queue.WithPriority(queue.High))
		f.addEach("a-later c-later", queue.After(time.Hour))
		f.addMany(3)
		require.NoError(t, f.q.Tenant("idle").Pause(ctx))

		s := f.stats()
		assert.Equal(t, queue.Counts{Ready: 8, Scheduled: 2, Running: 3, Dead: 3}, s.Counts)
		assert.Equal(t, []int64{2, 3}, []int64{s.Done, s.Failed})
		minute := f.Now().Truncate(time.Minute)
		assert.Equal(t, []queue.Minute{{Start: minute.Add(-time.Minute), Done: 2}, {Start: minute, Failed: 3}}, s.History[58:])
		age, err := f.q.OldestReady(ctx)
		require.NoError(t, err)
		assert.Equal(t, 5*time.Second, age)

		tenants, err := f.q.Tenants(ctx, 10)
		require.NoError(t, err)
		assert.Equal(t, []queue.TenantStats{
			{Tenant: "a", Counts: queue.Counts{Ready: 4, Scheduled: 1, Running: 2, Dead: 2}, Weight: 1},
			{Counts: queue.Counts{Ready: 3}, Weight: 1},
			{Tenant: "b", Counts: queue.Counts{Ready: 1, Running: 1, Dead: 1}, Weight: 1},
			{Tenant: "idle", Paused: true, Weight: 1},
		}, tenants)

		for state, want := range map[queue.State][2]string{
			queue.Ready:     {"a0 a1 a2 a3", "b1 0 1 2"},
			queue.Scheduled: {"a-later", "c-later"},
			queue.Running:   {"a-run1 a-run2", "b-run"},
			queue.Dead:      {"a-dead2 a-dead1", "b-dead"},
		} {
			assert.Equal(t, strings.Fields(want[0]), f.listed(f.q.Tenant("a").List, state))
			assert.ElementsMatch(t, strings.Fields(want[0]+" "+want[1]), f.listed(f.q.List, state))
		}

		workers, err := f.q.Workers(ctx)
		require.NoError(t, err)
		require.Len(t, workers, 1)
		assert.Equal(t, []int{os.Getpid(), 3, 3}, []int{workers[0].PID, workers[0].Concurrency, workers[0].Running})
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			entries, err := f.q.Periodic(ctx)
			require.NoError(c, err)
			assert.Equal(c, []queue.PeriodicInfo{
				{Kind: "note", Tenant: "z", Name: "daily", Schedule: "@daily UTC", Next: time.Date(2026, 1, 6, 0, 0, 0, 0, time.UTC)},
			}, entries)
		}, 30*time.Second, 5*time.Millisecond)
		require.NoError(t, stop())
	})
}

func TestCancelAndRunNow(t *testing.T) {
	sharded(t, func(t *testing.T, f fixture) {
		ctx, a := t.Context(), queue.ForTenant("a")
		running := f.add("running", a, queue.Unique("r")).ID
		g := newGate()
		stop := f.run(f.worker(queue.WorkerOptions{}, g.hold))
		receive(t, g.entered)
		require.NoError(t, f.q.Pause(ctx))
		first := f.add("first", a, queue.Unique("f")).ID
		f.Advance(time.Second)
		f.add("kept", a)
		last, later := f.add("last", a).ID, f.add("later", a, queue.After(time.Hour)).ID
		sooner, alone := f.add("sooner", a, queue.After(time.Hour)).ID, f.add("alone", queue.ForTenant("b")).ID
		assert.Equal(t, f.Now().Add(time.Hour), f.get(" "+later+"\n").At)

		for _, id := range []string{running, first, last, later, alone} {
			require.NoError(t, f.q.Cancel(ctx, id))
		}
		require.ErrorIs(t, f.q.Cancel(ctx, first), redkit.ErrNotFound)
		require.ErrorIs(t, f.q.Cancel(ctx, "no such id"), redkit.ErrNotFound)
		require.ErrorIs(t, f.q.Retry(ctx, sooner), redkit.ErrConflict)
		require.NoError(t, f.q.RunNow(ctx, sooner))
		require.NoError(t, f.q.WaitIdle(ctx), "the handler's context ends")
		require.NoError(t, stop())
		assert.Equal(t, queue.Counts{Ready: 2}, f.stats().Counts)
		age, err := f.q.OldestReady(ctx)
		require.NoError(t, err)
		assert.Zero(t, age, "a cancelled job is not the oldest")

		require.NoError(t, f.q.Resume(ctx))
		assert.Equal(t, "kept sooner", f.work())
		f.requireEmpty()
	})
}

func TestDeadJobsCanBeRetriedAndDeleted(t *testing.T) {
	sharded(t, func(t *testing.T, f fixture) {
		ctx, a := t.Context(), queue.ForTenant("a")
		taken, expired := f.add("taken", a, queue.Unique("k")).ID, f.add("expired", a, queue.Expiry(time.Second), queue.Unique("e")).ID
		doomed := f.add("doomed", a).ID
		f.addMany(300, queue.ForTenant("b"))
		f.Advance(time.Minute)
		f.killReady()
		j := f.get(taken)
		assert.Equal(t, []string{"busy", "a", "1"}, []string{j.LastError, j.Tenant, strconv.Itoa(j.Attempt)})
		assert.Equal(t, f.Now(), j.At)

		f.add("holder", a, queue.Unique("k"))
		require.ErrorIs(t, f.q.Retry(ctx, taken), redkit.ErrConflict)
		require.ErrorIs(t, f.q.Cancel(ctx, doomed), redkit.ErrConflict)
		require.NoError(t, f.q.Delete(ctx, doomed))
		n, err := f.q.Tenant("a").RetryDead(ctx)
		require.NoError(t, err)
		assert.Equal(t, 1, n)
		assert.Equal(t, queue.Enqueued{ID: expired, Duplicate: true}, f.add("twin", a, queue.Unique("e")))
		assert.Equal(t, "holder expired", f.work())

		n, err = f.q.RetryDead(ctx)
		require.NoError(t, err)
		assert.Equal(t, 301, n)
		f.killReady()
		n, err = f.q.DeleteDead(ctx)
		require.NoError(t, err)
		assert.Equal(t, 301, n)
		f.requireEmpty()
	})
}

func TestACorruptJobCanBeSeenAndDeleted(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		id := f.add("x", queue.ForTenant("a")).ID
		require.NoError(t, f.Client.HSet(t.Context(), f.Namespace.Sub("queue").Tagged("mail").Key("jobs"), id, "junk").Err())
		f.work()
		j := f.get(id)
		assert.True(t, j.Corrupt && j.State == queue.Dead && j.Tenant == "a" && string(j.Args) == "junk", j)
		require.ErrorContains(t, f.q.Retry(t.Context(), id), "corrupt")
		require.NoError(t, f.q.Delete(t.Context(), id))
		f.requireEmpty()
		_, _, err := f.q.List(t.Context(), queue.Ready, "9.0.0", 1)
		require.ErrorIs(t, err, redkit.ErrInvalid)
	})
}

func TestAnEvictingServerIsReported(t *testing.T) {
	t.Parallel()
	f := open(t, testenv.Real(t, "--maxmemory", "1gb"), queue.Options{})
	for _, policy := range []string{"noeviction", "allkeys-lru"} {
		require.NoError(t, f.Client.ConfigSet(t.Context(), "maxmemory-policy", policy).Err())
		var log bytes.Buffer
		f.drain(f.worker(queue.WorkerOptions{Logger: slog.New(slog.NewTextHandler(&log, nil))}, nil))
		if policy == "noeviction" {
			assert.Empty(t, log.String()+f.stats().EvictionRisk)
		} else {
			assert.Regexp(t, "ERROR.*allkeys-lru", log.String())
			assert.Equal(t, policy, f.stats().EvictionRisk)
		}
	}
}

func TestEnqueueCanWaitForAReplica(t *testing.T) {
	t.Parallel()
	f := open(t, testenv.Real(t, "--repl-diskless-sync-delay", "0"), queue.Options{})
	proxy := testenv.NewProxy(t, f.Addr)
	host, port, _ := strings.Cut(proxy.Addr, ":")
	replica := testenv.Real(t, "--replicaof", host, port)
	wait, jobs := queue.WaitForReplicas(1), f.Namespace.Sub("queue").Tagged("mail").Key("jobs")
	var id string
	require.Eventually(t, func() bool {
		got, err := note.Enqueue(t.Context(), f.q, "x", wait, queue.IdempotencyKey("first"))
		id = got.ID
		return err == nil
	}, 30*time.Second, time.Millisecond)
	assert.True(t, replica.Client.HExists(t.Context(), jobs, id).Val())

	proxy.Silence()
	f.add("unconfirmed", queue.IdempotencyKey("second"))
	// A new connection has written nothing, so a bare WAIT on it would pass.
	fresh, _ := f.Proxied()
	_, err := note.Enqueue(t.Context(), f.on(fresh, queue.Options{}).q, "unconfirmed", wait, queue.IdempotencyKey("second"))
	require.ErrorIs(t, err, redkit.ErrOutcomeUnknown)
	require.ErrorContains(t, err, "0 of 1 replicas")
	assert.Equal(t, 2, f.stats().Ready)
}

func TestOnEnqueueSeesEachJobAndItsResult(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		var results []string
		f = f.on(f.Client, queue.Options{OnEnqueue: func(_ context.Context, j *queue.Outgoing) func(queue.Enqueued, error) {
			j.Meta["seen"] = j.Queue + " " + j.Kind + " " + j.Tenant
			return func(got queue.Enqueued, _ error) { results = append(results, got.ID) }
		}})
		f.add("x", queue.ForTenant("a"), queue.WithMeta("own", "1"))
		f.addMany(1)
		jobs := f.waiting()
		assert.Equal(t, []string{jobs[0].ID, jobs[1].ID}, results)
		assert.Equal(t, map[string]string{"own": "1", "seen": "mail note a"}, jobs[0].Meta)

		f.work()
		r := f.replica(queue.Every(time.Hour), nil)
		r.ran(time.UTC)
		f.Advance(time.Hour)
		r.ran(time.UTC)
		require.Len(t, results, 3)
		assert.NotEmpty(t, results[2], "a periodic job")
	})
}

func TestActionsInOneBatchKeepTheCounts(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		var actions []func() error
		for i := range 60 {
			tenant := queue.ForTenant(strconv.Itoa(i % 3))
			ready, later := f.add("cancelled", tenant).ID, f.add("run", tenant, queue.After(time.Hour)).ID
			actions = append(actions, func() error { return f.q.Cancel(t.Context(), ready) }, func() error { return f.q.RunNow(t.Context(), later) })
		}
		var group sync.WaitGroup
		for _, action := range actions {
			group.Go(func() { assert.NoError(t, action()) })
			group.Go(func() { assert.ErrorIs(t, f.q.Cancel(t.Context(), strings.Repeat("-", 22)), redkit.ErrNotFound) })
		}
		group.Wait()
		assert.Equal(t, queue.Counts{Ready: 60}, f.stats().Counts)
		assert.Equal(t, slices.Repeat([]string{"run"}, 60), strings.Fields(f.work()))
		f.requireEmpty()
	})
}

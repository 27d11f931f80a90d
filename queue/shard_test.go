package queue_test

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/queue"
)

func TestShardsKeepATenantsOrderAndKeys(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		f := open(t, env, queue.Options{Shards: 4})
		f.addEach("a1 b1 a2 c1 a3")
		f.addMany(8)
		for i := range 8 {
			assert.Equal(t, i > 0, f.add("unique", queue.Unique("k")).Duplicate)
		}
		holding := 0
		for _, key := range f.Keys() {
			holding += strings.Count(key, ":jobs")
		}
		assert.Equal(t, 4, holding)
		require.NoError(t, f.q.Tenant("").Pause(t.Context()))
		require.ErrorIs(t, f.q.Tenant("").SetCap(t.Context(), 1), redkit.ErrInvalid)
		assert.Regexp(t, "a1.*a2.*a3", f.work())
		require.NoError(t, f.q.Tenant("").Resume(t.Context()))

		followUps := 0
		report := f.drain(f.worker(queue.WorkerOptions{}, func(context.Context, *job) error {
			if followUps++; followUps < 20 {
				f.add("next")
			}
			return nil
		}))
		assert.Equal(t, 9+19, report.Done)
		f.requireEmpty()
	})
}

func TestAProcessWithOtherShardsIsRefused(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		f := open(t, env, queue.Options{Shards: 2})
		f.add("x")
		stored := f.Keys()
		for _, shards := range []int{1, 5} {
			other := f.on(f.Client, queue.Options{Shards: shards})
			for range shards {
				_, err := note.Enqueue(t.Context(), other.q, "y")
				require.ErrorIs(t, err, redkit.ErrConflict)
			}
			require.ErrorIs(t, other.worker(queue.WorkerOptions{}, nil).Run(t.Context()), redkit.ErrConflict)
		}
		assert.ElementsMatch(t, stored, f.Keys())
	})
}

func TestSeparateServers(t *testing.T) {
	t.Parallel()
	a, b, c := testenv.Real(t), testenv.Real(t), testenv.Real(t)
	over := func(clients ...redis.UniversalClient) fixture {
		q, err := queue.NewSharded(clients, "mail", nil)
		require.NoError(t, err)
		return fixture{Env: b, t: t, q: q, log: &notes{}}
	}
	f := over(a.Client, b.Client, c.Client)
	f.addMany(9)
	_, err := over(a.Client, c.Client, b.Client).worker(queue.WorkerOptions{}, nil).Drain(t.Context())
	require.ErrorIs(t, err, redkit.ErrConflict)
	f.work()

	// A process that starts while the first server hangs works with the others.
	hanging, proxy := a.Proxied()
	proxy.Silence()
	f = over(hanging, b.Client, c.Client)
	g := newGate()
	f.run(f.worker(queue.WorkerOptions{Lease: time.Second, Concurrency: 20, Grace: -1}, g.hold))
	added := 0
	for i := range 12 {
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		if _, err := note.Enqueue(ctx, f.q, strconv.Itoa(i)); err == nil {
			added++
		}
		cancel()
	}
	assert.GreaterOrEqual(t, added, 11, "only the call that finds out fails")
	for range added {
		receive(t, g.entered)
	}

	// A server that refuses outright costs no call.
	require.NoError(t, b.Client.ConfigSet(t.Context(), "maxmemory", "1").Err())
	f = over(a.Client, b.Client, c.Client)
	for range 6 {
		f.add("x")
	}
}

func TestTwoKeysNeedATenantOnShards(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		f, once := open(t, env, queue.Options{Shards: 4}), queue.IdempotencyKey("order-7")
		for i := range 4 {
			unique := queue.Unique(strconv.Itoa(i))
			_, err := note.Enqueue(t.Context(), f.q, "x", once, unique)
			assert.ErrorIs(t, err, redkit.ErrInvalid)
			assert.Equal(t, i > 0, f.add("x", once, unique, queue.ForTenant("a")).Duplicate)
		}
	})
}

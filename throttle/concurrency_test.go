package throttle_test

import (
	"context"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/throttle"
)

func newPlaces(t *testing.T, env *testenv.Env, rdb redis.UniversalClient, n int, lease time.Duration) *throttle.Concurrency {
	t.Helper()
	c, err := throttle.NewConcurrency(rdb, "jobs", n, &throttle.ConcurrencyOptions{Namespace: env.Namespace, Shards: 3, Lease: lease})
	require.NoError(t, err)
	env.Audit(c.Schema())
	return c
}

func tryPlace(t *testing.T, c *throttle.Concurrency, key string, want bool) *throttle.Lease {
	t.Helper()
	lease, ok, err := c.Acquire(t.Context(), key)
	require.NoError(t, err)
	require.Equal(t, want, ok, "%q", key)
	return lease
}

func waitForPlace(t *testing.T, c *throttle.Concurrency) *throttle.Lease {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	t.Cleanup(cancel)
	lease, err := c.Wait(ctx, "k")
	require.NoError(t, err)
	return lease
}

func TestEveryKeyHasItsOwnPlaces(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		c := newPlaces(t, env, env.Client, 2, 0)
		var leases []*throttle.Lease
		for _, key := range append([]string{strings.Repeat("long", 999)}, testenv.OddIDs...) {
			first := tryPlace(t, c, key, true)
			leases = append(leases, first, tryPlace(t, c, key, true), tryPlace(t, c, key, false))
			require.NoError(t, first.Release())
			assert.Equal(t, context.Canceled, context.Cause(first.Context()))
			leases = append(leases, tryPlace(t, c, key, true))
			require.NoError(t, first.Release())
			tryPlace(t, c, key, false)
		}
		for _, lease := range leases {
			require.NoError(t, lease.Release())
		}
		assert.Empty(t, env.Keys())
	})
}

func TestWaitersNeverExceedThePlaces(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		c := newPlaces(t, env, env.Client, 3, 0)
		var (
			wg     sync.WaitGroup
			inside atomic.Int64
		)
		for range 20 {
			wg.Go(func() {
				if lease, err := c.Wait(t.Context(), "k"); assert.NoError(t, err) {
					assert.LessOrEqual(t, inside.Add(1), int64(3))
					assert.NoError(t, env.Client.Ping(lease.Context()).Err())
					inside.Add(-1)
					assert.NoError(t, lease.Release())
				}
			})
		}
		wg.Wait()
	})
}

func TestUnrenewedPlaceIsFreeAtItsDeadline(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		c := newPlaces(t, env, env.Client, 1, time.Hour)
		ctx, cancel := context.WithCancel(t.Context())
		old, _, err := c.Acquire(ctx, "k")
		cancel()
		require.NoError(t, err)
		require.Error(t, old.Context().Err())

		short, stop := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer stop()
		_, err = c.Wait(short, "k")
		require.ErrorIs(t, err, context.DeadlineExceeded)

		key := env.Keys()[0]
		require.NoError(t, env.Client.Persist(t.Context(), key).Err())
		env.Advance(time.Hour - time.Microsecond)
		tryPlace(t, c, "k", false)
		assert.Positive(t, env.Client.PTTL(t.Context(), key).Val())
		env.Advance(time.Microsecond)
		tryPlace(t, c, "k", true)
		assert.EqualValues(t, 1, env.Client.ZCard(t.Context(), key).Val())
		require.NoError(t, old.Release())
		tryPlace(t, c, "k", false)
	})
}

func TestLeaseRenewsUntilItIsLost(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		const term = 600 * time.Millisecond
		c := newPlaces(t, env, env.Client, 1, term)
		lease := tryPlace(t, c, "k", true)
		key := env.Keys()[0]
		for range 5 {
			env.Advance(term / 2)
			require.Eventually(t, func() bool {
				held := env.Client.ZRangeWithScores(t.Context(), key, 0, 0).Val()
				return len(held) == 1 && int64(held[0].Score) == env.Now().Add(term).UnixMicro()
			}, 5*time.Second, 5*time.Millisecond)
			tryPlace(t, c, "k", false)
		}
		require.NoError(t, lease.Context().Err())
		env.Advance(term)
		<-lease.Context().Done()
		assert.ErrorIs(t, context.Cause(lease.Context()), throttle.ErrLeaseLost)
		tryPlace(t, c, "k", true)
	})
}

func TestPlaceIsHeldAfterTheCallersContextEnds(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		const term = 2 * time.Second
		c := newPlaces(t, env, env.Client, 1, term)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		lease, err := c.Wait(ctx, "k")
		cancel()
		require.NoError(t, err)
		assert.Equal(t, context.Canceled, context.Cause(lease.Context()))
		key := env.Keys()[0]
		for range 2 {
			env.Advance(term / 2)
			require.Eventually(t, func() bool {
				held := env.Client.ZRangeWithScores(t.Context(), key, 0, 0).Val()
				return len(held) == 1 && int64(held[0].Score) == env.Now().Add(term).UnixMicro()
			}, 5*time.Second, 5*time.Millisecond)
		}
		tryPlace(t, c, "k", false)
		require.NoError(t, lease.Release())
		tryPlace(t, c, "k", true)
	})
}

func TestClosingTheClientLosesTheLease(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		client := env.Connect(&redis.Options{})
		lease := tryPlace(t, newPlaces(t, env, client, 1, 2*time.Second), "k", true)
		require.NoError(t, client.Close())
		<-lease.Context().Done()
		assert.ErrorIs(t, context.Cause(lease.Context()), throttle.ErrLeaseLost)
		assert.ErrorIs(t, context.Cause(lease.Context()), redis.ErrClosed)
	})
}

func TestRenewalsEndWithTheLease(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		const term = 2 * time.Second
		for name, end := range map[string]func(*throttle.Lease, redis.UniversalClient){
			"released": func(lease *throttle.Lease, _ redis.UniversalClient) { require.NoError(t, lease.Release()) },
			"lost":     func(*throttle.Lease, redis.UniversalClient) { env.Advance(term) },
			"closed":   func(_ *throttle.Lease, client redis.UniversalClient) { require.NoError(t, client.Close()) },
		} {
			// The label tells this lease's goroutine from those of parallel tests.
			label := t.Name() + "/" + name
			renewing := func() bool {
				var profile strings.Builder
				assert.NoError(t, pprof.Lookup("goroutine").WriteTo(&profile, 1))
				return slices.ContainsFunc(strings.Split(profile.String(), "\n\n"), func(stack string) bool {
					return strings.Contains(stack, label) && strings.Contains(stack, "throttle.(*Lease)")
				})
			}
			client := env.Connect(&redis.Options{})
			var lease *throttle.Lease
			pprof.Do(t.Context(), pprof.Labels("lease", label), func(context.Context) {
				lease = tryPlace(t, newPlaces(t, env, client, 1, term), name, true)
			})
			require.Eventually(t, renewing, 10*time.Second, 10*time.Millisecond, name)
			end(lease, client)
			require.Eventually(t, func() bool { return !renewing() }, 10*time.Second, 50*time.Millisecond, name)
		}
	})
}

func TestCutOffLeaseEndsBeforeTheNextBegins(t *testing.T) {
	env := testenv.Real(t)
	env.Unfreeze()
	client, proxy := env.Proxied()
	lease := tryPlace(t, newPlaces(t, env, client, 1, 600*time.Millisecond), "k", true)
	proxy.Silence()
	waitForPlace(t, newPlaces(t, env, env.Client, 1, 100*time.Millisecond))
	assert.ErrorIs(t, context.Cause(lease.Context()), throttle.ErrLeaseLost)
}

func TestPlaceWhoseReplyIsLostIsHandedBack(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		c := newPlaces(t, env, env.Client, 1, time.Hour)
		require.NoError(t, tryPlace(t, c, "k", true).Release())
		env.LoseNextReply()
		_, ok, err := c.Acquire(t.Context(), "k")
		require.ErrorIs(t, err, redkit.ErrOutcomeUnknown)
		assert.False(t, ok)
		waitForPlace(t, c)
	})
}

// afterGrant runs a function between a write's reply and its delivery.
func afterGrant(f func()) redis.Hook {
	return testenv.AfterEach(func(cmd redis.Cmder) {
		if cmd.NoRetry() {
			f()
		}
	})
}

func TestPlaceWhoseCallerLeftIsHandedBack(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx, leave := context.WithCancel(t.Context())
		defer leave()
		client, left := env.Connect(&redis.Options{Addr: env.Addr}), make(chan struct{})
		client.AddHook(afterGrant(func() { leave(); <-left }))
		_, _, err := newPlaces(t, env, client, 1, time.Hour).Acquire(ctx, "k")
		close(left)
		require.ErrorIs(t, err, context.Canceled)
		waitForPlace(t, newPlaces(t, env, env.Client, 1, time.Hour))
	})
}

func TestGrantThatArrivesAfterItsTermIsRefused(t *testing.T) {
	env := testenv.Real(t)
	env.Unfreeze()
	client, rival := env.Connect(&redis.Options{Addr: env.Addr}), newPlaces(t, env, env.Client, 1, time.Second)
	client.AddHook(afterGrant(func() {
		_, err := rival.Wait(t.Context(), "k")
		assert.NoError(t, err)
	}))
	_, ok, err := newPlaces(t, env, client, 1, 400*time.Millisecond).Acquire(t.Context(), "k")
	require.ErrorContains(t, err, "too late")
	assert.False(t, ok)
}

func TestBadConcurrencyInputIsRefused(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		_, err := throttle.NewConcurrency(env.Client, "jobs", 0, nil)
		assert.ErrorIs(t, err, redkit.ErrInvalid)
		_, err = throttle.NewConcurrency(env.Client, "jobs", 1, &throttle.ConcurrencyOptions{Lease: 30})
		assert.ErrorIs(t, err, redkit.ErrInvalid)
		_, err = newPlaces(t, env, env.Client, 1, 0).Wait(t.Context(), "")
		assert.ErrorIs(t, err, redkit.ErrInvalid)
		assert.Zero(t, env.Scripts())
	})
}

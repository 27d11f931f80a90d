package throttle_test

import (
	"slices"
	"strconv"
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

func newLimiter(t *testing.T, env *testenv.Env, name string, p throttle.Policy) *throttle.Limiter {
	t.Helper()
	l, err := throttle.New(env.Client, name, p, &throttle.Options{Namespace: env.Namespace})
	require.NoError(t, err)
	env.Audit(l.Schema())
	return l
}

func allowN(t *testing.T, l *throttle.Limiter, key string, n int) throttle.Result {
	t.Helper()
	r, err := l.AllowN(t.Context(), key, n)
	require.NoError(t, err)
	return r
}

// hourly returns each algorithm, with a limit of n an hour.
func hourly(n int) map[string]throttle.Policy {
	f, s, b := throttle.FixedWindow(n, time.Hour), throttle.SlidingWindow(n, time.Hour), throttle.TokenBucket(n, time.Hour, n)
	return map[string]throttle.Policy{"fixed": f, "sliding": s, "bucket": b, "all": throttle.All(f, s, b)}
}

func TestRacingCallersGetExactlyTheLimit(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		for name, policy := range hourly(50) {
			var (
				wg      sync.WaitGroup
				allowed atomic.Int64
			)
			for range 4 {
				l := newLimiter(t, env, name, policy)
				for range 40 {
					wg.Go(func() {
						if r, err := l.Allow(t.Context(), "k"); assert.NoError(t, err) && r.Allowed {
							allowed.Add(1)
						}
					})
				}
			}
			wg.Wait()
			assert.EqualValues(t, 50, allowed.Load(), name)
		}
	})
}

func TestDeniedCallsChargeNothing(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		l := newLimiter(t, env, "l", throttle.All(throttle.FixedWindow(3, time.Minute), throttle.FixedWindow(10, time.Hour)))
		for range 49 {
			allowN(t, l, "k", 1)
		}
		assert.Equal(t, []throttle.Standing{
			{Denied: true, Limit: 3, RetryAfter: time.Minute, ResetAfter: time.Minute},
			{Limit: 10, Remaining: 7, ResetAfter: time.Hour},
		}, allowN(t, l, "k", 1).Policies)
	})
}

func TestEveryKeyHasItsOwnCounter(t *testing.T) {
	long := strings.Repeat("x", 1<<16)
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		l, err := throttle.New(env.Client, "}", hourly(1)["all"], &throttle.Options{Namespace: env.Namespace, Shards: 4})
		require.NoError(t, err)
		env.Audit(l.Schema())
		for _, want := range []bool{true, false} {
			for _, key := range append([]string{long + "a", long + "b"}, testenv.OddIDs...) {
				assert.Equal(t, want, allowN(t, l, key, 1).Allowed, "%.20q", key)
			}
		}
	})
}

func TestUsageSurvivesAChangeOfLimit(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		for name, policy := range hourly(10) {
			allowN(t, newLimiter(t, env, name, policy), "k", 6)
			assert.Equal(t, 13, allowN(t, newLimiter(t, env, name, hourly(20)[name]), "k", 1).Remaining, name)
			lower := newLimiter(t, env, name, hourly(5)[name])
			denied := allowN(t, lower, "k", 1)
			assert.False(t, denied.Allowed, name)
			assert.Zero(t, denied.Remaining, name)
			env.Advance(denied.RetryAfter - time.Microsecond)
			assert.False(t, allowN(t, lower, "k", 1).Allowed, name)
			env.Advance(time.Microsecond)
			assert.True(t, allowN(t, lower, "k", 1).Allowed, name)
		}
	})
}

func TestAlgorithmCanChangeOnLiveKeys(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		for _, want := range []int{9, 8} {
			for _, name := range []string{"fixed", "sliding", "bucket"} {
				assert.Equal(t, want, allowN(t, newLimiter(t, env, "l", hourly(10)[name]), "k", 1).Remaining, name)
			}
		}
	})
}

func TestLargestSlidingWindowFillsInOneCall(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		l := newLimiter(t, env, "l", throttle.SlidingWindow(10_000, time.Hour))
		assert.Equal(t, 1, allowN(t, l, "k", 9999).Remaining)
		env.Advance(time.Minute)
		assert.True(t, allowN(t, l, "k", 1).Allowed)
		env.Advance(allowN(t, l, "k", 1).RetryAfter)
		assert.Equal(t, 9998, allowN(t, l, "k", 1).Remaining)
	})
}

// The audit that ends the test finds any key that was not repaired.
func TestLostTTLsAreRepaired(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		for name, policy := range hourly(1) {
			l := newLimiter(t, env, name, policy)
			allowN(t, l, "k", 1)
			for _, key := range env.Client.Keys(t.Context(), "*{"+name+"}:use:*").Val() {
				require.True(t, env.Client.Persist(t.Context(), key).Val())
			}
			assert.False(t, allowN(t, l, "k", 1).Allowed)
		}
	})
}

func TestForeignDataIsAnErrorAndIsKept(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		l, err := throttle.New(env.Client, "l", hourly(5)["fixed"], &throttle.Options{Namespace: env.Namespace})
		require.NoError(t, err)
		require.NoError(t, env.Client.HSet(t.Context(), "test:throttle:{l}:use:hash", "a", "b").Err())
		require.NoError(t, env.Client.Set(t.Context(), "test:throttle:{l}:use:text", "hello", 0).Err())
		_, err = l.Allow(t.Context(), "hash")
		assert.ErrorContains(t, err, "WRONGTYPE")
		_, err = l.Allow(t.Context(), "text")
		assert.ErrorContains(t, err, "corrupt")
		assert.Equal(t, "b", env.Client.HGet(t.Context(), "test:throttle:{l}:use:hash", "a").Val())
		assert.Equal(t, "hello", env.Client.Get(t.Context(), "test:throttle:{l}:use:text").Val())
	})
}

func TestLostReplyChargesOnce(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		l := newLimiter(t, env, "l", hourly(5)["bucket"])
		env.LoseNextReply()
		r, err := l.Allow(t.Context(), "k")
		require.ErrorIs(t, err, redkit.ErrOutcomeUnknown)
		assert.False(t, r.Allowed)
		assert.Equal(t, 4, allowN(t, l, "k", 0).Remaining)
	})
}

func TestBadInputIsRefusedBeforeAnyIO(t *testing.T) {
	closed := redis.NewClient(&redis.Options{})
	require.NoError(t, closed.Close())
	for message, policy := range map[string]throttle.Policy{
		"zero value":  {},
		"no policies": throttle.All(),
		"n is 0":      throttle.FixedWindow(0, time.Second),
		"per is 60ns": throttle.FixedWindow(1, 60),
		"n is 10001":  throttle.SlidingWindow(10_001, time.Second),
		"burst is 0":  throttle.TokenBucket(1, time.Second, 0),
		"100 years":   throttle.TokenBucket(1, time.Hour, 1e6),
		"n is -1":     throttle.All(hourly(1)["fixed"], throttle.TokenBucket(-1, time.Second, 1)),
	} {
		_, err := throttle.New(closed, "l", policy, nil)
		assert.ErrorIs(t, err, redkit.ErrInvalid, message)
		assert.ErrorContains(t, err, message)
	}
	l, err := throttle.New(closed, "l", throttle.All(hourly(9)["fixed"], hourly(5)["bucket"]), nil)
	require.NoError(t, err)
	for key, cost := range map[string]int{"": 1, "negative": -1, "never fits": 6} {
		_, err := l.AllowN(t.Context(), key, cost)
		assert.ErrorIs(t, err, redkit.ErrInvalid, key)
	}
}

func TestManyPoliciesMakeShortBatches(t *testing.T) {
	t.Parallel()
	env := testenv.Real(t)
	l := newLimiter(t, env, "many", throttle.All(slices.Repeat([]throttle.Policy{throttle.FixedWindow(5, time.Hour)}, 16)...))
	const keys = 320
	for name, call := range map[string]func(key string, charge throttle.Result) error{
		"Peek": func(key string, _ throttle.Result) error {
			_, err := l.Peek(t.Context(), key)
			return err
		},
		"Refund": func(key string, charge throttle.Result) error { return l.Refund(t.Context(), key, charge, 1) },
	} {
		charge := allowN(t, l, "first", 1)
		require.NoError(t, call("first", charge)) // loads the script, as Scripts counts no EVAL
		before := env.Scripts()
		var group sync.WaitGroup
		for i := range keys {
			group.Go(func() { assert.NoError(t, call(strconv.Itoa(i), charge)) })
		}
		group.Wait()
		assert.GreaterOrEqual(t, env.Scripts()-before, keys/16, name)
	}
}

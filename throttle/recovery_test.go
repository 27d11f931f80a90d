package throttle_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/throttle"
)

const oneDay = 24 * time.Hour

func peek(t *testing.T, l *throttle.Limiter, key string) throttle.Result {
	t.Helper()
	r, err := l.Peek(t.Context(), key)
	require.NoError(t, err)
	return r
}

// requireTrueWait checks that only Peek is needed to learn when "k" is allowed.
func requireTrueWait(t *testing.T, env *testenv.Env, l *throttle.Limiter, longest time.Duration) {
	t.Helper()
	r := peek(t, l, "k")
	require.False(t, r.Allowed)
	require.LessOrEqual(t, r.RetryAfter, longest)
	require.LessOrEqual(t, r.ResetAfter, longest)
	env.Advance(r.RetryAfter - time.Microsecond)
	require.Equal(t, time.Microsecond, allowN(t, l, "k", 1).RetryAfter)
	env.Advance(time.Microsecond)
	require.True(t, allowN(t, l, "k", 1).Allowed)
}

func TestAChangedBucketRecoversInItsOwnTime(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		for name, oldRate := range map[string]int{"slower": 5000, "same rate": 10, "faster": 1} {
			t.Run(name, func(t *testing.T) {
				old := newLimiter(t, env, name, throttle.TokenBucket(oldRate, 10*time.Second, 1000))
				allowN(t, old, "k", 900)
				requireTrueWait(t, env, old.With(throttle.TokenBucket(10, 10*time.Second, 5)), 5*time.Second)
			})
		}
	})
}

func TestAskingUnderASlowerBucketCostsNothing(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		old := newLimiter(t, env, "l", throttle.TokenBucket(500, time.Second, 1000))
		lowered := old.With(throttle.TokenBucket(1, time.Second, 5))
		allowN(t, old, "asked", 900)
		allowN(t, old, "quiet", 900)
		require.False(t, allowN(t, lowered, "asked", 1).Allowed)
		env.Advance(2 * time.Second)
		assert.Equal(t, peek(t, lowered, "quiet"), peek(t, lowered, "asked"))
	})
}

// Otherwise a key could take turns between two views, and have no limit at all.
func TestASmallBucketForgivesNothingOfALargeOne(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		large := newLimiter(t, env, "l", throttle.TokenBucket(1, time.Second, 1000))
		small := large.With(throttle.TokenBucket(1, time.Second, 5))
		allowN(t, large, "k", 1000)
		require.False(t, allowN(t, small, "k", 1).Allowed)
		assert.Zero(t, remaining(t, large))

		env.Advance(time.Minute)
		charge := allowN(t, small, "k", 5)
		require.True(t, charge.Allowed)
		assert.Zero(t, remaining(t, small))
		require.NoError(t, small.Refund(t.Context(), "k", charge, 2))
		assert.Equal(t, 2, remaining(t, small))
		assert.Equal(t, 60, remaining(t, large))
	})
}

func TestAClockThatWasAheadLocksNobodyOut(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		policies, longest := hourly(3), map[string]time.Duration{"daily": oneDay, "monthly": 31 * oneDay}
		policies["daily"], policies["monthly"] = throttle.Daily(3, time.UTC), throttle.Monthly(3, time.UTC)
		for name, policy := range policies {
			t.Run(name, func(t *testing.T) {
				l := newLimiter(t, env, name, policy)
				env.Advance(100 * oneDay)
				charge := allowN(t, l, "k", 3)
				env.Advance(-100 * oneDay)
				requireTrueWait(t, env, l, max(longest[name], time.Hour))

				before := remaining(t, l)
				require.NoError(t, l.Refund(t.Context(), "k", charge, 3))
				assert.Equal(t, before, remaining(t, l), "the charge has come back already")
			})
		}
	})
}

func TestASmallStepBackGrantsNothing(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		policies := every(3)
		policies["monthly"] = throttle.Monthly(3, time.UTC)
		// The step crosses the start of a day and of a month.
		env.Advance(time.Date(2026, time.March, 1, 0, 0, 1, 0, time.UTC).Sub(env.Now()))
		for name, policy := range policies {
			l := newLimiter(t, env, name, policy)
			charge := allowN(t, l, "k", 3)
			env.Advance(-2 * time.Second)
			assert.False(t, allowN(t, l, "k", 1).Allowed, name)
			env.Advance(2 * time.Second)
			after := allowN(t, l, "k", 1)
			assert.False(t, after.Allowed, name)
			assert.GreaterOrEqual(t, after.ResetAfter, charge.ResetAfter-2*time.Second, name)
		}
	})
}

func TestAStepBackFromTheLongestDayGrantsNothing(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		l := newLimiter(t, env, "l", throttle.Daily(1, berlin))
		env.Advance(time.Date(2026, time.October, 25, 0, 0, 1, 0, berlin).Sub(env.Now()))
		allowN(t, l, "k", 1)
		env.Advance(-2 * time.Second)
		assert.Equal(t, 25*time.Hour, allowN(t, l, "k", 1).RetryAfter)
	})
}

func TestOnlyUsesFromTheFutureMoveInASlidingWindow(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		l := newLimiter(t, env, "l", throttle.SlidingWindow(10_000, time.Hour))
		allowN(t, l, "k", 1)
		env.Advance(50 * time.Minute)
		allowN(t, l, "k", 9999)
		env.Advance(-40 * time.Minute)
		assert.Equal(t, time.Hour, allowN(t, l, "k", 2).RetryAfter)
		requireTrueWait(t, env, l, time.Hour)
		assert.Equal(t, 10*time.Minute, allowN(t, l, "k", 1).RetryAfter)
	})
}

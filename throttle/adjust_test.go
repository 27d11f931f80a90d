package throttle_test

import (
	"context"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/throttle"
)

func every(n int) map[string]throttle.Policy {
	all := hourly(n)
	all["daily"], all["ever"] = throttle.Daily(n, time.UTC), throttle.Ever(n)
	return all
}

func remaining(t *testing.T, l *throttle.Limiter) int {
	t.Helper()
	return peek(t, l, "k").Remaining
}

func TestRefundGivesBackWhatWasCharged(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		for name, policy := range every(10) {
			l := newLimiter(t, env, name, policy)
			first, second := allowN(t, l, "k", 4), allowN(t, l, "k", 6)
			require.ErrorIs(t, l.Refund(t.Context(), "k", allowN(t, l, "k", 1), 1), redkit.ErrInvalid, "a denial charged nothing")
			require.ErrorIs(t, l.Refund(t.Context(), "k", first, 5), redkit.ErrInvalid)
			require.NoError(t, l.Refund(t.Context(), "k", second, 6))
			assert.Equal(t, 6, remaining(t, l), name)
			require.NoError(t, l.Refund(t.Context(), "k", first, 4))
			assert.Equal(t, 0, allowN(t, l, "k", 10).Remaining, name)
			assert.False(t, allowN(t, l, "k", 1).Allowed, name)
		}
	})
}

func TestRefundNeverReachesALaterWindow(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		policies := every(10)
		delete(policies, "ever")
		for name, policy := range policies {
			l := newLimiter(t, env, name, policy)
			old := allowN(t, l, "k", 5)
			env.Advance(old.ResetAfter)
			require.True(t, allowN(t, l, "k", 10).Allowed, name)
			require.NoError(t, l.Refund(t.Context(), "k", old, 5))
			assert.Zero(t, remaining(t, l), name)
		}
	})
}

func TestASlidingRefundFreesItsOwnEvents(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		l := newLimiter(t, env, "l", throttle.SlidingWindow(3, time.Minute))
		first := allowN(t, l, "k", 1)
		env.Advance(10 * time.Second)
		allowN(t, l, "k", 2)
		require.NoError(t, l.Refund(t.Context(), "k", first, 1))
		assert.Equal(t, time.Minute, allowN(t, l, "k", 2).RetryAfter)
	})
}

func TestBlockDeniesUnderEveryPolicyAndChargesNothing(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		for name, policy := range every(10) {
			l := newLimiter(t, env, name, policy)
			allowN(t, l, "k", 3)
			require.NoError(t, l.Block(t.Context(), "k", time.Second))
			require.NoError(t, l.Block(t.Context(), "k", time.Millisecond))
			for _, view := range []*throttle.Limiter{l, l.With(throttle.Unlimited())} {
				r := allowN(t, view, "k", 1)
				assert.True(t, r.Blocked && !r.Allowed && r.Remaining == 0, name)
				assert.Equal(t, time.Second, r.RetryAfter, name)
			}
			env.Advance(time.Second)
			assert.Equal(t, 6, allowN(t, l, "k", 1).Remaining, name)
		}
	})
}

func TestResetLeavesNoTrace(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		l := newLimiter(t, env, "l", throttle.Unlimited())
		for _, policy := range every(10) {
			allowN(t, l.With(policy), "k", 1)
		}
		require.NoError(t, l.Block(t.Context(), "k", time.Hour))
		require.NoError(t, l.Reset(t.Context(), "k"))
		assert.Equal(t, math.MaxInt, allowN(t, l, "k", math.MaxInt).Remaining)
		assert.Empty(t, env.Keys())
	})
}

func TestViewsShareCounters(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		for name, policy := range every(3) {
			free := newLimiter(t, env, name, policy)
			allowN(t, free, "k", 3)
			assert.Equal(t, 96, allowN(t, free.With(every(100)[name]), "k", 1).Remaining, name)
			assert.False(t, allowN(t, free, "k", 1).Allowed, name)
			_, err := free.With(throttle.Daily(1, nil)).Allow(t.Context(), "k")
			require.ErrorIs(t, err, redkit.ErrInvalid)
			require.ErrorContains(t, err, "zone")
		}
	})
}

func TestQuotasEndAtMidnightInTheirZone(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		l := newLimiter(t, env, "l", throttle.All(throttle.Daily(1, berlin), throttle.Monthly(2, berlin)))
		env.Advance(time.Date(2026, time.March, 29, 0, 0, 0, 0, berlin).Sub(env.Now()))
		for _, want := range []time.Duration{23 * time.Hour, 48 * time.Hour, 24 * time.Hour} {
			require.True(t, allowN(t, l, "k", 1).Allowed)
			require.Equal(t, want, allowN(t, l, "k", 1).RetryAfter)
			env.Advance(want - time.Microsecond)
			require.False(t, allowN(t, l, "k", 1).Allowed)
			env.Advance(time.Microsecond)
		}
	})
}

func TestWait(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		env.Unfreeze()
		l := newLimiter(t, env, "l", throttle.SlidingWindow(1, 20*time.Millisecond))
		first := allowN(t, l, "k", 1)
		second, err := l.Wait(t.Context(), "k")
		require.NoError(t, err)
		assert.True(t, second.Allowed)
		assert.GreaterOrEqual(t, second.At.Sub(first.At), 20*time.Millisecond)

		require.NoError(t, l.Block(t.Context(), "k", 2*time.Hour))
		soon, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		denial, err := l.Wait(soon, "k")
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.True(t, denial.Blocked)

		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(10*time.Millisecond, cancel)
		_, err = l.Wait(ctx, "k")
		require.ErrorIs(t, err, context.Canceled)

		once := l.With(throttle.Ever(1))
		allowN(t, once, "trial", 1)
		_, err = once.Wait(t.Context(), "trial")
		require.ErrorIs(t, err, redkit.ErrConflict)
	})
}

func TestShardsSpreadKeysAndKeepTheirCounts(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		l, err := throttle.New(env.Client, "l", throttle.FixedWindow(1, time.Hour), &throttle.Options{Namespace: env.Namespace, Shards: 4})
		require.NoError(t, err)
		env.Audit(l.Schema())
		for i := range 80 {
			assert.Equal(t, i < 40, allowN(t, l, strconv.Itoa(i%40), 1).Allowed)
		}
		tags := map[string]bool{}
		for _, key := range env.Keys() {
			tag, _, _ := strings.Cut(key, "}")
			tags[tag] = true
		}
		assert.Len(t, tags, 4)
	})
}

package throttle_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/throttle"
)

// A model is an algorithm in its plainest form, for one key.
type model interface {
	policy() throttle.Policy
	standing(now time.Time, cost int) throttle.Standing
	charge(now time.Time, cost int)
}

// A window keeps the time at which each use comes back.
type window struct {
	n     int
	per   time.Duration
	fixed bool
	back  []time.Time
}

func fixed(n int, per time.Duration) model   { return &window{n: n, per: per, fixed: true} }
func sliding(n int, per time.Duration) model { return &window{n: n, per: per} }

func (w *window) policy() throttle.Policy {
	if w.fixed {
		return throttle.FixedWindow(w.n, w.per)
	}
	return throttle.SlidingWindow(w.n, w.per)
}

func (w *window) standing(now time.Time, cost int) throttle.Standing {
	w.back = slices.DeleteFunc(w.back, func(back time.Time) bool { return !back.After(now) })
	s := throttle.Standing{Limit: w.n, Remaining: w.n - len(w.back)}
	if len(w.back) > 0 {
		s.ResetAfter = w.back[len(w.back)-1].Sub(now)
	}
	if s.Denied = cost > s.Remaining; s.Denied {
		s.RetryAfter = w.back[cost-s.Remaining-1].Sub(now)
	}
	return s
}

func (w *window) charge(now time.Time, cost int) {
	back := now.Add(w.per)
	if w.fixed && len(w.back) > 0 {
		back = w.back[0]
	}
	w.back = append(w.back, slices.Repeat([]time.Time{back}, cost)...)
}

// A day is a window that ends at the next midnight in a zone.
type day struct{ window }

var zone = time.FixedZone("", -(9*60+30)*60)

func daily(n int) model { return &day{window{n: n, fixed: true}} }

func (d *day) policy() throttle.Policy { return throttle.Daily(d.n, zone) }

func (d *day) charge(now time.Time, cost int) {
	year, month, date := now.In(zone).Date()
	d.per = time.Date(year, month, date+1, 0, 0, 0, 0, zone).Sub(now)
	d.window.charge(now, cost)
}

type total struct{ n, used int }

func ever(n int) model { return &total{n: n} }

func (e *total) policy() throttle.Policy      { return throttle.Ever(e.n) }
func (e *total) charge(_ time.Time, cost int) { e.used += cost }

func (e *total) standing(_ time.Time, cost int) throttle.Standing {
	s := throttle.Standing{Limit: e.n, Remaining: e.n - e.used, Denied: e.used+cost > e.n}
	if s.Denied {
		s.RetryAfter = throttle.Never
	}
	if e.used > 0 {
		s.ResetAfter = throttle.Never
	}
	return s
}

// A tokens keeps the exact instant, in microseconds, at which it is full again.
type tokens struct {
	n, burst int
	per      time.Duration
	full     *big.Rat
}

func bucket(n int, per time.Duration, burst int) model { return &tokens{n, burst, per, new(big.Rat)} }

func (b *tokens) policy() throttle.Policy { return throttle.TokenBucket(b.n, b.per, b.burst) }

// refill is how long n tokens take to come back.
func (b *tokens) refill(n int) *big.Rat {
	each := big.NewRat(b.per.Microseconds(), int64(b.n))
	return each.Mul(each, big.NewRat(int64(n), 1))
}

func (b *tokens) untilFull(now time.Time) *big.Rat {
	if left := new(big.Rat).Sub(b.full, big.NewRat(now.UnixMicro(), 1)); left.Sign() > 0 {
		return left
	}
	return new(big.Rat)
}

func ceil(r *big.Rat) int64 {
	return -new(big.Int).Div(new(big.Int).Neg(r.Num()), r.Denom()).Int64()
}

func (b *tokens) standing(now time.Time, cost int) throttle.Standing {
	left := b.untilFull(now)
	wait := max(0, ceil(new(big.Rat).Sub(left, b.refill(b.burst-cost))))
	return throttle.Standing{
		Denied: wait > 0, Limit: b.burst, Remaining: b.burst - int(ceil(new(big.Rat).Quo(left, b.refill(1)))),
		RetryAfter: time.Duration(wait) * time.Microsecond, ResetAfter: time.Duration(ceil(left)) * time.Microsecond,
	}
}

func (b *tokens) charge(now time.Time, cost int) {
	full := b.untilFull(now)
	b.full = full.Add(full, b.refill(cost)).Add(full, big.NewRat(now.UnixMicro(), 1))
}

// expect is the result of a call under all of models.
func expect(models []model, now time.Time, cost int, charges bool) throttle.Result {
	want := throttle.Result{At: now}
	want.Allowed = !slices.ContainsFunc(models, func(m model) bool { return m.standing(now, cost).Denied })
	if want.Allowed && charges {
		want.Cost = cost
	}
	for i, m := range models {
		s := m.standing(now, cost)
		if want.Allowed && charges {
			m.charge(now, cost)
			s = m.standing(now, 0)
		}
		if i == 0 || s.Remaining < want.Remaining {
			want.Limit, want.Remaining = s.Limit, s.Remaining
		}
		want.RetryAfter, want.ResetAfter = max(want.RetryAfter, s.RetryAfter), max(want.ResetAfter, s.ResetAfter)
		want.Policies = append(want.Policies, s)
	}
	return want
}

func TestEveryResultMatchesAnExactModel(t *testing.T) {
	const second, month = time.Second, 30 * 24 * time.Hour
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		for seed, models := range [][]model{
			{fixed(1, month)}, {fixed(5, second)}, {fixed(1000, time.Millisecond)},
			{sliding(1, month)}, {sliding(7, second)}, {sliding(300, time.Minute)},
			{bucket(1, month, 1)}, {bucket(3, second, 3)}, {bucket(7, time.Minute, 2)},
			{bucket(600_000, second, 600_000)}, {bucket(1_000_000, second, 10)}, {bucket(7_000_001, second, 100)},
			{bucket(999_999_937, month, 999_999_937)}, {bucket(999_999_999_999_989, month, 1e15)},
			{daily(5)}, {ever(40)}, {daily(9), ever(60), fixed(4, time.Hour)},
			{fixed(3, time.Minute), fixed(10, time.Hour)},
			{sliding(4, second), sliding(6, second)},
			{bucket(3, second, 5), sliding(9, 4*second), fixed(20, 15*second)},
		} {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				followModels(t, env, rand.New(rand.NewPCG(uint64(seed), 1)), models)
			})
		}
	})
}

// followModels makes random calls, at times that favour the edges.
func followModels(t *testing.T, env *testenv.Env, random *rand.Rand, models []model) {
	policy := models[0].policy()
	for _, m := range models[1:] {
		policy = throttle.All(policy, m.policy())
	}
	l := newLimiter(t, env, t.Name(), policy)
	capacity := expect(models, env.Now(), 0, false).Limit
	cost := 1
	for step := range 80 {
		var (
			got  throttle.Result
			err  error
			want throttle.Result
		)
		if random.IntN(6) == 0 {
			want = expect(models, env.Now(), 1, false)
			got, err = l.Peek(t.Context(), "k")
		} else {
			want = expect(models, env.Now(), cost, true)
			got, err = l.AllowN(t.Context(), "k", cost)
		}
		require.NoError(t, err)
		require.Equal(t, want, got, "step %d, cost %d", step, cost)

		if want.ResetAfter == throttle.Never {
			want.RetryAfter, want.ResetAfter = min(want.RetryAfter, 48*time.Hour), 48*time.Hour
		}
		if !want.Allowed && random.IntN(3) > 0 {
			env.Advance(want.RetryAfter - time.Duration(random.IntN(2))*time.Microsecond)
			continue
		}
		part := time.Duration(random.Int64N(int64(want.ResetAfter)/3 + 1))
		env.Advance([]time.Duration{0, 0, time.Microsecond, part, part, part, part, want.ResetAfter}[random.IntN(8)].Truncate(time.Microsecond))
		cost = []int{0, 1, 1, 1 + random.IntN(capacity), 1 + random.IntN(capacity/4+1), min(want.Remaining+1, capacity)}[random.IntN(6)]
	}
}

// A plan is a policy, and the longest that it needs to recover from empty.
type plan struct {
	policy   throttle.Policy
	recovery time.Duration
}

// planMakers returns, for each algorithm, a way to draw plans that share a counter.
func planMakers(random *rand.Rand) map[string]func() plan {
	amount := func() int { return []int{2, 3, 7, 60}[random.IntN(4)] }
	makers := map[string]func() plan{
		"fixed":   func() plan { return plan{throttle.FixedWindow(amount(), time.Minute), time.Minute} },
		"sliding": func() plan { return plan{throttle.SlidingWindow(amount(), time.Minute), time.Minute} },
		"daily":   func() plan { return plan{throttle.Daily(amount(), zone), 25 * time.Hour} },
		"monthly": func() plan { return plan{throttle.Monthly(amount(), zone), 31*oneDay + time.Hour} },
		"bucket": func() plan {
			b := &tokens{n: amount(), per: time.Minute, burst: amount()}
			return plan{b.policy(), time.Duration(ceil(b.refill(b.burst))) * time.Microsecond}
		},
	}
	makers["all"] = func() plan {
		f, s, b := makers["fixed"](), makers["sliding"](), makers["bucket"]()
		return plan{throttle.All(f.policy, s.policy, b.policy), max(f.recovery, s.recovery, b.recovery)}
	}
	return makers
}

func TestWaitsHoldThroughPolicyChangesAndClockSteps(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		for seed, name := range []string{"fixed", "sliding", "daily", "monthly", "bucket", "bucket", "bucket", "all", "all"} {
			t.Run(name, func(t *testing.T) {
				random := rand.New(rand.NewPCG(uint64(seed), 2))
				draw := planMakers(random)[name]
				l := newLimiter(t, env, t.Name(), draw().policy)
				for round := range 20 {
					followTwins(t, env, random, l, draw, fmt.Sprint(round))
				}
			})
		}
	})
}

// stepClock moves the clock either way. Redis expires a key at an instant, so a step
// back lengthens its TTL. The test's clock does not do that by itself.
func stepClock(t *testing.T, env *testenv.Env, d time.Duration) {
	env.Advance(d)
	if d >= 0 {
		return
	}
	for _, key := range env.Keys() {
		left := env.Client.PTTL(t.Context(), key).Val()
		require.NoError(t, env.Client.PExpire(t.Context(), key, left-d).Err())
	}
}

// followTwins gives two keys one history, of changing policies and clock steps.
// Then one of them asks, and the other keeps quiet.
func followTwins(t *testing.T, env *testenv.Env, random *rand.Rand, l *throttle.Limiter, draw func() plan, round string) {
	asked, quiet := "asked"+round, "quiet"+round
	upTo := func(d time.Duration) time.Duration {
		return time.Duration(random.Int64N(int64(d) + 1)).Truncate(time.Microsecond)
	}
	var p plan
	change := func() {
		p = draw()
		l = l.With(p.policy)
	}
	bounded := func(r throttle.Result) throttle.Result {
		require.LessOrEqual(t, max(r.RetryAfter, r.ResetAfter), p.recovery, "round %s", round)
		return r
	}
	for range 1 + random.IntN(4) {
		change()
		stands := bounded(peek(t, l, asked))
		require.Equal(t, stands, peek(t, l, quiet))
		cost := []int{0, 1, stands.Remaining, stands.Remaining}[random.IntN(4)]
		charge := bounded(allowN(t, l, asked, cost))
		require.Equal(t, charge, allowN(t, l, quiet, cost))
		require.Equal(t, cost == 0 || stands.Allowed, charge.Allowed, "round %s", round)
		stepClock(t, env, []time.Duration{0, upTo(p.recovery / 4), -upTo(time.Second), -upTo(3 * p.recovery)}[random.IntN(4)])
		if random.IntN(4) == 0 {
			change()
			require.NoError(t, l.Refund(t.Context(), asked, charge, min(charge.Cost, 1)))
			require.NoError(t, l.Refund(t.Context(), quiet, charge, min(charge.Cost, 1)))
		}
	}

	change()
	first := bounded(peek(t, l, asked))
	if !first.Allowed && random.IntN(2) == 0 {
		require.Equal(t, first, allowN(t, l, asked, 1), "round %s", round)
	}
	waited := []time.Duration{first.RetryAfter, first.ResetAfter, upTo(first.ResetAfter)}[random.IntN(3)]
	env.Advance(waited)
	later, other := peek(t, l, asked), bounded(peek(t, l, quiet))
	require.Equal(t, max(first.RetryAfter-waited, 0), later.RetryAfter, "round %s", round)
	require.Equal(t, first.ResetAfter-waited, later.ResetAfter, "round %s", round)
	require.GreaterOrEqual(t, later.Remaining, other.Remaining, "round %s", round)
	require.LessOrEqual(t, later.RetryAfter, other.RetryAfter, "round %s", round)
	require.LessOrEqual(t, later.ResetAfter, other.ResetAfter, "round %s", round)
	require.Equal(t, later.Allowed, allowN(t, l, asked, 1).Allowed, "round %s", round)
	require.NoError(t, l.Reset(t.Context(), asked))
	require.NoError(t, l.Reset(t.Context(), quiet))
}

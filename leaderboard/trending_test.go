package leaderboard_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/leaderboard"
)

func trendingOpen(t *testing.T, env *testenv.Env, name string, halfLife time.Duration, o *leaderboard.TrendingOptions) *leaderboard.Trending {
	t.Helper()
	opts := instance.Options(o)
	opts.Namespace = env.Namespace
	list, err := leaderboard.NewTrending(env.Client, name, halfLife, &opts)
	require.NoError(t, err)
	env.Audit(list.Schema())
	return list
}

func trendingHeld(t *testing.T, env *testenv.Env) (members int64) {
	t.Helper()
	for _, key := range env.Keys() {
		if strings.Contains(key, ":scores:") {
			members += env.Client.ZCard(t.Context(), key).Val()
		}
	}
	return members
}

func TestTrendingMatchesAModelOverTenYears(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx, list, random := t.Context(), trendingOpen(t, env, "t", time.Second, nil), rand.New(rand.NewPCG(7, 8))
		model := map[string]float64{}
		for step := range 160 {
			wait := time.Duration(random.IntN(8e6)) * time.Microsecond
			if step == 80 {
				wait = 10 * 366 * 24 * time.Hour
			}
			env.Advance(wait)
			for member := range model {
				if model[member] *= math.Exp2(-wait.Seconds()); model[member] < 1e-6 {
					delete(model, member)
				}
			}
			member, weight := testenv.OddIDs[random.IntN(12)], math.Pow(10, random.Float64()*18-6)
			if random.IntN(8) == 0 {
				require.NoError(t, list.Remove(ctx, member))
				delete(model, member)
			} else {
				model[member] += weight
				score, err := list.Add(ctx, member, weight)
				require.NoError(t, err)
				require.InEpsilon(t, model[member], score, 1e-13)
			}
			require.EqualValues(t, len(model), trendingHeld(t, env))

			member = testenv.OddIDs[random.IntN(12)]
			score, err := list.Score(ctx, member)
			require.NoError(t, err)
			require.InDelta(t, model[member], score, model[member]*1e-13)
			want := slices.Sorted(maps.Values(model))
			best, err := list.Top(ctx, 4)
			require.NoError(t, err)
			require.Len(t, best, min(4, len(want)))
			for i, e := range best {
				require.Equal(t, want[len(want)-1-i], model[e.Member])
				require.InEpsilon(t, model[e.Member], e.Score, 1e-13)
				require.Equal(t, i+1, e.Rank)
			}
			if step%4 == 0 {
				all := everything(t, list.All(ctx))
				require.Len(t, all, len(model))
				for _, s := range all {
					require.InEpsilon(t, model[s.Member], s.Score, 1e-13)
				}
			}
		}
	})
}

func TestTrendingImportsThenFadesInBoundedSteps(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx, list := t.Context(), trendingOpen(t, env, "t", time.Hour, nil)
		var scores []leaderboard.TrendingScore
		for i := range 250 {
			scores = append(scores, leaderboard.TrendingScore{Member: strconv.Itoa(i), Score: 2, At: env.Now().Add(-time.Hour)})
		}
		scores[0].Score = 2e6
		report, err := list.Import(ctx, sequence(scores...), nil)
		require.NoError(t, err)
		assert.Equal(t, redkit.ImportReport{Added: 250}, report)
		for _, key := range env.Keys() {
			assert.InDelta(t, math.Log2(1e12), env.Client.TTL(ctx, key).Val().Hours(), 1.1, "%s lasts until the best member fades", key)
		}
		best, err := list.Top(ctx, 3)
		require.NoError(t, err)
		assert.Equal(t, []int{1, 2, 2}, []int{best[0].Rank, best[1].Rank, best[2].Rank})

		exported := everything(t, list.All(ctx))
		env.Advance(time.Minute)
		report, err = list.Import(ctx, sequence(append(exported,
			leaderboard.TrendingScore{Member: "1", Score: 9, At: env.Now()},
			leaderboard.TrendingScore{Member: "early", Score: 9, At: env.Now().Add(2 * time.Hour)})...), nil)
		require.NoError(t, err)
		assert.Equal(t, []int{0, 250, 2}, []int{report.Added, report.Unchanged, report.Conflicts})

		env.Advance(21 * time.Hour)
		assert.Len(t, everything(t, list.All(ctx)), 1)
		for _, held := range []int{150, 50, 1} {
			require.NoError(t, errorOf(list.Add(ctx, "0", 1)))
			assert.EqualValues(t, held, trendingHeld(t, env))
		}
		require.NoError(t, list.Remove(ctx, "0"))
		assert.Empty(t, env.Keys())
	})
}

func TestTrendingCountsRacingAddsAcrossEras(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		list, want := trendingOpen(t, env, "t", time.Second, nil), 0.0
		for range 14 {
			env.Advance(10 * time.Second)
			var wg sync.WaitGroup
			for range 16 {
				wg.Go(func() { assert.NoError(t, errorOf(list.Add(t.Context(), "a", 1))) })
			}
			wg.Wait()
			want = want/1024 + 16
			score, err := list.Score(t.Context(), "a")
			require.NoError(t, err)
			require.InEpsilon(t, want, score, 1e-13)
			require.EqualValues(t, 1, trendingHeld(t, env))
		}
	})
}

func TestTrendingRefusesBadInputAndAnotherHalfLife(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx, list, other := t.Context(), trendingOpen(t, env, "t", time.Hour, nil), trendingOpen(t, env, "t", time.Minute, nil)
		assert.ErrorIs(t, errorOf(leaderboard.NewTrending(env.Client, "t", 24, nil)), redkit.ErrInvalid)
		for _, weight := range []float64{0, -1, 1e13, math.NaN(), math.Inf(1)} {
			assert.ErrorIs(t, errorOf(list.Add(ctx, "a", weight)), redkit.ErrInvalid)
		}
		assert.ErrorIs(t, errorOf(list.Top(ctx, -1)), redkit.ErrInvalid)
		assert.ErrorIs(t, errorOf(list.Import(ctx, sequence(leaderboard.TrendingScore{Member: "a", Score: 1}), nil)), redkit.ErrInvalid)
		assert.Zero(t, env.Scripts())

		require.NoError(t, errorOf(list.Add(ctx, "a", 1e-6)))
		for _, err := range []error{
			errorOf(other.Add(ctx, "a", 1)), errorOf(other.Score(ctx, "a")), errorOf(other.Top(ctx, 1)), other.Remove(ctx, "a"),
		} {
			assert.ErrorIs(t, err, redkit.ErrConflict)
		}
	})
}

func TestTrendingMaxStaleServesCopiesUntilARemoval(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx, list := t.Context(), trendingOpen(t, env, "t", time.Hour, &leaderboard.TrendingOptions{MaxStale: time.Hour})
		for i, member := range []string{"old", "new"} {
			require.NoError(t, errorOf(list.Add(ctx, member, float64(1+i))))
			best, err := list.Top(ctx, 1)
			require.NoError(t, err)
			assert.Equal(t, "old", best[0].Member)
			clear(best)
		}
		require.NoError(t, list.Remove(ctx, "old"))
		best, err := list.Top(ctx, 1)
		require.NoError(t, err)
		assert.Equal(t, "new", best[0].Member)
	})
}

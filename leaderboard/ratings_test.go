package leaderboard_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/leaderboard"
)

func newRatings(t *testing.T, env *testenv.Env, name string, o *leaderboard.RatingsOptions) *leaderboard.Ratings {
	t.Helper()
	opts := instance.Options(o)
	opts.Namespace = env.Namespace
	r, err := leaderboard.NewRatings(env.Client, name, &opts)
	require.NoError(t, err)
	env.Audit(r.Schema())
	return r
}

func summary(t *testing.T, r *leaderboard.Ratings, item string) leaderboard.Summary {
	t.Helper()
	s, err := r.Get(t.Context(), item)
	require.NoError(t, err)
	return s
}

func TestRatingsMatchAModel(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		for i, o := range []leaderboard.RatingsOptions{
			{Min: 1, Max: 5, Step: 1}, {Min: -1, Max: 1, Step: 0.1}, {Min: 0, Max: 1e6, Step: 1}, {Min: 1e9, Max: 1e9 + 2, Step: 0.5},
		} {
			r, random := newRatings(t, env, strconv.Itoa(i), &o), rand.New(rand.NewPCG(3, 4))
			item, values := testenv.OddIDs[8+i], map[string]float64{}
			for range 50 {
				voter := testenv.OddIDs[random.IntN(len(testenv.OddIDs))]
				values[voter] = float64(random.IntN(int((o.Max-o.Min)/o.Step)+1)) * o.Step
				require.NoError(t, r.Rate(t.Context(), item, voter, o.Min+values[voter]))
			}
			var mean, variance float64
			for _, v := range values {
				mean += v / float64(len(values))
			}
			for _, v := range values {
				variance += (v - mean) * (v - mean) / float64(len(values))
			}
			got := summary(t, r, item)
			assert.Equal(t, item, got.Item)
			assert.Equal(t, len(values), got.Count)
			assert.InEpsilon(t, o.Min+mean, got.Mean, 1e-12)
			assert.InEpsilon(t, math.Sqrt(variance), got.StdDev, 1e-12)
			assert.Equal(t, leaderboard.Summary{Item: "unrated"}, summary(t, r, "unrated"))
		}
	})
}

func TestRacingChangesLeaveNoDrift(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		r := newRatings(t, env, "r", &leaderboard.RatingsOptions{Max: 1, Step: 0.1})
		var wg sync.WaitGroup
		for i := range 100 {
			wg.Go(func() {
				for _, value := range []float64{float64(i%11) / 10, 0.3} {
					assert.NoError(t, r.Rate(t.Context(), "item", strconv.Itoa(i/4), value))
				}
			})
		}
		wg.Wait()
		assert.Equal(t, leaderboard.Summary{Item: "item", Count: 25, Mean: 0.3}, summary(t, r, "item"))
	})
}

func TestAnotherScaleIsAConflict(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		stars, marks := newRatings(t, env, "r", nil), newRatings(t, env, "r", &leaderboard.RatingsOptions{Max: 10})
		require.NoError(t, stars.Rate(t.Context(), "item", "ann", 4))
		assert.ErrorIs(t, marks.Rate(t.Context(), "item", "ann", 9), redkit.ErrConflict)
		assert.ErrorIs(t, errorOf(marks.Get(t.Context(), "item")), redkit.ErrConflict)
		assert.Equal(t, leaderboard.Summary{Item: "item", Count: 1, Mean: 4}, summary(t, stars, "item"))
	})
}

func TestRatingsRefuseBadInputBeforeAnyIO(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		for _, o := range []leaderboard.RatingsOptions{
			{Min: 5, Max: 1}, {Step: -1}, {Step: 0.3}, {Max: 2e6}, {Max: math.Inf(1)}, {Step: math.NaN()},
		} {
			assert.ErrorIs(t, errorOf(leaderboard.NewRatings(env.Client, "r", &o)), redkit.ErrInvalid, "%+v", o)
		}
		r := newRatings(t, env, "r", nil)
		for _, value := range []float64{0, 6, 4.5, math.NaN(), math.Inf(1)} {
			assert.ErrorIs(t, r.Rate(t.Context(), "item", "ann", value), redkit.ErrInvalid, value)
		}
		assert.Zero(t, env.Scripts())
	})
}

package leaderboard_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/leaderboard"
)

// ratingsModel has the stars, from 1 to 5, by item and voter.
type ratingsModel map[[2]string]float64

func (m ratingsModel) summary(item string) leaderboard.Summary {
	var n, sum, squares float64
	for key, v := range m {
		if key[0] == item {
			n, sum, squares = n+1, sum+v, squares+v*v
		}
	}
	return leaderboard.Summary{Item: item, Count: int(n), Mean: sum / max(n, 1), StdDev: math.Sqrt(n*squares-sum*sum) / max(n, 1)}
}

func ratingsWilson(s leaderboard.Summary) float64 {
	const z = 1.96
	p, n := (s.Mean-1)/4, float64(s.Count)
	return 1 + 4*(p+z*z/(2*n)-z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n)))/(1+z*z/n)
}

func ratingsCompareTop(t *testing.T, got []leaderboard.RatingsEntry, all []leaderboard.Summary, score func(leaderboard.Summary) float64) {
	t.Helper()
	rounded := func(s leaderboard.Summary) float64 { return math.Round(score(s) * 1e9) }
	want := slices.DeleteFunc(slices.Clone(all), func(s leaderboard.Summary) bool { return s.Count == 0 })
	slices.SortFunc(want, func(a, b leaderboard.Summary) int {
		return cmp.Or(cmp.Compare(rounded(b), rounded(a)), cmp.Compare(b.Item, a.Item))
	})
	require.Len(t, got, min(5, len(want)))
	for i, e := range got {
		require.Equal(t, want[i], e.Summary)
		require.InDelta(t, score(want[i]), e.Score, 1e-12)
		require.Equal(t, 1+slices.IndexFunc(want, func(s leaderboard.Summary) bool { return rounded(s) == rounded(want[i]) }), e.Rank)
	}
}

func TestRatingsReadsMatchAModel(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx, r, random, model := t.Context(), newRatings(t, env, "r", nil), rand.New(rand.NewPCG(5, 6)), ratingsModel{}
		items, voters := testenv.OddIDs[2:11], testenv.OddIDs[9:13]
		for step := range 150 {
			item, voter := items[random.IntN(len(items))], voters[random.IntN(len(voters))]
			switch key, n := [2]string{item, voter}, random.IntN(20); {
			case n == 0:
				require.NoError(t, r.Remove(ctx, item))
				for _, voter := range voters {
					delete(model, [2]string{item, voter})
				}
			case n < 6:
				require.NoError(t, r.Withdraw(ctx, item, voter))
				delete(model, key)
			default:
				model[key] = float64(1 + random.IntN(5))
				require.NoError(t, r.Rate(ctx, item, voter, model[key]))
			}
			if step%5 != 0 {
				continue
			}
			var all []leaderboard.Summary
			own := map[string]float64{}
			for _, item := range items {
				all = append(all, model.summary(item))
				if v, ok := model[[2]string{item, voter}]; ok {
					own[item] = v
				}
			}
			page, err := r.GetMany(ctx, items)
			require.NoError(t, err)
			require.Equal(t, all, page)
			by, err := r.RatingsBy(ctx, voter, items)
			require.NoError(t, err)
			require.Equal(t, own, by)
			best, err := r.Top(ctx, 5)
			require.NoError(t, err)
			ratingsCompareTop(t, best, all, ratingsWilson)
			best, err = r.TopByMean(ctx, 5)
			require.NoError(t, err)
			ratingsCompareTop(t, best, all, func(s leaderboard.Summary) float64 { return s.Mean })
		}
		none, err := r.GetMany(ctx, nil)
		require.NoError(t, err)
		assert.Empty(t, none)
		for _, item := range items {
			require.NoError(t, r.Remove(ctx, item))
		}
		assert.Empty(t, env.Keys())
		require.NoError(t, r.Rate(ctx, "item", "ann", 1))
		require.NoError(t, r.Withdraw(ctx, "item", "ann"))
		assert.Empty(t, env.Keys())
	})
}

func TestRatingsSurviveExportAndImport(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx, r := t.Context(), newRatings(t, env, "r", &leaderboard.RatingsOptions{Min: -1, Max: 1, Step: 0.1})
		var want []leaderboard.Rating
		if env.Server != nil {
			env.Admin("config", "set", "hash-max-ziplist-entries", "16")
		}
		for i := range 250 {
			id, value := testenv.OddIDs[i%len(testenv.OddIDs)]+"/"+strconv.Itoa(i), float64(i%21-10)/10
			want = append(want, leaderboard.Rating{Item: id, Voter: "ann", Value: value}, leaderboard.Rating{Item: "a:b", Voter: id, Value: value})
		}
		report, err := r.Import(ctx, sequence(want...), nil)
		require.NoError(t, err)
		assert.Equal(t, redkit.ImportReport{Added: 500}, report)
		assert.ElementsMatch(t, want, everything(t, r.All(ctx)))

		require.NoError(t, r.Rate(ctx, "a:b", want[1].Voter, 1))
		report, err = r.Import(ctx, sequence(want[:4]...), nil)
		require.NoError(t, err)
		assert.Equal(t, []int{0, 3, 1}, []int{report.Added, report.Unchanged, report.Conflicts})
		assert.Equal(t, 250, summary(t, r, "a:b").Count)
	})
}

func TestRatingsMaxStaleServesCopiesUntilARemoval(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx, r := t.Context(), newRatings(t, env, "r", &leaderboard.RatingsOptions{MaxStale: time.Hour})
		best := func() string {
			entries, err := r.Top(ctx, 1)
			require.NoError(t, err)
			defer clear(entries)
			return entries[0].Item
		}
		require.NoError(t, r.Rate(ctx, "old", "ann", 3))
		assert.Equal(t, "old", best())
		require.NoError(t, r.Rate(ctx, "new", "ann", 5))
		assert.Equal(t, "old", best())
		require.NoError(t, r.Remove(ctx, "old"))
		assert.Equal(t, "new", best())
	})
}

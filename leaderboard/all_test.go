package leaderboard_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/leaderboard"
)

func TestAllOfALargeBoardHasRanksAndKeepsToItsDay(t *testing.T) {
	env := testenv.Real(t)
	b := openBoard(t, env, "b", leaderboard.Options{Periods: map[leaderboard.Period]time.Duration{leaderboard.Day: 0}})
	want := map[string]leaderboard.Entry{}
	for i := range 1100 {
		e := leaderboard.Entry{Member: strconv.Itoa(i), Score: float64(-(i / 2)), Rank: i/2*2 + 1}
		require.NoError(t, b.Set(t.Context(), e.Member, e.Score))
		if i%100 == 0 {
			e.Data = "about " + e.Member
			require.NoError(t, b.SetData(t.Context(), e.Member, e.Data))
		}
		want[e.Member] = e
	}
	today, got := b.Current(leaderboard.Day).All(t.Context()), map[string]leaderboard.Entry{}
	for e, err := range today {
		require.NoError(t, err)
		if got[e.Member] = e; len(got) == 1 {
			env.Advance(24 * time.Hour)
		}
	}
	assert.Equal(t, want, got)
	assert.Empty(t, everything(t, today), "a second pass starts in the new day")
}

func TestAllRatingsComeOnceHoweverTheyAreSpread(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		r, err := leaderboard.NewRatings(env.Client, "r", &leaderboard.RatingsOptions{Namespace: env.Namespace})
		require.NoError(t, err)
		var ratings []leaderboard.Rating
		for i := range 900 {
			id, value := strconv.Itoa(i), float64(1+i%5)
			odd := testenv.OddIDs[i%len(testenv.OddIDs)]
			ratings = append(ratings, leaderboard.Rating{Item: "crowded", Voter: id, Value: value},
				leaderboard.Rating{Item: id + odd[:min(len(odd), 20)], Voter: odd, Value: value})
		}
		require.NoError(t, errorOf(r.Import(t.Context(), sequence(ratings...), nil)))
		left := map[leaderboard.Rating]bool{}
		for _, rating := range ratings {
			left[rating] = true
		}
		for _, rating := range everything(t, r.All(t.Context())) {
			require.True(t, left[rating], rating)
			delete(left, rating)
		}
		assert.Empty(t, left)
	})
}

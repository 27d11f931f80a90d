package leaderboard_test

import (
	"iter"
	"math"
	"strconv"
	"sync"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/leaderboard"
)

type periods = map[leaderboard.Period]time.Duration

func scoresOf(t *testing.T, s reader) map[string]float64 {
	t.Helper()
	scores := map[string]float64{}
	for _, e := range everything(t, s.All(t.Context())) {
		scores[e.Member] = e.Score
	}
	return scores
}

func TestPeriodsTurnAtMidnightAndExpire(t *testing.T) {
	tokyo, err := time.LoadLocation("Asia/Tokyo")
	require.NoError(t, err)
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		b := openBoard(t, env, "b", leaderboard.Options{
			Zone: tokyo, Periods: periods{leaderboard.Day: time.Hour, leaderboard.Week: 0, leaderboard.Month: 0},
		})
		saturday := time.Date(2026, time.January, 31, 23, 59, 59, 999999000, tokyo)
		env.Advance(saturday.Sub(env.Now()))
		incr(t, b, "a", 1)
		env.Advance(time.Microsecond)
		incr(t, b, "a", 2)
		for s, want := range map[reader]float64{
			b: 3, b.Current(leaderboard.Day): 2, b.Current(leaderboard.Week): 3, b.Current(leaderboard.Month): 2,
			b.At(leaderboard.Day, saturday): 1, b.At(leaderboard.Month, saturday.UTC()): 1,
		} {
			assert.Equal(t, map[string]float64{"a": want}, scoresOf(t, s))
		}
		at := env.Namespace.Sub("leaderboard").Tagged("b")
		assert.Positive(t, env.Client.PTTL(t.Context(), at.Key("day", "2026-01-31", "scores")).Val())
		assert.EqualValues(t, -1, env.Client.PTTL(t.Context(), at.Key("week", "2026-01-26", "scores")).Val())
		env.Advance(time.Hour)
		assert.Empty(t, scoresOf(t, b.At(leaderboard.Day, saturday)))
	})
}

func TestWithdrawingAnOldVoteLeavesTheCurrentPeriodAlone(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		b := openBoard(t, env, "b", leaderboard.Options{Periods: periods{leaderboard.Day: 0, leaderboard.Month: 0}})
		require.NoError(t, errorOf(b.Vote(t.Context(), "a", "ann", 1)))
		env.Advance(24 * time.Hour)
		require.NoError(t, errorOf(b.ImportVotes(t.Context(), sequence(leaderboard.Vote{Member: "a", Voter: "bob", Value: 1, Cast: env.Now()}), nil)))
		for _, voter := range []string{"ann", "bob"} {
			require.NoError(t, errorOf(b.Vote(t.Context(), "a", voter, 0)))
		}
		assert.Empty(t, scoresOf(t, b.Current(leaderboard.Day)))
		assert.Equal(t, map[string]float64{"a": 0}, scoresOf(t, b.Current(leaderboard.Month)))
		assert.Equal(t, map[string]float64{"a": 0}, scoresOf(t, b))
	})
}

func TestAnOverflowInOnePeriodChangesNothing(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		b := openBoard(t, env, "b", leaderboard.Options{Periods: periods{leaderboard.Day: 0}})
		incr(t, b, "a", -(1 << 53))
		env.Advance(24 * time.Hour)
		incr(t, b, "a", 1<<53)
		for _, err := range []error{
			errorOf(b.Incr(t.Context(), "a", 1)), errorOf(b.Vote(t.Context(), "a", "ann", 1)),
			b.Set(t.Context(), "a", 1<<54), errorOf(b.KeepBest(t.Context(), "a", math.Inf(1))),
			errorOf(b.Current(leaderboard.Week).Top(t.Context(), 1)), errorOf(b.Range(t.Context(), 2, 1, 0, 1)),
		} {
			require.ErrorIs(t, err, redkit.ErrInvalid)
		}
		assert.Equal(t, map[string]float64{"a": 0}, scoresOf(t, b))
		assert.Empty(t, everything(t, b.AllVotes(t.Context())))
	})
}

func TestAnotherRuleForTiesIsAConflict(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		for stored := range leaderboard.FirstWins + 1 {
			name := strconv.Itoa(int(stored))
			incr(t, openBoard(t, env, name, leaderboard.Options{Ties: stored}), "a", 1)
			other := openBoard(t, env, name, leaderboard.Options{Ties: (stored + 1) % 3})
			require.ErrorIs(t, errorOf(other.Incr(t.Context(), "a", 1)), redkit.ErrConflict)
			require.ErrorIs(t, errorOf(other.Top(t.Context(), 1)), redkit.ErrConflict)
		}
	})
}

func TestRacingWritesKeepTheSetsForTiesInStep(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		for ties, last := range map[leaderboard.Ties]int{leaderboard.Dense: 1, leaderboard.FirstWins: 4} {
			b := openBoard(t, env, strconv.Itoa(last), leaderboard.Options{Ties: ties})
			var group sync.WaitGroup
			for i := range 200 {
				group.Go(func() { assert.NoError(t, errorOf(b.Incr(t.Context(), strconv.Itoa(i%4), 1))) })
			}
			group.Wait()
			require.NoError(t, b.Set(t.Context(), "low", -1))
			assert.Equal(t, leaderboard.Entry{Member: "low", Score: -1, Rank: last + 1}, get(t, b, "low"))
			assert.Len(t, top(t, b, 10), 5)
		}
	})
}

func sequence[T any](items ...T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

func TestABoardSurvivesExportAndImport(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx, from := t.Context(), openBoard(t, env, "from", leaderboard.Options{})
		to := openBoard(t, env, "to", leaderboard.Options{MaxStale: time.Hour})
		var votes []leaderboard.Vote
		for i := range 1200 {
			votes = append(votes, leaderboard.Vote{Member: strconv.Itoa(max(i-900, 0)), Voter: strconv.Itoa(i), Value: 1, Cast: env.Now()})
		}
		report, err := from.ImportVotes(ctx, sequence(votes...), nil)
		require.NoError(t, err)
		require.Equal(t, 1200, report.Added)
		require.NoError(t, from.SetData(ctx, "0", "title"))
		assert.Empty(t, top(t, to, 1))

		require.NoError(t, errorOf(to.Import(ctx, from.All(ctx), nil)))
		require.NoError(t, errorOf(to.ImportVotes(ctx, from.AllVotes(ctx), nil)))
		assert.Equal(t, []leaderboard.Entry{{Member: "0", Score: 901, Rank: 1, Data: "title"}}, top(t, to, 1))
		assert.Contains(t, everything(t, to.AllVotes(ctx)), leaderboard.Vote{Member: "0", Voter: "7", Value: 1, Cast: env.Now(), Counted: true})
		again, err := to.Vote(ctx, "0", "7", 1)
		require.NoError(t, err)
		assert.Equal(t, leaderboard.VoteResult{Previous: 1, Score: 901}, again)

		require.NoError(t, errorOf(to.Vote(ctx, "0", "7", -1)))
		report, err = to.Import(ctx, from.All(ctx), nil)
		require.NoError(t, err)
		assert.Equal(t, []int{0, 299, 1}, []int{report.Added, report.Unchanged, report.Conflicts})
		report, err = to.ImportVotes(ctx, sequence(votes...), nil)
		require.NoError(t, err)
		assert.Equal(t, []int{0, 1199, 1}, []int{report.Added, report.Unchanged, report.Conflicts})
	})
}

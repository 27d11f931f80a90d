package leaderboard_test

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/leaderboard"
)

func newBoard(t *testing.T, env *testenv.Env) *leaderboard.Board {
	t.Helper()
	b, err := leaderboard.New(env.Client, "b", &leaderboard.Options{Namespace: env.Namespace})
	require.NoError(t, err)
	env.Audit(b.Schema())
	return b
}

func incr(t *testing.T, b *leaderboard.Board, member string, by float64) float64 {
	t.Helper()
	score, err := b.Incr(t.Context(), member, by)
	require.NoError(t, err)
	return score
}

func get(t *testing.T, b *leaderboard.Board, member string) leaderboard.Entry {
	t.Helper()
	e, err := b.Get(t.Context(), member)
	require.NoError(t, err)
	return e
}

func top(t *testing.T, b *leaderboard.Board, n int) []leaderboard.Entry {
	t.Helper()
	entries, err := b.Top(t.Context(), n)
	require.NoError(t, err)
	return entries
}

func ranked(scores map[string]float64) []leaderboard.Entry {
	var entries []leaderboard.Entry
	for member, score := range scores {
		e := leaderboard.Entry{Member: member, Score: score, Rank: 1}
		for _, other := range scores {
			if other > score {
				e.Rank++
			}
		}
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b leaderboard.Entry) int { return cmp.Or(a.Rank-b.Rank, cmp.Compare(b.Member, a.Member)) })
	return entries
}

func TestScoresAreExact(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		b, scores := newBoard(t, env), map[string]float64{}
		for i, by := range []float64{0.1, 1.0 / 3, 1e9, 1e15, 1e-20, -1e-20, 5e-324, 123456789012345.5, 1 << 52, -(1 << 52)} {
			member := strconv.Itoa(i)
			for range 2 {
				scores[member] += by
				assert.Equal(t, scores[member], incr(t, b, member, by))
			}
		}
		for _, e := range ranked(scores) {
			assert.Equal(t, e, get(t, b, e.Member))
		}
		assert.Equal(t, ranked(scores), top(t, b, 100))
	})
}

func TestScoreThatWouldBeRoundedIsRefused(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		b := newBoard(t, env)
		for member, sign := range map[string]int{"high": 1, "low": -1} {
			edge := float64(sign) * (1 << 53)
			incr(t, b, member, edge)
			_, err := b.Incr(t.Context(), member, float64(sign))
			assert.ErrorIs(t, err, redkit.ErrInvalid)
			_, err = b.Vote(t.Context(), member, "ann", sign)
			assert.ErrorIs(t, err, redkit.ErrInvalid)
			assert.Equal(t, edge, get(t, b, member).Score)
		}
		assert.NotRegexp(t, ":votes:", env.Keys(), "a refused vote is not stored")
	})
}

func TestRacingWritesEachCountOnce(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		boards := []*leaderboard.Board{newBoard(t, env), newBoard(t, env)}
		var wg sync.WaitGroup
		got, want := make([]float64, 200), make([]float64, 200)
		for i := range got {
			want[i] = float64(i + 1)
			wg.Go(func() {
				var err error
				b := boards[i%2]
				got[i], err = b.Incr(t.Context(), "counted", 1)
				assert.NoError(t, err)
				_, err = b.Vote(t.Context(), "voted", strconv.Itoa(i/4), 1)
				assert.NoError(t, err)
			})
			wg.Go(func() {
				_, err := boards[i%2].Incr(t.Context(), "counted", 1e300)
				assert.ErrorIs(t, err, redkit.ErrInvalid)
			})
		}
		wg.Wait()
		assert.ElementsMatch(t, want, got)
		assert.Equal(t, ranked(map[string]float64{"counted": 200, "voted": 50}), top(t, boards[0], 10))
	})
}

func TestIncrWithADroppedReplyCountsOnce(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		rdb, proxy := env.Proxied()
		b, err := leaderboard.New(rdb, "b", &leaderboard.Options{Namespace: env.Namespace})
		require.NoError(t, err)
		env.Audit(b.Schema())
		incr(t, b, "ann", 10)
		proxy.DropNextReply()
		_, err = b.Incr(t.Context(), "ann", 1)
		assert.ErrorIs(t, err, redkit.ErrOutcomeUnknown)
		assert.Equal(t, 11.0, get(t, b, "ann").Score)
	})
}

func TestEmptyBoard(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		b := newBoard(t, env)
		_, err := b.Vote(t.Context(), "ann", "bob", 0)
		require.NoError(t, err)
		assert.Empty(t, top(t, b, 10))
		_, err = b.Get(t.Context(), "ann")
		assert.ErrorIs(t, err, redkit.ErrNotFound)
		_, err = b.Around(t.Context(), "ann", 1)
		assert.ErrorIs(t, err, redkit.ErrNotFound)
		assert.Empty(t, env.Keys())
	})
}

func TestMaxStaleServesCopiesFromMemory(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		b, err := leaderboard.New(env.Client, "b", &leaderboard.Options{Namespace: env.Namespace, MaxStale: time.Hour})
		require.NoError(t, err)
		env.Audit(b.Schema())
		incr(t, b, "ann", 1)
		top(t, b, 5)[0].Member = "changed"
		before := env.Scripts()
		top(t, b, 5)[0].Member = "changed"
		assert.Equal(t, ranked(map[string]float64{"ann": 1}), top(t, b, 5))
		assert.Equal(t, before, env.Scripts())
	})
}

func errorOf[T any](_ T, err error) error { return err }

func TestBoardRefusesBadInputBeforeAnyIO(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		b, ctx := newBoard(t, env), t.Context()
		for message, err := range map[string]error{
			"New: invalid input: MaxStale":         errorOf(leaderboard.New(env.Client, "b", &leaderboard.Options{MaxStale: -1})),
			"Incr: invalid input: member is empty": errorOf(b.Incr(ctx, "", 1)),
			"Incr: invalid input: by is NaN":       errorOf(b.Incr(ctx, "a", math.NaN())),
			"Vote: invalid input: voter is empty":  errorOf(b.Vote(ctx, "a", "", 1)),
			"Vote: invalid input: v is 2":          errorOf(b.Vote(ctx, "a", "b", 2)),
			"Top: invalid input: n is 1001":        errorOf(b.Top(ctx, 1001)),
			"Get: invalid input: member is 1025":   errorOf(b.Get(ctx, strings.Repeat("x", 1025))),
			"Around: invalid input: each is -1":    errorOf(b.Around(ctx, "a", -1)),
		} {
			assert.ErrorIs(t, err, redkit.ErrInvalid)
			assert.ErrorContains(t, err, "leaderboard: "+message)
		}
		assert.Zero(t, env.Scripts())
	})
}

package leaderboard_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/leaderboard"
)

// watch returns a function that takes the names of the commands that have succeeded
// since its last call. It leaves out HGET, as the check of the order comes when it is due.
func watch(rdb redis.UniversalClient) func() []string {
	var mu sync.Mutex
	var names []string
	rdb.AddHook(testenv.AfterEach(func(cmd redis.Cmder) {
		mu.Lock()
		defer mu.Unlock()
		switch name := cmd.Name(); name {
		case "hget":
		case "eval", "evalsha":
			names = append(names, "script")
		default:
			names = append(names, name)
		}
	}))
	return func() (taken []string) {
		mu.Lock()
		defer mu.Unlock()
		taken, names = names, nil
		return taken
	}
}

func TestTopAndCountArePlainCommandsInBothProtocols(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		for _, c := range []struct {
			protocol    int
			lowestFirst bool
			command     string
			want        string
		}{
			{2, false, "zrevrange", "[{bob 2.5 1 } {ann 2.5 1 } {cyd -1 3 }]"},
			{3, false, "zrevrange", "[{bob 2.5 1 } {ann 2.5 1 } {cyd -1 3 }]"},
			{2, true, "zrange", "[{dan -7 1 } {cyd -1 2 } {ann 2.5 3 }]"},
			{3, true, "zrange", "[{dan -7 1 } {cyd -1 2 } {ann 2.5 3 }]"},
		} {
			rdb := env.Connect(&redis.Options{Protocol: c.protocol})
			sent := watch(rdb)
			b, err := leaderboard.New(rdb, fmt.Sprint(c.protocol, c.command), &leaderboard.Options{Namespace: env.Namespace, LowestFirst: c.lowestFirst})
			require.NoError(t, err)
			for member, score := range map[string]float64{"ann": 2.5, "bob": 2.5, "cyd": -1, "dan": -7} {
				incr(t, b, member, score)
			}
			sent()
			assert.Equal(t, c.want, fmt.Sprint(top(t, b, 3)))
			page, err := b.Page(t.Context(), 0, 3)
			require.NoError(t, err)
			assert.Equal(t, c.want, fmt.Sprint(page))
			n, err := b.Count(t.Context())
			require.NoError(t, err)
			assert.Equal(t, 4, n)
			assert.Equal(t, []string{c.command, "exists", c.command, "exists", "zcard", "exists"}, sent())
		}
	})
}

func TestTopIsAScriptWhileTheBoardHasData(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		sent := watch(env.Client)
		reader, writer := newBoard(t, env), newBoard(t, env)
		expect := func(data string, commands ...string) {
			t.Helper()
			sent()
			assert.Equal(t, []leaderboard.Entry{{Member: "ann", Score: 1, Rank: 1, Data: data}}, top(t, reader, 5))
			assert.Equal(t, commands, sent())
		}
		incr(t, writer, "ann", 1)
		expect("", "zrevrange", "exists")

		require.NoError(t, writer.SetData(t.Context(), "ann", "Ann's"))
		expect("Ann's", "zrevrange", "exists", "script")
		expect("Ann's", "script")

		require.NoError(t, writer.SetData(t.Context(), "ann", ""))
		expect("", "script")
		expect("", "zrevrange", "exists")
	})
}

func TestPlainCallsRefuseOtherRules(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx := t.Context()
		for stored, o := range map[string]leaderboard.Options{"LowestFirst is true": {LowestFirst: true}, "Ties is dense": {Ties: leaderboard.Dense}} {
			name := stored[:4]
			other := openBoard(t, env, name, leaderboard.Options{})
			assert.Empty(t, top(t, other, 1))
			incr(t, openBoard(t, env, name, o), "ann", 1)
			for op, err := range map[string]error{
				"Top":   errorOf(other.Top(ctx, 1)),
				"Page":  errorOf(other.Page(ctx, 0, 1)),
				"Count": errorOf(other.Count(ctx)),
				"Incr":  errorOf(other.Incr(ctx, "ann", 1)),
			} {
				assert.ErrorIs(t, err, redkit.ErrConflict)
				assert.Regexp(t, "^leaderboard: "+op+": .*the stored "+stored, err)
			}
		}
	})
}

func TestTopNoticesABoardThatIsFilledAgainInTheOtherOrder(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		b := newBoard(t, env)
		incr(t, b, "ann", 1)
		require.NoError(t, b.Remove(t.Context(), "ann"))
		incr(t, openBoard(t, env, "b", leaderboard.Options{LowestFirst: true}), "bob", 1)
		assert.ErrorIs(t, errorOf(b.Top(t.Context(), 1)), redkit.ErrConflict, "its own Remove ends the trust")
	})
}

func TestSmallIncrementsAreExactBesideTheLimit(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		b := newBoard(t, env)
		require.NoError(t, b.Set(t.Context(), "high", 1<<53-20))
		refused := make([]bool, 50)
		var wg sync.WaitGroup
		for i := range refused {
			wg.Go(func() {
				refused[i] = errors.Is(errorOf(b.Incr(t.Context(), "high", 1)), redkit.ErrInvalid)
				assert.NoError(t, errorOf(b.Incr(t.Context(), "low", 0.5)))
			})
		}
		wg.Wait()
		assert.Len(t, slices.DeleteFunc(refused, func(r bool) bool { return r }), 20)
		assert.Equal(t, ranked(map[string]float64{"high": 1 << 53, "low": 25}), top(t, b, 5))
	})
}

func TestASummaryIsPlainCommandsOnItsOwnScale(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		sent := watch(env.Client)
		stars, marks := newRatings(t, env, "r", nil), newRatings(t, env, "r", &leaderboard.RatingsOptions{Max: 10})
		assert.Equal(t, leaderboard.Summary{Item: "soup"}, summary(t, marks, "soup"))
		assert.NotContains(t, sent(), "script")

		require.NoError(t, stars.Rate(t.Context(), "soup", "ann", 4))
		sent()
		assert.Equal(t, leaderboard.Summary{Item: "soup", Count: 1, Mean: 4}, summary(t, stars, "soup"))
		assert.Equal(t, leaderboard.Summary{Item: "stew"}, summary(t, stars, "stew"))
		assert.NotContains(t, sent(), "script")

		assert.ErrorIs(t, errorOf(marks.Get(t.Context(), "soup")), redkit.ErrConflict)
		assert.ErrorIs(t, errorOf(marks.Get(t.Context(), "stew")), redkit.ErrConflict)
	})
}

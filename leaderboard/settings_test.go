package leaderboard_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/leaderboard"
)

// keyOf returns a key of the board with this name.
func keyOf(env *testenv.Env, name, key string) string {
	return env.Namespace.Sub("leaderboard").Tagged(name).Key(key)
}

func TestAWriteThatChangesNothingStillStoresTheOrder(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx := t.Context()
		for name, write := range map[string]func(*leaderboard.Board) error{
			"KeepBest": func(b *leaderboard.Board) error { return errorOf(b.KeepBest(ctx, "ann", 70)) },
			"Set":      func(b *leaderboard.Board) error { return b.Set(ctx, "ann", 60) },
			"Incr":     func(b *leaderboard.Board) error { return errorOf(b.Incr(ctx, "ann", 0)) },
			"Vote":     func(b *leaderboard.Board) error { return errorOf(b.Vote(ctx, "bob", "cyd", 0)) },
			"Remove":   func(b *leaderboard.Board) error { return b.Remove(ctx, "bob") },
			"SetData":  func(b *leaderboard.Board) error { return b.SetData(ctx, "ann", "") },
			"Import": func(b *leaderboard.Board) error {
				return errorOf(b.Import(ctx, sequence(leaderboard.Entry{Member: "ann", Score: 60}), nil))
			},
		} {
			laps := openBoard(t, env, name, leaderboard.Options{LowestFirst: true})
			require.NoError(t, laps.Set(ctx, "ann", 60))
			require.NoError(t, env.Client.Del(ctx, keyOf(env, name, "settings")).Err())

			require.NoError(t, write(laps), name)
			_, err := openBoard(t, env, name, leaderboard.Options{}).KeepBest(ctx, "ann", 90)
			require.ErrorIs(t, err, redkit.ErrConflict, name)
			assert.Equal(t, 60.0, get(t, laps, "ann").Score, name)
		}
	})
}

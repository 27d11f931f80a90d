package cache_test

import (
	"context"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/keys/cache"
)

func through[T any](t *testing.T, c *cache.Cache[T], loaded T) T {
	t.Helper()
	value, err := c.Get(t.Context(), "k", func(context.Context, string) (T, error) { return loaded, nil })
	require.NoError(t, err)
	return value
}

func TestAValueComesBackEqualOrIsRefused(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		c, want := open[map[string]any](t, env, cache.Options{}), map[string]any{"id": int64(9007199254740993), "n": 7.0}
		assert.Equal(t, want, through(t, c, want))
		assert.Equal(t, want, through(t, c, nil))

		bad := map[string]any{"file": "caf\xe9.csv"}
		assert.ErrorIs(t, c.Set(t.Context(), "bad", bad), redkit.ErrInvalid)
		_, err := c.Get(t.Context(), "bad", func(context.Context, string) (map[string]any, error) { return bad, nil })
		assert.ErrorIs(t, err, redkit.ErrInvalid)
	})
}

func TestAnEntryForAnotherShapeIsAMiss(t *testing.T) {
	type before struct{ Price int }
	type after struct{ Cents int }
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx, old, deployed := t.Context(), open[before](t, env, cache.Options{}), open[after](t, env, cache.Options{})
		require.NoError(t, old.Set(ctx, "k", before{5}))
		assert.Equal(t, after{500}, through(t, deployed, after{500}))
		assert.Equal(t, after{500}, through(t, deployed, after{}))

		require.NoError(t, old.Set(ctx, "k", before{5}))
		many, err := deployed.GetMany(ctx, []string{"k", "other"}, func(context.Context, []string) (map[string]after, error) {
			return map[string]after{"k": {600}}, nil
		})
		require.NoError(t, err)
		assert.Equal(t, map[string]after{"k": {600}}, many)

		require.NoError(t, old.Invalidate(ctx, "k"))
		assert.Equal(t, after{700}, through(t, deployed, after{700}))

		key := env.Namespace.Cache().Space().Sub("entries").Tagged("c").Key("k")
		require.NoError(t, env.Client.Set(ctx, key, `v9000000000000000 {"Price":5}`, 0).Err())
		assert.Equal(t, before{5}, through(t, old, before{}), "an entry of format 1 that fits")
		assert.Equal(t, after{800}, through(t, deployed, after{800}), "and one that does not")
	})
}

func TestFaultyCallbacksEndNoProcess(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		c := open[string](t, env, cache.Options{MaxSize: 3, OnError: func(error) { panic("oops") }})
		assert.Equal(t, "large", get(t, c, give("large", nil)))
		_, err := c.Get(t.Context(), "k", give("", (*os.PathError)(nil)))
		assert.ErrorContains(t, err, "nil pointer")
	})
}

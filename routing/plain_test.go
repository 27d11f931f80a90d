package routing_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/routing"
)

// roundTrips counts those of calls that are made one at a time.
func roundTrips(env *testenv.Env) *atomic.Int64 {
	var trips atomic.Int64
	var sending atomic.Bool
	env.Client.AddHook(testenv.Hook{
		Before: func(redis.Cmder) {
			if !sending.Swap(true) {
				trips.Add(1)
			}
		},
		After: func(redis.Cmder) { sending.Store(false) },
	})
	return &trips
}

func busyTable(t *testing.T, env *testenv.Env, o routing.Options) *routing.Table {
	table := newTable(t, env, o)
	table.SeemBusy()
	return table
}

func TestALoneLookupRunsAScriptOnlyAroundRedirects(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table, ctx := newTable(t, env, routing.Options{}), t.Context()
		require.NoError(t, errors.Join(table.Set(ctx, "/old", tree("docs")), table.Rename(ctx, "/old", "/docs"),
			table.Set(ctx, "/old/page", page("1"))))
		lookup(t, busyTable(t, env, routing.Options{}), "/") // loads the script
		var scripts atomic.Int64
		env.Client.AddHook(testenv.Hook{Before: func(cmd redis.Cmder) {
			if cmd.Name() == "evalsha" {
				scripts.Add(1)
			}
		}})
		trips := roundTrips(env)
		for i, step := range []struct {
			path           string
			scripts, trips int64
		}{
			{"/docs", 0, 1}, {"/docs/a/b", 0, 1}, {"/none", 0, 1}, {"/old/page", 0, 1},
			{"/old", 1, 2}, {"/old/a", 1, 1}, {"/docs", 1, 1}, {"/docs", 0, 1},
		} {
			lookup(t, table, step.path)
			assert.Equal(t, []int64{step.scripts, step.trips}, []int64{scripts.Swap(0), trips.Swap(0)}, "step %d", i)
		}
	})
}

func TestLoneAndMergedLookupsAgree(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		lone, busy := newTable(t, env, routing.Options{}), busyTable(t, env, routing.Options{})
		ctx, random, deep := t.Context(), rand.New(rand.NewPCG(1, 2)), strings.Repeat("/a", 16)
		paths := []string{"/", "/a", "/a/a", "/a/b", "/b", deep, deep + "/a"}
		for step := range 60 {
			from, to := paths[random.IntN(len(paths))], paths[random.IntN(len(paths))]
			var err error
			switch n := random.IntN(7); n {
			case 0, 1, 2:
				err = lone.Set(ctx, from, routing.Route{Handler: fmt.Sprint(step), Prefix: n != 0})
			case 3:
				err = lone.Rename(ctx, from, to)
			case 4:
				err = lone.Redirect(ctx, from, to, 302)
			default:
				err = lone.Delete(ctx, from)
			}
			refused := errors.Is(err, redkit.ErrNotFound) || errors.Is(err, redkit.ErrConflict) || errors.Is(err, redkit.ErrInvalid)
			require.True(t, err == nil || refused, err)
			for _, path := range append(paths, from+"/X", to+"/b/Y") {
				fresh, err := routing.New(env.Client, "site", &routing.Options{Namespace: env.Namespace})
				require.NoError(t, err)
				require.Equal(t, lookup(t, busy, path), lookup(t, fresh, path), path)
			}
		}
	})
}

func TestEveryLookupChecksTheStoredRuleForCase(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx, sensitive := t.Context(), routing.Options{CaseSensitive: true}
		others := []*routing.Table{newTable(t, env, sensitive), busyTable(t, env, sensitive)}
		plant(t, env, "/a") // with no stored rule
		for _, other := range others {
			assert.Equal(t, "page", lookup(t, other, "/a").Route.Handler)
		}
		require.NoError(t, newTable(t, env, routing.Options{}).Set(ctx, "/b", tree("b")))
		for _, other := range others {
			for _, path := range []string{"/a", "/b/c", "/none"} {
				_, err := other.Lookup(ctx, path)
				assert.ErrorIs(t, err, redkit.ErrConflict, path)
			}
		}
	})
}

func TestADamagedRouteSparesThePathsBelowIt(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table, ctx := newTable(t, env, routing.Options{}), t.Context()
		require.NoError(t, errors.Join(table.Set(ctx, "/", tree("all")), table.Set(ctx, "/a", page("1")), table.Set(ctx, "/a/b", page("2"))))
		require.NoError(t, env.Client.HSet(ctx, keyPrefix+"paths", "/a", "junk").Err())
		_, err := table.Lookup(ctx, "/a")
		assert.ErrorContains(t, err, "corrupt record")
		assert.Equal(t, page("2"), lookup(t, table, "/a/b").Route)
		assert.Equal(t, tree("all"), lookup(t, table, "/a/c").Route)
	})
}

func TestTheIDOfASpellingStartsWithTheSHA1OfItsPath(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx := t.Context()
		require.NoError(t, newTable(t, env, withFiles).Redirect(ctx, "/a", "/Files", 302))
		assert.Regexp(t, "^afa55bb6c6e3322f5a470e86634a812ad043889b[A-Z2-7]{26}$", env.Client.HGet(ctx, keyPrefix+"arrivals", "/Files").Val())
	})
}

package routing_test

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/routing"
)

func newTable(t *testing.T, env *testenv.Env, o routing.Options) *routing.Table {
	t.Helper()
	o.Namespace = env.Namespace
	table, err := routing.New(env.Client, "site", &o)
	require.NoError(t, err)
	env.Audit(table.Schema())
	return table
}

func page(id string) routing.Route {
	return routing.Route{Handler: "page", Params: map[string]string{"id": id}}
}

// lookup returns the zero Match for a miss.
func lookup(t *testing.T, table *routing.Table, path string) routing.Match {
	t.Helper()
	match, err := table.Lookup(t.Context(), path)
	if !errors.Is(err, redkit.ErrNotFound) {
		assert.NoError(t, err)
	}
	return match
}

func TestRoutesHoldAnyBytes(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table := newTable(t, env, routing.Options{})
		for _, odd := range append([]string{">301 x"}, testenv.OddIDs...) {
			route := routing.Route{Handler: odd, Params: map[string]string{odd: odd, "": ""}}
			require.NoError(t, table.Set(t.Context(), "/", route))
			assert.Equal(t, routing.Match{Route: route, Path: "/"}, lookup(t, table, "/"))
		}
		require.NoError(t, table.Set(t.Context(), "/", routing.Route{Handler: "home"}))
		assert.Equal(t, routing.Route{Handler: "home"}, lookup(t, table, "/").Route)
	})
}

func TestEveryCallUsesTheCanonicalPath(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table := newTable(t, env, routing.Options{})
		require.NoError(t, table.Set(t.Context(), "/Café/", page("1")))
		require.NoError(t, table.Rename(t.Context(), "//cafe\u0301", "/x/../A%2fB"))
		assert.Equal(t, routing.Match{Path: "/caf%C3%A9", RedirectTo: "/a%2Fb"}, lookup(t, table, "/CAF%c3%a9"))
		assert.Zero(t, lookup(t, table, "/a/b"))

		env.Admin("flushall")
		exact := newTable(t, env, routing.Options{CaseSensitive: true})
		require.NoError(t, exact.Set(t.Context(), "/News/", page("2")))
		assert.Equal(t, routing.Match{Route: page("2"), Path: "/News"}, lookup(t, exact, "/News"))
		assert.Zero(t, lookup(t, exact, "/news"))
	})
}

func TestSetsAndRenamesMatchAModel(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		random := rand.New(rand.NewPCG(3, 4))
		paths := []string{"/", "/a", "/a/b", "/a0", "/b", "/c"}
		for range 5 {
			env.Admin("flushall")
			table, model := newTable(t, env, routing.Options{}), map[string]routing.Match{}
			for step := range 30 {
				from, to := paths[random.IntN(len(paths))], paths[random.IntN(len(paths))]
				if step%8 == 0 {
					model[to] = routing.Match{Route: page(strconv.Itoa(step)), Path: to}
					require.NoError(t, table.Set(t.Context(), to, model[to].Route))
				} else {
					require.ErrorIs(t, table.Rename(t.Context(), from, to), renameIn(model, from, to))
				}
				for _, path := range paths {
					require.Equal(t, model[path], lookup(t, table, path))
				}
			}
			for _, path := range paths {
				require.NoError(t, table.Set(t.Context(), path, page("last")))
			}
			assert.ElementsMatch(t, []string{"test:routing:{site}:paths", "test:routing:{site}:index", "test:routing:{site}:settings"}, env.Keys(),
				"redirects leave no trace")
			assert.Equal(t, paths, env.Client.ZRange(t.Context(), "test:routing:{site}:index", 0, -1).Val())
		}
	})
}

func renameIn(model map[string]routing.Match, from, to string) error {
	route := model[from].Route
	if route.Handler == "" {
		return redkit.ErrNotFound
	}
	if model[to].Route.Handler != "" {
		return redkit.ErrConflict
	}
	for path, match := range model {
		if path == from || match.RedirectTo == from {
			model[path] = routing.Match{Path: path, RedirectTo: to}
		}
	}
	model[to] = routing.Match{Route: route, Path: to}
	return nil
}

func TestOneOfRacingRenamesWins(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table, winners := newTable(t, env, routing.Options{}), make(chan string, 20)
		var group sync.WaitGroup
		for i := range cap(winners) {
			id := strconv.Itoa(i)
			group.Go(func() {
				assert.NoError(t, table.Set(t.Context(), "/"+id, page(id)))
				if err := table.Rename(t.Context(), "/"+id, "/prize"); err == nil {
					winners <- id
				} else {
					assert.ErrorIs(t, err, redkit.ErrConflict)
					assert.Equal(t, page(id), lookup(t, table, "/"+id).Route)
				}
			})
		}
		group.Wait()
		require.Len(t, winners, 1)
		assert.Equal(t, page(<-winners), lookup(t, table, "/prize").Route)
	})
}

func TestConcurrentLookupsGetTheirOwnRoutes(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table, filler := newTable(t, env, routing.Options{}), strings.Repeat("x", 30<<10)
		want := map[string]routing.Match{}
		for i := range 70 {
			old, now := "/old/"+strconv.Itoa(i), "/new/"+strconv.Itoa(i)
			want[now] = routing.Match{Route: page(now + filler), Path: now}
			want[old], want[old+"/none"] = routing.Match{Path: old, RedirectTo: now}, routing.Match{}
			require.NoError(t, table.Set(t.Context(), old, want[now].Route))
			require.NoError(t, table.Rename(t.Context(), old, now))
		}
		var group sync.WaitGroup
		for path, match := range want {
			group.Go(func() { assert.Equal(t, match, lookup(t, table, path)) })
		}
		group.Wait()
	})
}

func TestMaxStaleKeepsHitsAndMissesAndShowsOwnWrites(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table := newTable(t, env, routing.Options{MaxStale: time.Hour})
		assert.Zero(t, lookup(t, table, "/a"))
		require.NoError(t, table.Set(t.Context(), "/a", page("1")))
		lookup(t, table, "/a").Route.Params["id"] = "scribbled"
		assert.Zero(t, lookup(t, table, "/b"))

		before := env.Scripts()
		assert.Equal(t, page("1"), lookup(t, table, "/A/").Route)
		_, err := table.Lookup(t.Context(), "/b")
		assert.ErrorIs(t, err, redkit.ErrNotFound)
		assert.Equal(t, before, env.Scripts())

		env.LoseNextReply()
		require.ErrorIs(t, table.Rename(t.Context(), "/a", "/b"), redkit.ErrOutcomeUnknown)
		assert.Equal(t, "/b", lookup(t, table, "/a").RedirectTo)
		assert.Equal(t, page("1"), lookup(t, table, "/b").Route)
	})
}

func TestOthersWritesShowWithinMaxStale(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		const maxStale = 20 * time.Millisecond
		reader := newTable(t, env, routing.Options{MaxStale: maxStale})
		assert.Zero(t, lookup(t, reader, "/a"))
		require.NoError(t, newTable(t, env, routing.Options{}).Set(t.Context(), "/a", page("1")))
		time.Sleep(maxStale) // it goes by the process's clock
		assert.Equal(t, page("1"), lookup(t, reader, "/a").Route)
	})
}

func TestBadInputIsRefusedBeforeAnyIO(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table, ctx := newTable(t, env, routing.Options{}), t.Context()
		_, errLookup := table.Lookup(ctx, "")
		_, errNew := routing.New(env.Client, "site", &routing.Options{MaxStale: -1})
		for cause, err := range map[string]error{
			"path must start with /": table.Set(ctx, "example.com/a", page("1")),
			"Handler is empty":       table.Set(ctx, "/a", routing.Route{}),
			"Params is 65538 bytes":  table.Set(ctx, "/a", page(strings.Repeat("x", 64<<10))),
			"from has a query":       table.Rename(ctx, "/a?b", "/c"),
			"to must start with /":   table.Rename(ctx, "/a", "https://example.com"),
			"path is empty":          errLookup,
			"MaxStale":               errNew,
		} {
			assert.ErrorIs(t, err, redkit.ErrInvalid)
			assert.ErrorContains(t, err, cause)
		}
		assert.Zero(t, env.Scripts())
	})
}

func TestADamagedRedirectFailsOnlyItsOwnLookups(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table := newTable(t, env, routing.Options{})
		require.NoError(t, table.Set(t.Context(), "/old", routing.Route{Handler: "page", Prefix: true}))
		require.NoError(t, table.Rename(t.Context(), "/old", "/new"))
		require.NoError(t, env.Client.Del(t.Context(), "test:routing:{site}:destinations").Err())
		var wg sync.WaitGroup
		for i := range 100 {
			wg.Go(func() {
				_, err := table.Lookup(t.Context(), []string{"/old", "/old/below"}[i%2])
				assert.ErrorContains(t, err, "corrupt record")
			})
			wg.Go(func() { assert.Equal(t, "page", lookup(t, table, "/new").Route.Handler) })
		}
		wg.Wait()
	})
}

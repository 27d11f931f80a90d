package routing_test

import (
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/routing"
)

func tree(name string) routing.Route { return routing.Route{Handler: name, Prefix: true} }

func all(t *testing.T, table *routing.Table) (entries []routing.Entry) {
	t.Helper()
	for entry, err := range table.All(t.Context()) {
		require.NoError(t, err)
		entries = append(entries, entry)
	}
	return entries
}

func each(entries ...routing.Entry) iter.Seq2[routing.Entry, error] {
	return func(yield func(routing.Entry, error) bool) {
		for _, entry := range entries {
			if !yield(entry, nil) {
				return
			}
		}
	}
}

func TestCreateTakesOnlyFreePaths(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table, ctx := newTable(t, env, routing.Options{}), t.Context()
		require.NoError(t, table.Create(ctx, "/", tree("all")))
		require.NoError(t, table.Create(ctx, "/a", page("1")))
		require.NoError(t, table.Rename(ctx, "/a", "/b"))
		assert.ErrorIs(t, table.Create(ctx, "/a", page("2")), redkit.ErrConflict)
		assert.ErrorIs(t, table.Create(ctx, "/B/", page("2")), redkit.ErrConflict)
		assert.Equal(t, page("1"), lookup(t, table, "/b").Route)
	})
}

func TestTheLongestPrefixWinsInOneRoundTrip(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table, deep := newTable(t, env, routing.Options{Reserved: []string{"/Admin/"}}), strings.Repeat("/d", 16)
		for path, route := range map[string]routing.Route{"/": tree("root"), "/a": tree("a"), "/a/b": tree("b"), "/a/c": page("c"), deep: tree("deep")} {
			require.NoError(t, table.Set(t.Context(), path, route))
		}
		assert.Zero(t, lookup(t, table, "/admin/x"))
		trips := roundTrips(env)
		for path, want := range map[string]string{
			"/": "root ", "/ab": "root ab", "/a%2Fb": "root a%2Fb", "/admins": "root admins", "/a": "a ", "/a/c": "page ",
			"/a/c/d": "a c/d", "/A/B/Cd/é/": "b Cd/%C3%A9", deep + "/x/y": "deep x/y",
		} {
			before := trips.Load()
			match := lookup(t, table, path)
			assert.Equal(t, want, match.Route.Handler+" "+match.Rest)
			assert.Equal(t, before+1, trips.Load())
		}
		h := table.Handler(map[string]http.Handler{"a": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Rest", r.PathValue(routing.RestParam))
		})}, nil)
		assert.Equal(t, "X/y", request(h, http.MethodGet, "/a/X/y").Header().Get("Rest"))
		assert.ErrorIs(t, table.Rename(t.Context(), "/a", deep+"/d"), redkit.ErrInvalid)
	})
}

func TestARenamedPrefixRedirectsWhatWasBelowIt(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table, ctx := newTable(t, env, routing.Options{}), t.Context()
		require.NoError(t, errors.Join(table.Set(ctx, "/a", tree("a")), table.Rename(ctx, "/a", "/b"),
			table.Set(ctx, "/p", page("1")), table.Redirect(ctx, "/b/x", "/p", 302)))
		assert.Equal(t, "/b/Y/z", lookup(t, table, "/a/Y/z").RedirectTo)
		assert.Equal(t, routing.Match{Path: "/a/x", RedirectTo: "/p", Status: 302}, lookup(t, table, "/a/x"))
		require.NoError(t, table.Rename(ctx, "/b", "/"))
		for path, want := range map[string]string{"/a//x.test": "/x.test", `/a/\x.test`: "/%5Cx.test", "/a/%2fx.test": "/%2Fx.test", "/a/b/a/y": "/y"} {
			assert.Equal(t, want, lookup(t, table, path).RedirectTo)
		}
		require.NoError(t, table.Set(ctx, "/", page("2")))
		assert.Zero(t, lookup(t, table, "/a/y"))
	})
}

func TestExplicitRedirectsKeepTheirStatusAndTakeOneHop(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table, ctx := newTable(t, env, routing.Options{Reserved: []string{"/login"}, MaxStale: time.Hour}), t.Context()
		require.NoError(t, errors.Join(table.Set(ctx, "/a", page("1")), table.Redirect(ctx, "/b", "/a", 307), table.Redirect(ctx, "/c", "/b", 301)))
		assert.Equal(t, "/a", lookup(t, table, "/c").RedirectTo)
		assert.ErrorIs(t, table.Redirect(ctx, "/a", "/c", 301), redkit.ErrConflict)
		assert.ErrorIs(t, table.Redirect(ctx, "/a", "/none", 301), redkit.ErrNotFound)
		require.NoError(t, table.Redirect(ctx, "/a", "/login", 303))
		for path, status := range map[string]int{"/a": 303, "/b": 307, "/c": 301} {
			w := request(table.Handler(nil, nil), http.MethodPost, path+"?q=1")
			assert.Equal(t, status, w.Code)
			assert.Equal(t, "/login?q=1", w.Header().Get("Location"))
		}
	})
}

func TestNoWritesLeaveAChainADanglingRedirectOrATrace(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table, ctx, random := newTable(t, env, routing.Options{}), t.Context(), rand.New(rand.NewPCG(5, 6))
		paths := []string{"/", "/a", "/a/a", "/a/b", "/b", "/b/a"}
		for range 120 {
			from, to := paths[random.IntN(len(paths))], paths[random.IntN(len(paths))]
			var err error
			switch n := random.IntN(8); {
			case n < 3 || from == to:
				err = table.Set(ctx, from, routing.Route{Handler: "page", Prefix: n != 0})
			case n < 6:
				err = table.Rename(ctx, from, to)
			case n < 7:
				err = table.Redirect(ctx, from, to, 302)
			default:
				err = table.Delete(ctx, from)
			}
			require.True(t, err == nil || errors.Is(err, redkit.ErrNotFound) || errors.Is(err, redkit.ErrConflict), err)
			for _, path := range append(paths, from+to+"/x") {
				if target := lookup(t, table, path).RedirectTo; target != "" {
					require.Equal(t, "page", lookup(t, table, target).Route.Handler, "%s to %s", path, target)
				}
			}
		}
		for _, entry := range all(t, table) {
			if entry.RedirectTo == "" {
				require.NoError(t, table.Delete(ctx, entry.Path))
			}
		}
		assert.Empty(t, env.Keys())
	})
}

func TestManyRedirectsAreImportedListedMovedAndDeleted(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table, ctx := newTable(t, env, routing.Options{}), t.Context()
		entries := []routing.Entry{{Path: "/y", Route: page("1")}, {Path: "/z", Route: tree("z")}}
		for i := range 230 {
			entries = append(entries, routing.Entry{Path: fmt.Sprintf("/%03d", i), Route: routing.Route{Prefix: i%2 == 0}, RedirectTo: "/z", Status: 302})
		}
		report, err := table.Import(ctx, each(entries...), nil)
		require.NoError(t, err)
		assert.Equal(t, redkit.ImportReport{Added: 232}, report)
		assert.Equal(t, entries, all(t, table))

		report, err = table.Import(ctx, each(entries[0], entries[2],
			routing.Entry{Path: "/y", Route: page("2")}, routing.Entry{Path: "/x", RedirectTo: "/none"}), nil)
		require.NoError(t, err)
		assert.Equal(t, []int{0, 2, 2}, []int{report.Added, report.Unchanged, report.Conflicts})

		require.NoError(t, table.Redirect(ctx, "/z", "/y", 0))
		moved := all(t, table)
		require.Len(t, moved, 232)
		for _, entry := range moved[1:] {
			require.Equal(t, "/y", entry.RedirectTo)
		}
		require.NoError(t, table.Delete(ctx, "/Y/"))
		assert.Empty(t, env.Keys())
		assert.ErrorIs(t, table.Delete(ctx, "/y"), redkit.ErrNotFound)
	})
}

func TestBadEntriesAreRefusedBeforeAnyIO(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table, ctx := newTable(t, env, routing.Options{Reserved: []string{"/admin"}}), t.Context()
		_, errNew := routing.New(env.Client, "site", &routing.Options{Reserved: []string{"admin"}})
		_, errBoth := table.Import(ctx, each(routing.Entry{Path: "/a", Route: page("1"), RedirectTo: "/b"}), nil)
		_, errPath := table.Import(ctx, each(routing.Entry{Path: "/admin", Route: page("1")}), nil)
		for cause, err := range map[string]error{
			"Reserved must start":       errNew,
			"both Route and RedirectTo": errBoth,
			"Path /admin is reserved":   errPath,
			"path /admin/x is reserved": table.Set(ctx, "/%41dmin/x", page("1")),
			"to /admin is reserved":     table.Rename(ctx, "/a", "/admin"),
			"from /admin is reserved":   table.Redirect(ctx, "/admin", "/a", 301),
			"loop":                      table.Redirect(ctx, "/a", "/A/", 301),
			"status is 200":             table.Redirect(ctx, "/a", "/b", 200),
			"17 segments":               table.Set(ctx, strings.Repeat("/a", 17), tree("a")),
			`Params has "*"`:            table.Set(ctx, "/a", routing.Route{Handler: "a", Prefix: true, Params: map[string]string{"*": ""}}),
		} {
			assert.ErrorIs(t, err, redkit.ErrInvalid)
			assert.ErrorContains(t, err, cause)
		}
		assert.Zero(t, env.Scripts())
	})
}

package routing_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/routing"
)

const keyPrefix = "test:routing:{site}:"

var withFiles = routing.Options{Reserved: []string{"/files"}}

func TestAReservedTargetKeepsItsSpelling(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table, ctx := newTable(t, env, withFiles), t.Context()
		want := map[string]string{}
		for to, location := range map[string]string{
			"/files/Menu.pdf": "/files/Menu.pdf", "/files/menu.pdf": "/files/menu.pdf", "/files/": "/files/",
			"/files/cafe\u0301": "/files/cafe%CC%81", "/files/a%2Bb 5%": "/files/a%2Bb%205%25",
			"\ufeff/files/A\u00a0": "/files/A", "//files/B": "/files/B", `/\x.test/%2e./files/C`: "/files/C",
		} {
			first, second, third := fmt.Sprint("/1/", len(want)), fmt.Sprint("/2/", len(want)), fmt.Sprint("/3/", len(want))
			require.NoError(t, errors.Join(table.Set(ctx, first, page("1")), table.Rename(ctx, first, second),
				table.Redirect(ctx, second, to, 302), table.Redirect(ctx, third, first, 302)))
			want[first], want[second], want[third] = location, location, location
		}
		entries := all(t, table)
		require.Len(t, entries, len(want))
		for _, entry := range entries {
			assert.Equal(t, want[entry.Path], entry.RedirectTo)
			require.NoError(t, table.Delete(ctx, entry.Path))
		}
		assert.Empty(t, env.Keys())

		for _, wantReport := range []redkit.ImportReport{{Added: len(want)}, {Unchanged: len(want)}} {
			report, err := table.Import(ctx, each(entries...), nil)
			require.NoError(t, err)
			assert.Equal(t, wantReport, report)
		}
		for from, location := range want {
			assert.Equal(t, location, request(table.Handler(nil, nil), http.MethodGet, from).Header().Get("Location"))
		}
	})
}

// A table without the reservation takes all spellings for one path.
func TestSpellingsOfATargetLeaveNoChainOrTrace(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		with, without := newTable(t, env, withFiles), newTable(t, env, routing.Options{})
		ctx, random := t.Context(), rand.New(rand.NewPCG(7, 8))
		paths := []string{"/a", "/b", "/c", "/files", "/Files", "/files/"}
		for range 250 {
			from, to := paths[random.IntN(4)], paths[random.IntN(len(paths))]
			var err error
			switch random.IntN(9) {
			case 0:
				err = without.Set(ctx, from, page("1"))
			case 1:
				err = without.Rename(ctx, from, to)
			case 2, 3:
				err = without.Redirect(ctx, from, to, 302)
			case 4:
				err = without.Delete(ctx, from)
			case 5:
				_, err = without.Import(ctx, each(routing.Entry{Path: from, RedirectTo: to}), nil)
			default:
				err = with.Redirect(ctx, from, to, 302)
			}
			refused := errors.Is(err, redkit.ErrNotFound) || errors.Is(err, redkit.ErrConflict) || errors.Is(err, redkit.ErrInvalid)
			require.True(t, err == nil || refused, err)
			for _, entry := range all(t, without) {
				if entry.RedirectTo != "" {
					require.Empty(t, lookup(t, without, entry.RedirectTo).RedirectTo, "a chain from %s", entry.Path)
				}
			}
			inverse := map[string]string{}
			for id, target := range env.Client.HGetAll(ctx, keyPrefix+"destinations").Val() {
				inverse[target] = id
			}
			require.Equal(t, inverse, env.Client.HGetAll(ctx, keyPrefix+"arrivals").Val())
		}
		for _, at := range paths {
			_ = without.Delete(ctx, at) // some have no entry
		}
		assert.Empty(t, env.Keys())
	})
}

func TestRedirectsToEverySpellingFollowARename(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		with, without, ctx := newTable(t, env, withFiles), newTable(t, env, routing.Options{}), t.Context()
		for i := range 160 {
			require.NoError(t, with.Redirect(ctx, fmt.Sprint("/", i), []string{"/files", "/Files", "/files/"}[i%3], 302))
		}
		require.NoError(t, errors.Join(without.Set(ctx, "/files", page("1")), without.Rename(ctx, "/files", "/new")))
		entries := all(t, without)
		require.Len(t, entries, 162)
		for _, entry := range entries[1:] {
			require.Equal(t, "/new", entry.RedirectTo)
		}
		require.NoError(t, without.Delete(ctx, "/new"))
		assert.Empty(t, env.Keys())
	})
}

func TestRedirectsStayUnderTheMountPoint(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table, ctx := newTable(t, env, withFiles), t.Context()
		require.NoError(t, errors.Join(table.Set(ctx, "/old", tree("page")), table.Rename(ctx, "/old", "/new"),
			table.Redirect(ctx, "/menu", "/files/Menu.pdf", 302)))
		h := table.Handler(handlers, nil)
		for _, c := range []struct{ mount, target, want string }{
			{"/blog", "/blog/old?a=/old", "/blog/new?a=/old"},
			{"/blog", "/blog/Old/a%2Fb|", "/blog/new/a%2Fb%7C"},
			{"/blog/", "/blog/old", "/blog/new"},
			{"/blog", "/blog/menu", "/blog/files/Menu.pdf"},
			{"/blog", "/blog/../../old", "/blog/new"},
			{"/blog", "http://other.test/blog/old", "/blog/new"},
			{"/My/Café", "/My/Caf%C3%A9/old", "/My/Caf%C3%A9/new"},
			{"//other.test", "//other.test/old", "/other.test/new"},
			{`/\other.test`, `/\other.test/old`, "/%5Cother.test/new"},
			{"/", "//old", "/new"},
		} {
			w := request(http.StripPrefix(c.mount, h), http.MethodGet, c.target)
			assert.Equal(t, c.want, w.Header().Get("Location"), c.target)
		}
		cleaning := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			r.URL.Path = path.Clean(r.URL.Path)
			h.ServeHTTP(w, r)
		})
		for _, target := range []string{"//other.test/../old", "/old/"} {
			assert.Equal(t, "/new", request(cleaning, http.MethodGet, target).Header().Get("Location"), target)
		}
	})
}

func TestWildcardsAreRefused(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table, ctx := newTable(t, env, routing.Options{}), t.Context()
		require.NoError(t, errors.Join(table.Set(ctx, "/", tree("all")), table.Set(ctx, "/a", page("1"))))
		for _, at := range []string{"/blog/*", "/*/edit", "/blog/%2a/", "/blog/{slug}", "/{rest...}", "/blog/{$}", "/{id:[0-9]+}"} {
			for _, err := range []error{
				table.Set(ctx, at, page("2")), table.Create(ctx, at, tree("b")), table.Rename(ctx, "/a", at),
				table.Redirect(ctx, at, "/a", 302),
			} {
				assert.ErrorIs(t, err, redkit.ErrInvalid, at)
				assert.ErrorContains(t, err, "Prefix", at)
			}
			_, err := routing.New(env.Client, "site", &routing.Options{Reserved: []string{at}})
			assert.ErrorIs(t, err, redkit.ErrInvalid, at)
		}
		assert.Len(t, all(t, table), 2)
		for _, at := range []string{"/a*", "/m*a*s*h", "/{a", "/a{b}"} {
			assert.NoError(t, table.Set(ctx, at, page("3")))
		}
	})
}

// plant stores a route at a path that no call would give one.
func plant(t *testing.T, env *testenv.Env, at string) {
	t.Helper()
	require.NoError(t, env.Client.HSet(t.Context(), keyPrefix+"paths", at, "4:page0:0:").Err())
	require.NoError(t, env.Client.Do(t.Context(), "ZADD", keyPrefix+"index", 0, at).Err())
}

func TestStoredWildcardsStillWork(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table, ctx := newTable(t, env, routing.Options{}), t.Context()
		plant(t, env, "/blog/*")
		plant(t, env, "/blog/%7Bslug%7D")
		assert.Equal(t, "page", lookup(t, table, "/blog/*").Route.Handler)
		require.NoError(t, table.Redirect(ctx, "/a", "/blog/*", 302))
		require.NoError(t, table.Rename(ctx, "/blog/{slug}", "/b"))
		assert.Len(t, all(t, table), 4)
		require.NoError(t, errors.Join(table.Delete(ctx, "/blog/*"), table.Delete(ctx, "/blog/{slug}"), table.Delete(ctx, "/b")))
		assert.Empty(t, env.Keys())
	})
}

func TestATableWithStoredWildcardsIsCopiedWhole(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table, ctx := newTable(t, env, routing.Options{}), t.Context()
		for _, at := range []string{"/blog/*", "/blog/%7Bslug%7D", "/about%C2%A0"} {
			plant(t, env, at)
		}
		require.NoError(t, errors.Join(table.Redirect(ctx, "/a", "/blog/*", 302), table.Rename(ctx, "/blog/{slug}", "/b")))
		copied, err := routing.New(env.Client, "copy", &routing.Options{Namespace: env.Namespace})
		require.NoError(t, err)
		env.Audit(copied.Schema())

		report, err := copied.Import(ctx, table.All(ctx), nil)
		require.NoError(t, err)
		assert.Equal(t, redkit.ImportReport{Added: 5}, report)
		assert.Equal(t, all(t, table), all(t, copied))
		assert.Equal(t, "page", lookup(t, copied, "/blog/*").Route.Handler)
		assert.Zero(t, lookup(t, copied, "/blog/post"))
	})
}

func TestPaddingAroundAPathIsDropped(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table := newTable(t, env, routing.Options{})
		for pad := range strings.SplitSeq("\u00a0\u200b\ufeff\u2060\u200e\u202c\u3000", "") {
			require.NoError(t, table.Set(t.Context(), pad+"/a"+pad, page(pad)))
			assert.Equal(t, page(pad), lookup(t, table, "/a").Route)
		}
		_, err := table.Import(t.Context(), each(routing.Entry{Path: "/b\u00a0", RedirectTo: "/a\u00a0"}), nil)
		require.NoError(t, err)
		assert.Equal(t, "/a", lookup(t, table, "/b").RedirectTo)
	})
}

package nav_test

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/routing/nav"
)

func open(t *testing.T, env *testenv.Env, o *nav.Options, links ...nav.Link) *nav.Store {
	opts := instance.Options(o)
	opts.Namespace = env.Namespace
	s, err := nav.New(env.Client, "site", &opts)
	require.NoError(t, err)
	env.Audit(s.Schema())
	for _, l := range links {
		require.NoError(t, s.Put(t.Context(), "main", l))
	}
	return s
}

func link(id, parent string, weight int) nav.Link {
	return nav.Link{ID: id, Parent: parent, Title: "T" + id, Weight: weight}
}

// outline marks Active with + and Current with *.
func outline(items []nav.Item) string {
	var parts []string
	for _, item := range items {
		part := item.ID
		if item.Active {
			part += "+"
		}
		if item.Current {
			part += "*"
		}
		if item.Children != nil {
			part += "(" + outline(item.Children) + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func show(t *testing.T, s *nav.Store, current string) string {
	menus, err := s.Menus(t.Context(), current, "main")
	require.NoError(t, err)
	return outline(menus["main"])
}

func TestEditsKeepAnOrderedTree(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx := t.Context()
		s := open(t, env, nil, link("z", "", 0), link("p", "", 10), link("a", "", 0), link("n", "", -2),
			link("b", "a", 0), link("c", "b", 0), link("z", "", 0))
		assert.Equal(t, "n z a(b(c)) p", show(t, s, "/"))

		assert.ErrorIs(t, s.Move(ctx, "main", "a", "c", 0), redkit.ErrConflict)
		assert.ErrorIs(t, s.Put(ctx, "main", link("a", "b", 0)), redkit.ErrConflict)
		assert.ErrorIs(t, s.Put(ctx, "main", link("x", "x", 0)), redkit.ErrConflict)
		assert.ErrorIs(t, s.Put(ctx, "main", link("x", "y", 0)), redkit.ErrNotFound)
		assert.ErrorIs(t, s.Move(ctx, "main", "x", "", 0), redkit.ErrNotFound)
		assert.ErrorIs(t, s.Remove(ctx, "main", "x"), redkit.ErrNotFound)
		assert.Equal(t, "n z a(b(c)) p", show(t, s, "/"))

		require.NoError(t, s.Move(ctx, "main", "b", "", -3))
		require.NoError(t, s.Move(ctx, "main", "z", "c", 0))
		assert.Equal(t, "b(c(z)) n a p", show(t, s, "/"))
		require.NoError(t, s.Remove(ctx, "main", "b"))
		links, err := s.Links(ctx, "main")
		require.NoError(t, err)
		assert.Equal(t, []nav.Link{link("p", "", 10), link("a", "", 0), link("n", "", -2)}, links)

		require.NoError(t, s.Replace(ctx, "main", []nav.Link{link("y", "r", 0), link("x", "r", 0), link("r", "", 0)}))
		assert.Equal(t, "r(y x)", show(t, s, "/"))
		require.NoError(t, s.Replace(ctx, "main", nil))
		assert.Empty(t, env.Keys())
	})
}

func TestTextThatLooksLikeALinkStaysText(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx, lookalike := t.Context(), "\n\"/a\"\t\"\"\t0\t"
		want := []nav.Link{{ID: lookalike, Title: lookalike, URL: "/a"}}
		for _, id := range testenv.OddIDs {
			want = append(want, nav.Link{ID: id, Parent: want[len(want)-1].ID, Title: "T" + id[:min(len(id), 99)], URL: "/a"})
		}
		s := open(t, env, nil, want...)
		require.ErrorIs(t, s.Remove(ctx, "main", "/a"), redkit.ErrNotFound)
		require.NoError(t, s.Put(ctx, "main", link("/a", lookalike, 0)))
		require.NoError(t, s.Move(ctx, "main", "/a", want[2].ID, 7))
		require.NoError(t, s.Remove(ctx, "main", "/a"))
		require.ErrorIs(t, s.Move(ctx, "main", lookalike, want[len(want)-1].ID, 0), redkit.ErrConflict)
		links, err := s.Links(ctx, "main")
		require.NoError(t, err)
		assert.Equal(t, want, links)
		require.NoError(t, s.Remove(ctx, "main", lookalike))
		assert.Empty(t, env.Keys())
	})
}

func TestRacingMovesMakeNoCycle(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s, other := open(t, env, nil, link("a", "", 0), link("b", "", 0)), open(t, env, nil)
		var wg sync.WaitGroup
		var first, second error
		wg.Go(func() { first = s.Move(t.Context(), "main", "a", "b", 0) })
		wg.Go(func() { second = other.Move(t.Context(), "main", "b", "a", 0) })
		wg.Wait()
		assert.NotEqual(t, first == nil, second == nil)
		assert.Contains(t, []string{"a(b)", "b(a)"}, show(t, s, "/"))
	})
}

func TestBadInputIsRefusedBeforeIO(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s := open(t, env, nil)
		for _, links := range [][]nav.Link{
			{link("", "", 0)}, {link("a", "x", 0)}, {link("a", "a", 0)}, {link("a", "", 0), link("a", "", 1)},
			{link("c", "a", 0), link("a", "b", 0), link("b", "a", 0)}, {{ID: "a", Title: " "}},
			{{ID: "a", Title: "A", URL: "javascript:f()"}}, {{ID: "a", Title: "A", URL: "//example.com"}},
		} {
			assert.ErrorIs(t, s.Replace(t.Context(), "main", links), redkit.ErrInvalid, links)
		}
		for _, names := range [][]string{nil, {"main", ""}} {
			_, err := s.Menus(t.Context(), "/", names...)
			assert.ErrorIs(t, err, redkit.ErrInvalid)
		}
		assert.Zero(t, env.Scripts())
	})
}

func TestAFullMenuRefusesMoreAndCanBeEdited(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s, ctx, chain := open(t, env, nil), t.Context(), []nav.Link{link("0", "", 0)}
		for i := 1; i < 1000; i++ {
			chain = append(chain, link(strconv.Itoa(i), strconv.Itoa(i-1), 0))
		}
		require.NoError(t, s.Replace(ctx, "main", chain))
		assert.ErrorIs(t, s.Put(ctx, "main", link("more", "999", 0)), redkit.ErrInvalid)
		require.NoError(t, s.Remove(ctx, "main", "2"))
		assert.Equal(t, "0(1)", show(t, s, "/"))

		for i := range chain {
			chain[i].URL = "/" + strings.Repeat("a", 4000)
		}
		assert.ErrorIs(t, s.Replace(ctx, "main", chain[:66]), redkit.ErrInvalid)
		require.NoError(t, s.Replace(ctx, "main", chain[:65]))
		assert.ErrorIs(t, s.Put(ctx, "main", chain[65]), redkit.ErrInvalid)
	})
}

func TestSeveralMenusComeInOneRoundTrip(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s := open(t, env, nil)
		assert.Empty(t, show(t, s, "/"))
		for ids := range slices.Chunk(testenv.OddIDs, 15) {
			want := map[string][]nav.Item{"unknown": nil}
			for _, id := range ids {
				require.NoError(t, s.Put(t.Context(), id, link(id, "", 0)))
				want[id] = []nav.Item{{Link: link(id, "", 0)}}
			}
			before := env.Scripts()
			got, err := s.Menus(t.Context(), "/", append(ids, "unknown")...)
			require.NoError(t, err)
			assert.Equal(t, want, got)
			assert.Equal(t, 1, env.Scripts()-before)
		}
	})
}

func TestActiveTrail(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s := open(t, env, nil,
			nav.Link{ID: "home", Title: "T", URL: "/"},
			nav.Link{ID: "news", Title: "T", URL: "/News/"},
			nav.Link{ID: "part", Title: "T", URL: "/news#part", Parent: "news"},
			nav.Link{ID: "go", Title: "T", URL: "/news?tag=go", Parent: "news"},
			nav.Link{ID: "cafe", Title: "T", URL: "/café", Parent: "news"},
			nav.Link{ID: "out", Title: "T", URL: "https://example.com/out"})
		const none = "home news(part go cafe) out"
		for current, want := range map[string]string{
			"/":                "home+* news(part go cafe) out",
			"/news?tag=c":      "home news+*(part go cafe) out",
			"/news/7":          "home news+(part go cafe) out",
			"/news?p=2&tag=go": "home news+(part go+* cafe) out",
			"/CAF%C3%A9/":      "home news+(part go cafe+*) out",
			"/newsletter":      none, "/out": none, "": none, "*": none,
		} {
			assert.Equal(t, want, show(t, s, current), current)
		}
		assert.Equal(t, none, show(t, open(t, env, &nav.Options{CaseSensitive: true}), "/NEWS"))
	})
}

func TestMaxStaleServesCopiesAndShowsOwnEdits(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s := open(t, env, &nav.Options{MaxStale: time.Hour}, nav.Link{ID: "a", Title: "A", URL: "/a"}, link("b", "a", 0))
		menus, err := s.Menus(t.Context(), "/a", "main")
		require.NoError(t, err)
		menus["main"][0].Children[0].ID = "changed"
		before := env.Scripts()
		assert.Equal(t, "a(b)", show(t, s, "/"))
		assert.Equal(t, before, env.Scripts())
		require.NoError(t, s.Remove(t.Context(), "main", "b"))
		assert.Equal(t, "a", show(t, s, "/"))
	})
}

func TestPastedLinks(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s, ctx := open(t, env, nil), t.Context()
		assert.ErrorIs(t, s.Put(ctx, "main", nav.Link{ID: "a", Title: "A", URL: "https://https://a.example"}), redkit.ErrInvalid)
		require.NoError(t, s.Put(ctx, "main", nav.Link{ID: "a", Title: "A", URL: "\u200b/50%-off\u00a0"}))
		const storedWithPadding = "\n\"a\"\t\"\"\t0\t\"/50%25-off\\u00a0\"\t\"A\""
		require.NoError(t, env.Client.HSet(ctx, "test:nav:{site}:menus", "stored", storedWithPadding).Err())
		menus, err := s.Menus(ctx, "/50%25-off", "main", "stored")
		require.NoError(t, err)
		for name, url := range map[string]string{"main": "/50%-off", "stored": "/50%25-off"} {
			assert.Equal(t, url, menus[name][0].URL)
			assert.True(t, menus[name][0].Current)
		}
	})
}

func TestAMenuWithStoredBadURLsIsCopiedWhole(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s, ctx := open(t, env, nil), t.Context()
		for _, url := range []string{"https://a.example:99999/", "https://https://a.example", "http://1.2.3.999/"} {
			stored := "\n\"a\"\t\"\"\t0\t" + strconv.Quote(url) + "\t\"A\""
			require.NoError(t, env.Client.HSet(ctx, "test:nav:{site}:menus", "stored", stored).Err())
			links, err := s.Links(ctx, "stored")
			require.NoError(t, err)
			require.NoError(t, s.Replace(ctx, "copy", links))
			assert.Equal(t, stored, env.Client.HGet(ctx, "test:nav:{site}:menus", "copy").Val())
			assert.ErrorIs(t, s.Put(ctx, "main", links[0]), redkit.ErrInvalid)
		}
		for _, url := range []string{"javascript://a.example/%0Af()", `https://a.example\@b.example`, "https://a.example/#a\nb", "http://"} {
			assert.ErrorIs(t, s.Replace(ctx, "copy", []nav.Link{{ID: "a", Title: "A", URL: url}}), redkit.ErrInvalid, url)
		}
	})
}

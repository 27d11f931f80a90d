package keys_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/keys"
)

var oddParts = append([]string{""}, testenv.OddIDs...)

func FuzzParseInvertsKey(f *testing.F) {
	for i, part := range oddParts {
		f.Add(part, oddParts[(i+1)%len(oddParts)])
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		for _, s := range []keys.Space{{}, keys.New(a), keys.New("app").Tagged(b)} {
			parts, ok := s.Parse(s.Key(a, b))
			require.True(t, ok)
			require.Equal(t, []string{a, b}, parts)
			if parts, ok := s.Parse(s.Prefix() + a); ok {
				require.Equal(t, s.Prefix()+a, s.Key(parts...), "a key has one spelling")
			}
		}
		require.False(t, strings.ContainsAny(keys.Escape(a), ":{}*?[]\\\x00 "))
	})
}

func TestOrdinaryIDsStayReadable(t *testing.T) {
	for _, id := range []string{"7", "0b9f-4c", "ann+x@example.com", "/a/b.html", "ünï"} {
		assert.Equal(t, "app:v1:"+id, keys.New("app").Sub("v1").Key(id))
	}
}

func TestParseRefusesForeignKeys(t *testing.T) {
	for _, key := range []string{"", "app2:a", "app:", "app:a::b", "app:%41", "app:%3a", "app:%zz", "app:a b"} {
		_, ok := keys.New("app").Parse(key)
		assert.False(t, ok, key)
	}
}

func layout(template string) keys.Layout { return keys.Layout{Template: template, Type: keys.String} }

func newSchema(t *testing.T, layouts ...keys.Layout) *keys.Schema {
	t.Helper()
	schema, err := keys.NewSchema(keys.New("app"), layouts...)
	require.NoError(t, err)
	return schema
}

func TestMatchInvertsSchemaKey(t *testing.T) {
	layouts := []keys.Layout{layout("p:<a>:c:<b>"), layout("chat.wall:<a>.<b>.viewers"), layout("u:{<a>}:<b>")}
	schema := newSchema(t, layouts...)
	for _, l := range layouts {
		for _, a := range oddParts {
			for _, b := range oddParts {
				key, err := schema.Key(l, a, b)
				require.NoError(t, err)
				got, values, ok := schema.Match(key)
				require.True(t, ok, key)
				require.Equal(t, l, got)
				require.Equal(t, []string{a, b}, values)
			}
		}
	}
	_, err := schema.Key(layouts[0], "one")
	assert.ErrorIs(t, err, redkit.ErrInvalid)
	_, err = schema.Key(layout("other"))
	assert.ErrorIs(t, err, redkit.ErrInvalid)

	moved := schema.In(keys.New("one"), keys.New("two"))
	for key, want := range map[string]bool{"one:u:{a}:b": true, "two:u:{a}:b": true, "app:u:{a}:b": false, "one:u:a:b": false} {
		_, _, ok := moved.Match(key)
		assert.Equal(t, want, ok, key)
	}
}

func TestBadLayoutsAreRefused(t *testing.T) {
	for _, l := range []keys.Layout{
		layout(""), layout("a::b"), layout("a:"), layout("a*"), layout("a<id>"), layout("<>"), layout("{}"),
		layout("<id>:<id>"), layout("{a:b}"), {Template: "a"}, {Template: "a", Type: "sorted"},
	} {
		_, err := keys.NewSchema(keys.Space{}, l)
		assert.ErrorIs(t, err, redkit.ErrInvalid, l.Template)
	}
}

func TestTemplatesOverlapExactlyWhenAKeyMatchesBoth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	template := func() keys.Layout {
		words := []string{"a", "b", "{a}", "<x>", "{<y>}"}
		random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		text := words[0]
		for _, word := range words[1 : 1+random.IntN(3)] {
			text += []string{":", "."}[random.IntN(2)] + word
		}
		return layout(text)
	}
	// builds reports whether l has a key that other matches.
	builds := func(l, other keys.Layout) bool {
		own, others := newSchema(t, l), newSchema(t, other)
		values := []string{"a", "b", "a.a", "a.b", "b.a", "b.b", "a.a.b", "a.b.a", "b.a.a"}
		for i := range len(values) * len(values) {
			key, err := own.Key(l, []string{values[i%len(values)], values[i/len(values)]}[:strings.Count(l.Template, "<")]...)
			require.NoError(t, err)
			if _, _, ok := others.Match(key); ok {
				return true
			}
		}
		return false
	}
	for range 2000 {
		a, b := template(), template()
		_, err := keys.NewSchema(keys.Space{}, a, b)
		require.Equal(t, builds(a, b) || builds(b, a), err != nil, "%s and %s", a.Template, b.Template)
	}
}

func TestMarkdownKeepsTextInItsCell(t *testing.T) {
	schema := newSchema(t, keys.Layout{Template: "s:<id>", Type: keys.Hash, Expires: true, Description: "a|b\nc"})
	assert.Equal(t, "| Key | Type | Expires | Holds |\n|---|---|---|---|\n| `app:s:<id>` | hash | yes | a\\|b c |\n", schema.Markdown())
}

func fill(t *testing.T, rdb redis.Cmdable, s keys.Space, n int) {
	t.Helper()
	pipe := rdb.Pipeline()
	for i := range n {
		pipe.Set(t.Context(), s.Key(strconv.Itoa(i)), "value", 0)
	}
	_, err := pipe.Exec(t.Context())
	require.NoError(t, err)
}

func TestPurgeDeletesItsSpaceAndNoOther(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		env.Unconfine()
		names := append([]string{"app", "app2"}, oddParts...)
		for _, name := range names {
			fill(t, env.Client, keys.New(name), 1)
			fill(t, env.Client, keys.New(name).Tagged(name), 2)
		}
		for i, name := range names {
			deleted, err := keys.Purge(t.Context(), env.Client, keys.New(name), nil)
			require.NoError(t, err)
			require.Equal(t, 3, deleted, "%q", name)
			require.Len(t, env.Keys(), 3*(len(names)-i-1))
		}
	})
}

func TestPurgeReportsProgress(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		fill(t, env.Client, env.Namespace, 2500)
		var progress []int
		deleted, err := keys.Purge(t.Context(), env.Client, env.Namespace,
			&keys.PurgeOptions{Progress: func(n int) { progress = append(progress, n) }})
		require.NoError(t, err)
		assert.Equal(t, 2500, deleted)
		assert.True(t, slices.IsSorted(progress))
		assert.Contains(t, progress, 2500)
		assert.Empty(t, env.Keys())
	})
}

func TestPurgeRefusesTheWholeDatabase(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		fill(t, env.Client, env.Namespace, 1)
		_, err := keys.Purge(t.Context(), env.Client, keys.New(), nil)
		assert.ErrorIs(t, err, redkit.ErrInvalid)
		assert.Len(t, env.Keys(), 1)
	})
}

func TestScansEndWithTheirContext(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		proxy := testenv.NewProxy(t, env.Addr)
		proxy.Silence()
		defer proxy.Close() // first, as closing a client waits for its call to a Sentinel
		rdb := env.Connect(&redis.Options{Dialer: proxy.Dial, ReadTimeout: -1})
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		_, err := keys.Purge(ctx, rdb, env.Namespace, nil)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		_, err = keys.Audit(ctx, rdb, env.Namespace)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func TestAuditFindsEachKindOfFault(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		env.Unconfine()
		ctx, app := t.Context(), keys.New("app")
		schema := newSchema(t, keys.Layout{Template: "s:<id>", Type: keys.String, Expires: true}, layout("unused"))
		require.NoError(t, env.Client.Set(ctx, "app:s:good", "v", time.Hour).Err())
		fill(t, env.Client, keys.New("app2"), 1)
		report, err := keys.Audit(ctx, env.Client, app, schema)
		require.NoError(t, err)
		assert.True(t, report.Clean())

		fill(t, env.Client, app.Sub("typo"), 30)
		fill(t, env.Client, app.Sub("s"), 1)
		require.NoError(t, env.Client.SAdd(ctx, "app:s:set", "v").Err())
		require.NoError(t, env.Client.Expire(ctx, "app:s:set", time.Hour).Err())
		report, err = keys.Audit(ctx, env.Client, app, schema)
		require.NoError(t, err)
		assert.False(t, report.Clean())
		assert.Equal(t, 30, report.Unknown.Count)
		assert.Len(t, report.Unknown.Examples, 20)
		assert.Equal(t, keys.Finding{Count: 1, Examples: []string{"app:s:set"}}, report.WrongType)
		assert.Equal(t, keys.Finding{Count: 1, Examples: []string{"app:s:0"}}, report.MissingTTL)
		require.Len(t, report.Usage, 2)
		assert.Equal(t, 3, report.Usage[0].Keys)
		assert.Positive(t, report.Usage[0].Bytes)
		assert.Equal(t, keys.Usage{Space: app, Layout: layout("unused")}, report.Usage[1])

		_, err = keys.Audit(ctx, env.Client, app, nil)
		assert.ErrorIs(t, err, redkit.ErrInvalid)
	})
}

func TestOnACluster(t *testing.T) {
	t.Parallel()
	cluster, ctx, app := testenv.NewCluster(t, 2), t.Context(), keys.New("app")
	for _, id := range oddParts {
		s := app.Sub(id).Tagged(id)
		assert.NoError(t, cluster.Client.MGet(ctx, s.Key("a"), s.Key("{b}"), s.Key(id)).Err(), "%q", id)
	}

	samples := append([]string{"{}{a}", "a{{b}}c", "a{b}{c}", "}{a", "a{b"}, oddParts...)
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		key := make([]byte, random.IntN(12))
		for i := range key {
			key[i] = []byte{'{', '}', byte(random.Uint32()), byte(random.Uint32())}[random.IntN(4)]
		}
		samples = append(samples, string(key))
	}
	for _, key := range samples {
		want, err := cluster.Nodes[0].ClusterKeySlot(ctx, key).Result()
		require.NoError(t, err)
		assert.EqualValues(t, want, keys.Slot(key), "%q", key)
	}

	fill(t, cluster.Client, app, 200)
	fill(t, cluster.Client, app.Cache().Space(), 50)
	for _, node := range cluster.Nodes {
		require.NotEmpty(t, node.Keys(ctx, "app:~cache:*").Val())
	}
	disposed, err := app.Cache().Purge(ctx, cluster.Client, nil)
	require.NoError(t, err)
	assert.Equal(t, 50, disposed)
	report, err := keys.Audit(ctx, cluster.Client, app, newSchema(t, layout("<id>")))
	require.NoError(t, err)
	assert.True(t, report.Clean())
	assert.Equal(t, 200, report.Usage[0].Keys)
	deleted, err := keys.Purge(ctx, cluster.Client, app, nil)
	require.NoError(t, err)
	assert.Equal(t, 200, deleted)
}

func TestPurgingACacheSpaceSparesDurableKeys(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		env.Unconfine()
		ctx, app := t.Context(), keys.New("app")
		for _, id := range oddParts {
			for _, key := range []string{app.Key(id), app.Sub(id).Key("x"), keys.New(id).Key("x")} {
				require.NoError(t, env.Client.Set(ctx, key, 1, 0).Err())
			}
		}
		durable := env.Keys()
		for _, c := range []keys.CacheSpace{{}, app.Cache(), app.Cache().Sub("pages")} {
			require.NoError(t, env.Client.Set(ctx, c.Key("x"), 1, 0).Err())
			deleted, err := c.Purge(ctx, env.Client, nil)
			require.NoError(t, err)
			assert.Equal(t, 1, deleted)
			assert.ElementsMatch(t, durable, env.Keys())
		}
		_, err := keys.NewSchema(app, layout("~cache:<id>"))
		assert.ErrorIs(t, err, redkit.ErrInvalid)
	})
}

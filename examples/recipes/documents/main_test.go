package main

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
)

func Example() {
	main()
	// Output:
	// /posts/1/title is "Hello"
	// /posts/1/author/name is "Ann"
	// /posts/1/author/friends/0 is {"name": "Bob"}
	// changed: ann
	// changed: bob
	// changed: cy
}

func TestPathsFollowReferences(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx, s := t.Context(), store{env.Client, env.Namespace}
		require.NoError(t, s.put(ctx, "a", "1", `{"b": {"$ref": "/b/x%2Fy/list"}, "gone": {"$ref": "/c/1"}, "loop": {"$ref": "/a/1/loop"}}`))
		require.NoError(t, s.put(ctx, "b", "x/y", `{"list": [9007199254740993, null, {"$ref": "/a/1"}]}`))
		require.NoError(t, s.put(ctx, "c", "1", `{}`))
		require.NoError(t, s.remove(ctx, "c", "1"))
		want := map[string]string{"/a/1/b/0": "9007199254740993", "a/1/b/1/": "null", "/a/1/b/2/b/1": "null"}
		for _, id := range testenv.OddIDs {
			require.NoError(t, s.put(ctx, id, id, "7"))
			want["/"+url.PathEscape(id)+"/"+url.PathEscape(id)] = "7"
		}
		for path, value := range want {
			got, err := s.get(ctx, path)
			require.NoError(t, err, path)
			assert.Equal(t, value, string(got), path)
		}
		for _, path := range []string{"/a/2", "/a/1/gone", "/a/1/b/3", "/a/1/b/-1", "/a/1/b/0/x"} {
			_, err := s.get(ctx, path)
			assert.ErrorIs(t, err, errNotFound, path)
		}
		_, err := s.get(ctx, "/a/1/loop")
		assert.ErrorContains(t, err, "too many references")
		assert.ErrorContains(t, s.put(ctx, "a", "1", ""), "not JSON")
	})
}

func TestASubscriberGetsEachChangeOnceOrHearsOfTheGap(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		rdb, proxy := env.Proxied()
		ctx, s := t.Context(), store{rdb, env.Namespace}
		require.NoError(t, s.put(ctx, "a", "before", "1"))
		start, err := s.cursor(ctx, "a")
		require.NoError(t, err)

		var got []string
		ended := make(chan error, 1)
		go func() {
			ended <- s.subscribe(ctx, "a", start, func(id, _ string) bool {
				got = append(got, id)
				return id != "last"
			})
		}()
		proxy.DropNextReply()
		require.NoError(t, s.put(ctx, "a", "re-sent", "1"))
		require.NoError(t, s.remove(ctx, "a", "last"))
		require.NoError(t, <-ended)
		assert.Equal(t, []string{"re-sent", "last"}, got)

		require.NoError(t, rdb.XTrimMaxLen(ctx, s.key("a", "changes"), 1).Err())
		assert.ErrorIs(t, s.subscribe(ctx, "a", start, func(string, string) bool { return false }), errMissed)
	})
}

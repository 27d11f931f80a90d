package chatwall_test

import (
	"context"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/internal/testenv"
)

// interleave is a hook that lets a write come between Get's commands, before one of them.
type interleave struct {
	testenv.Hook
	before int
	write  func()
}

func (h interleave) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		if cmds[0].Name() != "zscore" {
			return next(ctx, cmds)
		}
		_ = next(ctx, cmds[:h.before]) // each command keeps its own error
		h.write()
		return next(ctx, cmds[h.before:])
	}
}

func TestGetIsExactWhenAWriteComesBetweenItsCommands(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		ctx, long := t.Context(), strings.Repeat("l", 5000)
		get := func(id int64, write func() error) (chatwall.Post, error) {
			client := env.Connect(&redis.Options{})
			client.AddHook(interleave{before: 1, write: func() { assert.NoError(t, write()) }})
			return open(t, env, client, chatwall.Options{}).Get(ctx, "a", id)
		}
		for _, bodies := range [][2]string{{long, "short"}, {"short", long}} {
			id := s.say("a", bodies[0]).ID
			got, err := get(id, func() error {
				_, err := s.Edit(ctx, "a", id, chatwall.Change{Body: bodies[1]})
				return err
			})
			require.NoError(t, err)
			assert.Equal(t, bodies[1], got.Body)

			id = s.say("a", bodies[0]).ID
			_, err = get(id, func() error { return s.Move(ctx, "a", id, "b") })
			assert.ErrorIs(t, err, redkit.ErrNotFound)

			id = s.say("a", bodies[0]).ID
			_, err = get(id, func() error { return s.DeleteWall(ctx, "a") })
			assert.ErrorIs(t, err, redkit.ErrNotFound)
		}
	})
}

func TestGetCountAndWallsNeedNoScript(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		ctx, posts := t.Context(), []chatwall.Post{s.say("a b", "small"), s.say("a b", strings.Repeat("m", 1500))}
		for _, protocol := range []int{2, 3} {
			client := env.Connect(&redis.Options{Protocol: protocol})
			client.AddHook(testenv.Hook{Before: func(cmd redis.Cmder) { assert.NotContains(t, cmd.Name(), "eval") }})
			reader := open(t, env, client, chatwall.Options{})
			for _, p := range posts {
				got, err := reader.Get(ctx, "a b", p.ID)
				require.NoError(t, err)
				assert.Equal(t, p, got)
				_, err = reader.Get(ctx, "other", p.ID)
				assert.ErrorIs(t, err, redkit.ErrNotFound)
			}
			n, err := reader.Count(ctx, "a b")
			require.NoError(t, err)
			assert.Equal(t, 2, n)
			assert.Equal(t, []string{"a b"}, reader.wallNames())
		}
		_, err := s.Get(ctx, "", 1)
		assert.ErrorIs(t, err, redkit.ErrInvalid)
		_, err = s.Count(ctx, "")
		assert.ErrorIs(t, err, redkit.ErrInvalid)
	})
}

func TestRacingPostsLeaveNoGapInIDsAndNoStrayRecord(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		const n = 200
		stored := 0
		for round, maxPosts := range []int{0, 1, 40, 150} {
			s, wall := open(t, env, env.Client, chatwall.Options{MaxPosts: maxPosts}), strconv.Itoa(round)
			all := s.fill(wall, n, mixedBody)
			for i, p := range all {
				require.EqualValues(t, round*n+i+1, p.ID)
			}
			if maxPosts > 0 {
				all = all[n-maxPosts:]
			}
			stored += len(all)
			assert.Equal(t, all, s.posts(wall))
			assert.Equal(t, stored, storedRecords(t, env))
		}
	})
}

func TestPostsThatCannotBeStoredReachNoWall(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		ctx := t.Context()
		require.NoError(t, env.Client.Set(ctx, prefix+"posts", "text", 0).Err())
		together(40, func(i int) {
			_, err := s.Post(ctx, "lobby", chatwall.Draft{Author: "ann", Body: "hi", IdempotencyKey: []string{"", "k"}[i%2]})
			assert.ErrorContains(t, err, "WRONGTYPE")
		})
		require.NoError(t, env.Client.Del(ctx, prefix+"posts").Err())
		assert.Equal(t, []string{prefix + "ids"}, env.Keys())
	})
}

func TestDeleteWallErasesADamagedPost(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		s.fill("lobby", 3, mixedBody)
		require.NoError(t, env.Client.HSet(t.Context(), prefix+"posts", "2", "junk").Err())
		require.NoError(t, s.DeleteWall(t.Context(), "lobby"))
		assert.Zero(t, storedRecords(t, env))
	})
}

func TestAFullServerDeletesAWallAndRefusesACappedPost(t *testing.T) {
	t.Parallel()
	env := testenv.Real(t)
	s := open(t, env, env.Client, chatwall.Options{MaxPosts: 1})
	p := s.say("lobby", "before")
	require.NoError(t, env.Client.ConfigSet(t.Context(), "maxmemory", "1").Err())
	_, err := s.Post(t.Context(), "lobby", chatwall.Draft{Author: "ann", Body: "after"})
	assert.ErrorContains(t, err, "OOM")
	assert.Equal(t, []chatwall.Post{p}, s.posts("lobby"))
	require.NoError(t, s.DeleteWall(t.Context(), "lobby"))
	assert.Zero(t, storedRecords(t, env))
}

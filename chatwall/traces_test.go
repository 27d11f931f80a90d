package chatwall_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/internal/testenv"
)

// everything returns the name and the content of every key.
func everything(t *testing.T, env *testenv.Env) string {
	var all []string
	for _, key := range env.Keys() {
		// All but one of these fail, and give nothing.
		ctx, rdb := t.Context(), env.Client
		all = append(all, key, rdb.Get(ctx, key).Val())
		all = append(all, rdb.LRange(ctx, key, 0, -1).Val()...)
		all = append(all, rdb.ZRange(ctx, key, 0, -1).Val()...)
		all = append(all, rdb.SMembers(ctx, key).Val()...)
		for field, value := range rdb.HGetAll(ctx, key).Val() {
			all = append(all, field, value)
		}
	}
	return strings.Join(all, "\n")
}

func TestDeletingLeavesNoNameOfAWallOrAuthor(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		const wall = "dm/bob/zelda"
		ctx, draft := t.Context(), chatwall.Draft{Author: "zelda", Body: "secret", IdempotencyKey: "k"}
		for _, on := range []string{wall, "lobby"} {
			_, err := s.Post(ctx, on, draft)
			require.NoError(t, err)
		}
		session, err := s.Join(ctx, wall, chatwall.Viewer{User: "bob"})
		require.NoError(t, err)
		require.NoError(t, s.Leave(ctx, wall, session))

		_, err = s.DeleteByAuthor(ctx, "zelda")
		require.NoError(t, err)
		require.NoError(t, s.DeleteWall(ctx, wall))
		assert.NotRegexp(t, "zelda|secret", everything(t, env))

		_, err = s.Post(ctx, "lobby", draft)
		assert.ErrorIs(t, err, redkit.ErrNotFound, "a retry of a deleted post")
	})
}

func TestDeletingAWallHidesNoChangeToAnother(t *testing.T) {
	t.Parallel()
	env := testenv.Real(t)
	env.Admin("acl", "setuser", "default", "resetchannels") // so that only the log of changes tells
	s := open(t, env, env.Client, chatwall.Options{})
	w := s.live("lobby")
	s.say("doomed", "x")
	missed := s.say("lobby", "just before")
	require.NoError(t, s.DeleteWall(t.Context(), "doomed"))
	w.shows(missed)
}

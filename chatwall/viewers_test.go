package chatwall_test

import (
	"context"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/internal/testenv"
)

func viewer(user string) chatwall.Viewer {
	return chatwall.Viewer{User: user, Profile: map[string]string{"name": "<" + user + ">"}}
}

func (s store) enter(wall, user string) chatwall.Session {
	s.t.Helper()
	session, err := s.Join(s.t.Context(), wall, viewer(user))
	require.NoError(s.t, err)
	return session
}

// present checks the list and the count of a wall's viewers, or for "" of all.
func (s store) present(wall string, users ...string) {
	s.t.Helper()
	var list iter.Seq2[chatwall.Viewer, error]
	var n int
	var err error
	if ctx := s.t.Context(); wall == "" {
		list = s.AllViewers(ctx)
		n, err = s.CountAllViewers(ctx)
	} else {
		list = s.Viewers(ctx, wall)
		n, err = s.CountViewers(ctx, wall)
	}
	require.NoError(s.t, err)
	assert.Equal(s.t, len(users), n)
	var got []string
	for v, err := range list {
		require.NoError(s.t, err)
		require.Equal(s.t, viewer(v.User), v)
		got = append(got, v.User)
	}
	assert.ElementsMatch(s.t, users, got)
}

func (w watch) hears(kind chatwall.EventKind, v chatwall.Viewer) {
	w.t.Helper()
	e := w.next()
	require.Equal(w.t, chatwall.Event{Kind: kind, Viewer: v, Position: e.Position}, e)
	require.NotEmpty(w.t, e.Position)
}

func TestAUserWithTwoTabsIsOneViewer(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		first, second, elsewhere := s.enter("a", "ann"), s.enter("a", "ann"), s.enter("b", "ann")
		s.present("a", "ann")
		s.present("", "ann")
		for range 2 {
			require.NoError(t, s.Leave(t.Context(), "a", first))
		}
		s.present("a", "ann")
		require.ErrorIs(t, s.Heartbeat(t.Context(), "a", first), redkit.ErrNotFound)
		require.ErrorIs(t, s.Heartbeat(t.Context(), "a", elsewhere), redkit.ErrNotFound)
		require.NoError(t, s.Leave(t.Context(), "a", second))
		s.present("a")
		s.present("", "ann")
		require.NoError(t, s.Leave(t.Context(), "b", elsewhere))
		s.present("")
		assert.Equal(t, []string{prefix + "comings"}, env.Keys())
	})
}

func TestACrashedViewerExpiresWhileOthersStay(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		w := s.live("a")
		crashed, steady := s.enter("a", "ann"), s.enter("a", "bob")
		w.hears(chatwall.Joined, viewer("ann"))
		w.hears(chatwall.Joined, viewer("bob"))
		env.Advance(45*time.Second - time.Microsecond)
		require.NoError(t, s.Heartbeat(t.Context(), "a", steady))
		s.present("a", "ann", "bob")
		env.Advance(time.Microsecond)
		s.present("a", "bob")
		s.present("", "bob")
		require.ErrorIs(t, s.Heartbeat(t.Context(), "a", crashed), redkit.ErrNotFound)
		w.hears(chatwall.Left, chatwall.Viewer{User: "ann"})
		assert.NotContains(t, strings.Join(env.Keys(), " "), "ann:", "her sessions")
		assert.NotContains(t, env.Keys(), prefix+"visits:ann")

		require.NoError(t, s.Leave(t.Context(), "a", steady))
		w.hears(chatwall.Left, chatwall.Viewer{User: "bob"})
	})
}

func TestAViewerLastsAsLongAsTheirLongestSession(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		brief := open(t, env, env.Client, chatwall.Options{ViewerTTL: 10 * time.Second})
		long := s.enter("a", "ann")
		brief.enter("a", "ann")
		s.enter("a", "bob")
		brief.enter("b", "bob")
		env.Advance(9 * time.Second)
		require.NoError(t, s.Leave(t.Context(), "a", long))
		s.present("a", "ann", "bob")
		env.Advance(time.Second)
		s.present("a", "bob")
		s.present("b")
		s.present("", "bob")
	})
}

func TestAViewerWhoReturnsBeforeTheSweepIsAnnounced(t *testing.T) {
	run(t, func(_ *testing.T, env *testenv.Env, s store) {
		w := s.live("a")
		s.enter("a", "ann")
		w.hears(chatwall.Joined, viewer("ann"))
		env.Advance(45 * time.Second)
		s.present("a")
		s.enter("a", "ann")
		w.hears(chatwall.Left, chatwall.Viewer{User: "ann"})
		w.hears(chatwall.Joined, viewer("ann"))

		// With one session left, she is never away.
		env.Advance(time.Second)
		s.enter("a", "ann")
		env.Advance(44 * time.Second)
		s.enter("a", "ann")
		s.enter("a", "bob")
		w.hears(chatwall.Joined, viewer("bob"))
	})
}

func TestAViewerIsSweptFromKeysThatAreAboutToExpire(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		s.enter("a", "ann")
		env.Advance(900 * time.Millisecond)
		s.enter("b", "bob")
		// Past the TTLs that ann's visit set, and just short of bob's.
		env.Advance(105500 * time.Millisecond)
		s.enter("b", "cyd")
		assert.Equal(t, []string{"cyd"}, env.Client.HKeys(t.Context(), prefix+"profiles:b").Val())
	})
}

func TestUnwatchedViewersLeaveNoKeys(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		for _, id := range testenv.OddIDs {
			require.NoError(t, s.Heartbeat(t.Context(), id, s.enter(id, id)))
			s.present(id, id)
		}
		s.present("", testenv.OddIDs...)
		// A real server's TTLs do not follow the test's clock. The audit checks that they are there.
		if env.Advance(2 * time.Minute); env.Server == nil {
			assert.Empty(t, env.Keys())
		}
		s.present("")
	})
}

func TestChurnDisplacesNoPostEvent(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s := open(t, env, env.Client, chatwall.Options{LogSize: 2})
		slow, prompt := s.live("a"), s.live("a")
		_, position := s.recent("a")
		p := s.say("a", "hello")
		var users []string
		for i := range 300 {
			users = append(users, strconv.Itoa(i))
			s.enter("a", users[i])
		}
		s.present("a", users...)
		for e := prompt.next(); e.Viewer.User != "299" && e.Kind != chatwall.ViewersReset; {
			e = prompt.next()
		}
		for e := slow.next(); e.Kind != chatwall.ViewersReset; {
			e = slow.next()
		}
		late := s.watch("a", position)
		late.hears(chatwall.ViewersReset, chatwall.Viewer{})
		late.shows(p)
	})
}

func TestALostLogOfViewersIsAnnounced(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		w := s.live("a")
		s.enter("a", "ann")
		w.hears(chatwall.Joined, viewer("ann"))
		require.NoError(t, env.Client.Del(t.Context(), prefix+"comings").Err())
		env.Advance(time.Second)
		s.enter("a", "bob")
		w.hears(chatwall.ViewersReset, chatwall.Viewer{})
	})
}

func TestBadViewersAreRefusedBeforeAnyIO(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		for _, v := range []chatwall.Viewer{{}, {User: "a", Profile: map[string]string{"x": strings.Repeat("x", 4096)}}} {
			_, err := s.Join(t.Context(), "a", v)
			require.ErrorIs(t, err, redkit.ErrInvalid)
		}
		for _, session := range []chatwall.Session{"", "junk", "x.", "x.%"} {
			require.ErrorIs(t, s.Leave(t.Context(), "a", session), redkit.ErrInvalid)
		}
		assert.Zero(t, env.Scripts())
	})
}

func ExampleStore_Join() {
	server, _ := miniredis.Run()
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	ctx := context.Background()

	forum, _ := chatwall.New(rdb, "forum", nil)
	ann := chatwall.Viewer{User: "7", Profile: map[string]string{"name": "Ann"}}
	laptop, _ := forum.Join(ctx, "lobby", ann)
	_, _ = forum.Join(ctx, "lobby", ann) // on her phone too
	_ = forum.Leave(ctx, "lobby", laptop)
	for v, err := range forum.Viewers(ctx, "lobby") {
		fmt.Println(v.Profile["name"], err)
	}
	// Output: Ann <nil>
}

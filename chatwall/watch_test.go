package chatwall_test

import (
	"context"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/internal/testenv"
)

// A watch runs only while the test pulls from it.
type watch struct {
	t    *testing.T
	pull func() (chatwall.Event, error, bool)
	stop func()
}

func (s store) watch(wall string, from chatwall.Position) watch {
	ctx, cancel := context.WithTimeout(s.t.Context(), 20*time.Second)
	pull, stop := iter.Pull2(s.Watch(ctx, wall, from))
	s.t.Cleanup(stop)
	s.t.Cleanup(cancel)
	return watch{s.t, pull, stop}
}

// live returns a watch that has started, and is at the end of the wall.
func (s store) live(wall string) watch {
	_, position := s.recent(wall)
	w := s.watch(wall, position)
	w.shows(s.say(wall, "start"))
	return w
}

func (w watch) next() chatwall.Event {
	w.t.Helper()
	e, err, ok := w.pull()
	require.True(w.t, ok)
	require.NoError(w.t, err)
	return e
}

func (w watch) is(kind chatwall.EventKind, p chatwall.Post, gone bool) {
	w.t.Helper()
	e := w.next()
	require.Equal(w.t, chatwall.Event{Kind: kind, Post: p, Gone: gone, Position: e.Position}, e)
}

func (w watch) shows(posts ...chatwall.Post) {
	w.t.Helper()
	for _, p := range posts {
		w.is(chatwall.Posted, p, false)
	}
}

func (w watch) fails() error {
	_, err, _ := w.pull()
	_, _, more := w.pull()
	assert.False(w.t, more, "an error is final")
	return err
}

// view is a wall as a watcher sees it.
type view map[int64]chatwall.Post

func viewOf(posts []chatwall.Post) view {
	v := view{}
	for _, p := range posts {
		v[p.ID] = p
	}
	return v
}

func (v view) posts() []chatwall.Post { return slices.SortedFunc(maps.Values(v), byID) }

// hook calls after with each script that a client has run.
func hook(after func(reply string)) redis.Hook {
	return testenv.AfterEach(func(cmd redis.Cmder) { after(cmd.String()) })
}

func TestWatchYieldsPastAndLiveEventsAndResumes(t *testing.T) {
	run(t, func(t *testing.T, _ *testenv.Env, s store) {
		for _, wall := range []string{"lobby", "a b\x00:*", strings.Repeat("long", 200)} {
			_, position := s.recent(wall)
			past := s.say(wall, "past")
			w := s.watch(wall, position)
			w.shows(past)
			visitor := s.say("elsewhere", "visitor")
			require.NoError(t, s.Move(t.Context(), "elsewhere", visitor.ID, wall))
			visitor.Wall = wall
			e := w.next()
			assert.Equal(t, chatwall.Event{Kind: chatwall.MovedIn, Post: visitor, Position: e.Position}, e)
			_, position = s.recent(wall)
			assert.Equal(t, position, e.Position)
			w.stop()

			missed := s.say(wall, "missed")
			s.watch(wall, e.Position).shows(missed)
		}
	})
}

func TestAnEmptyPositionStartsNow(t *testing.T) {
	run(t, func(t *testing.T, _ *testenv.Env, s store) {
		s.say("lobby", "old")
		// Nothing says when the watch has started, so posts come until one is seen.
		seen, stopped := make(chan struct{}), make(chan struct{})
		go func() {
			defer close(stopped)
			for {
				select {
				case <-seen:
					return
				case <-time.After(5 * time.Millisecond):
					s.say("lobby", "new")
				}
			}
		}()
		assert.Equal(t, "new", s.watch("lobby", "").next().Post.Body)
		close(seen)
		<-stopped
	})
}

func TestAReplayNeverShowsTheTextOfAPostThatLeft(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		first := s.live("lobby")
		_, position := s.recent("lobby")
		secret := s.say("lobby", "secret")
		first.shows(secret)
		require.NoError(t, s.Move(t.Context(), "lobby", secret.ID, "staff"))

		// One store has the event in memory, and the other reads the log.
		for _, s := range []store{s, open(t, env, env.Client, chatwall.Options{})} {
			w := s.watch("lobby", position)
			w.is(chatwall.Posted, chatwall.Post{ID: secret.ID, Wall: "lobby"}, true)
			w.is(chatwall.MovedOut, chatwall.Post{ID: secret.ID, Wall: "lobby"}, false)
		}
	})
}

func TestWatchResetsWhenTheLogDoesNotHoldThePosition(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s := open(t, env, env.Client, chatwall.Options{LogSize: 8})
		_, empty := s.recent("lobby")
		s.say("lobby", "first")
		_, early := s.recent("lobby")
		s.fill("other", 28, strconv.Itoa)
		_, foreign := s.recent("other")
		s.fill("lobby", 22, strconv.Itoa)
		_, late := s.recent("lobby")
		kept := s.fill("lobby", 7, strconv.Itoa)

		s.watch("lobby", late).shows(kept...)
		assert.Len(t, s.posts("lobby"), 30)
		assert.LessOrEqual(t, env.Client.LLen(t.Context(), prefix+"log:lobby").Val(), int64(9))
		for _, from := range []chatwall.Position{empty, early, foreign} {
			_, now := s.recent("lobby")
			w := s.watch("lobby", from)
			assert.Equal(t, chatwall.Event{Kind: chatwall.Reset, Position: now}, w.next())
			w.shows(s.say("lobby", "after"))
		}
	})
}

func TestWatchResetsWhenRedisLosesEverything(t *testing.T) {
	run(t, func(_ *testing.T, env *testenv.Env, s store) {
		w := s.live("lobby")
		env.Admin("flushall")
		w.is(chatwall.Reset, chatwall.Post{}, false)
		w.shows(s.say("lobby", "again"))
	})
}

func TestWatchResetsAfterARestartThatLosesTheLastWrites(t *testing.T) {
	t.Parallel()
	env := testenv.Real(t)
	s := open(t, env, env.Client, chatwall.Options{})
	reused, quiet, whole := s.live("reused"), s.live("quiet"), s.live("whole")
	require.NoError(t, env.Client.Save(t.Context()).Err())
	lost := s.say("reused", "lost")
	reused.shows(lost)
	quiet.shows(s.say("quiet", "lost"))

	env.Server.Kill()
	require.NoError(t, env.Server.Start())
	assert.Equal(t, lost.ID, s.say("reused", "same id").ID)
	next := s.say("whole", "nothing lost here")
	reused.is(chatwall.Reset, chatwall.Post{}, false)
	quiet.is(chatwall.Reset, chatwall.Post{}, false)
	whole.shows(next)
}

func TestThePollCoversLostMessagesWithOneCall(t *testing.T) {
	t.Parallel()
	env := testenv.Real(t)
	require.NoError(t, env.Client.Do(t.Context(), "ACL", "SETUSER", "default", "-publish").Err())
	s := open(t, env, env.Client, chatwall.Options{})
	watches := make([]watch, 300)
	together(len(watches), func(i int) { watches[i] = s.live(strconv.Itoa(i)) })

	before, start := env.Scripts(), time.Now()
	watches[7].shows(s.say("7", "unannounced"))
	const post, read, inFlight = 1, 1, 2
	assert.LessOrEqual(t, env.Scripts()-before, post+read+inFlight+1+int(time.Since(start)/time.Second))
}

func TestWatchersShareOneSubscriptionAndOneRead(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, writer store) {
		var reads atomic.Int64
		rdb := env.Connect(&redis.Options{Addr: env.Addr, PoolSize: 2})
		rdb.AddHook(hook(func(reply string) { reads.Add(int64(strings.Count(reply, "counted"))) }))
		s := open(t, env, rdb, chatwall.Options{})
		_, position := s.recent("lobby")
		start := writer.say("lobby", "start")
		watches := make([]watch, 500)
		together(len(watches), func(i int) {
			watches[i] = s.watch("lobby", position)
			watches[i].shows(start)
		})
		p := writer.say("lobby", "counted")
		together(len(watches), func(i int) { watches[i].shows(p) })
		assert.EqualValues(t, 1, reads.Load())

		subscribers := func(n int64) func() bool {
			return func() bool { return rdb.PubSubNumSub(t.Context(), prefix+"wake").Val()[prefix+"wake"] == n }
		}
		assert.Eventually(t, subscribers(1), 5*time.Second, time.Millisecond)
		together(len(watches), func(i int) { watches[i].stop() })
		assert.Eventually(t, subscribers(0), 5*time.Second, time.Millisecond)
	})
}

func TestASlowWatcherCatchesUpAndHoldsUpNobody(t *testing.T) {
	run(t, func(_ *testing.T, _ *testenv.Env, s store) {
		slow, fast := s.live("lobby"), s.live("lobby")
		slow.next()
		posts := s.fill("lobby", 600, strconv.Itoa)
		fast.shows(posts...)
		slow.shows(posts...)
		last := s.say("lobby", "last")
		slow.shows(last)
		fast.shows(last)
	})
}

func TestLargeBodiesAreReadInBoundedStepsThatFitThePosition(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, writer store) {
		_, empty := writer.recent("lobby")
		posts := writer.fill("lobby", 40, func(int) string { return strings.Repeat("x", 64<<10) })
		var late chatwall.Post
		var steps atomic.Int64
		rdb := env.Connect(&redis.Options{Addr: env.Addr})
		rdb.AddHook(hook(func(reply string) {
			assert.Less(t, len(reply), 512<<10)
			if steps.Add(1) == 1 {
				late = writer.say("lobby", "late")
				assert.NoError(t, writer.Move(t.Context(), "lobby", posts[39].ID, "staff"))
			}
		}))
		s := open(t, env, rdb, chatwall.Options{})
		got, position := s.recent("lobby")
		assert.Equal(t, posts[:39], got)
		w := s.watch("lobby", position)
		w.shows(late)
		w.is(chatwall.MovedOut, chatwall.Post{ID: posts[39].ID, Wall: "lobby"}, false)
		s.watch("lobby", empty).shows(posts[:39]...)
	})
}

func TestViewsMatchTheWallsThoughConnectionsAreCut(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, writer store) {
		rdb, proxy := env.Proxied()
		s := open(t, env, rdb, chatwall.Options{})
		together(3, func(i int) {
			wall, rng := strconv.Itoa(i), rand.New(rand.NewPCG(1, uint64(i)))
			const writes = 60
			done := make(chan struct{})
			go func() {
				defer close(done)
				for n := range writes {
					p := writer.say(wall, strconv.Itoa(n))
					if rng.IntN(3) == 0 {
						assert.NoError(t, writer.Move(t.Context(), wall, p.ID, "away"))
						if rng.IntN(2) == 0 {
							assert.NoError(t, writer.Move(t.Context(), "away", p.ID, wall))
						}
					}
					if rng.IntN(20) == 0 {
						proxy.Cut()
					}
				}
			}()
			posts, position := s.recent(wall)
			seen, w := viewOf(posts), s.watch(wall, position)
			go func() {
				<-done
				writer.say(wall, "end")
			}()
			for e := (chatwall.Event{}); e.Post.Body != "end"; {
				e = w.next()
				_, had := seen[e.Post.ID]
				require.NotEqual(t, chatwall.Reset, e.Kind)
				require.Equal(t, e.Kind == chatwall.MovedOut, had, "each event comes once, in order")
				if seen[e.Post.ID] = e.Post; had {
					delete(seen, e.Post.ID)
				}
			}
			assert.Equal(t, writer.posts(wall), seen.posts())
		})
	})
}

func TestWatchEndsWithItsContextOrClient(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, _ store) {
		rdb, proxy := env.Proxied()
		s := open(t, env, rdb, chatwall.Options{})
		w := s.live("lobby")
		proxy.Silence()
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		pull, stop := iter.Pull2(s.Watch(ctx, "lobby", ""))
		assert.ErrorIs(t, watch{t, pull, stop}.fails(), context.DeadlineExceeded)

		require.NoError(t, rdb.Close())
		assert.ErrorIs(t, w.fails(), redis.ErrClosed)
	})
}

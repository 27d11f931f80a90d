package chatwall_test

import (
	"log/slog"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/internal/testenv"
)

const prefix = "test:chatwall:{forum}:"

// A store is a Store whose helpers fail the test on an error.
type store struct {
	*chatwall.Store
	t *testing.T
}

func open(t *testing.T, env *testenv.Env, rdb redis.UniversalClient, o chatwall.Options) store {
	t.Helper()
	o.Namespace, o.Logger = env.Namespace, slog.New(slog.DiscardHandler)
	s, err := chatwall.New(rdb, "forum", &o)
	require.NoError(t, err)
	env.Audit(s.Schema())
	return store{s, t}
}

func run(t *testing.T, test func(*testing.T, *testenv.Env, store)) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) { test(t, env, open(t, env, env.Client, chatwall.Options{})) })
}

func (s store) say(wall, body string) chatwall.Post {
	p, err := s.Post(s.t.Context(), wall, chatwall.Draft{Author: "ann", Body: body})
	assert.NoError(s.t, err)
	return p
}

// fill makes n posts from many callers, and returns them in order.
func (s store) fill(wall string, n int, body func(int) string) []chatwall.Post {
	posts := make([]chatwall.Post, n)
	together(n, func(i int) { posts[i] = s.say(wall, body(i)) })
	slices.SortFunc(posts, byID)
	return posts
}

func (s store) recent(wall string) ([]chatwall.Post, chatwall.Position) {
	s.t.Helper()
	posts, position, err := s.Recent(s.t.Context(), wall, 1000)
	require.NoError(s.t, err)
	return posts, position
}

func (s store) posts(wall string) []chatwall.Post {
	s.t.Helper()
	posts, _ := s.recent(wall)
	return posts
}

func byID(a, b chatwall.Post) int { return int(a.ID - b.ID) }

func together(n int, do func(int)) {
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { do(i) })
	}
	group.Wait()
}

func TestAnyBytesComeBackAsPosted(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		for i, id := range testenv.OddIDs {
			p, err := s.Post(t.Context(), id, chatwall.Draft{Author: id, Body: id, IdempotencyKey: id})
			require.NoError(t, err)
			assert.Equal(t, chatwall.Post{ID: int64(i + 1), Wall: id, Author: id, Body: id, Created: env.Now(), Version: 1}, p)
			assert.Equal(t, []chatwall.Post{p}, s.posts(id))
			env.Advance(time.Second)
		}
	})
}

func TestRecentIsTheLastPostsOldestFirst(t *testing.T) {
	run(t, func(t *testing.T, _ *testenv.Env, s store) {
		assert.Empty(t, s.posts("lobby"))
		all := s.fill("lobby", 300, func(i int) string { return strings.Repeat("x", 1+i*i%3000) })
		for _, n := range []int{1, 128, 129, 300, 1000} {
			got, _, err := s.Recent(t.Context(), "lobby", n)
			require.NoError(t, err)
			assert.Equal(t, all[max(0, 300-n):], got)
		}
	})
}

func TestRecentAgreesWithAModelBetweenWrites(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		o, rng := chatwall.Options{LogSize: 4}, rand.New(rand.NewPCG(3, 4))
		reader, writer := open(t, env, env.Client, o), open(t, env, env.Client, o)
		model := []chatwall.Post{}
		for step := range 300 {
			switch dice := rng.IntN(40); {
			case dice == 0:
				env.Admin("flushall")
				model = model[:0]
			case dice < 6 && len(model) > 0:
				i := rng.IntN(len(model))
				require.NoError(t, writer.Move(t.Context(), "lobby", model[i].ID, "away"))
				model = slices.Delete(model, i, i+1)
			case dice < 24:
				model = append(model, writer.say("lobby", strconv.Itoa(step)))
			default:
				n := 3 + 5*rng.IntN(2)
				got, _, err := reader.Recent(t.Context(), "lobby", n)
				require.NoError(t, err)
				require.Equal(t, model[max(0, len(model)-n):], got)
				clear(got) // the result is the caller's own
			}
		}
	})
}

func TestBadInputIsRefusedBeforeAnyIO(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		ctx, long := t.Context(), strings.Repeat("x", 64<<10+1)
		post := func(wall string, d chatwall.Draft) error { _, err := s.Post(ctx, wall, d); return err }
		recent := func(n int) error { _, _, err := s.Recent(ctx, "w", n); return err }
		create := func(o chatwall.Options) error { _, err := chatwall.New(env.Client, "n", &o); return err }
		for message, err := range map[string]error{
			"Post: invalid input: wall is empty": post("", chatwall.Draft{Author: "a", Body: "b"}),
			"Author is empty":                    post("w", chatwall.Draft{Body: "b"}),
			"Body is empty":                      post("w", chatwall.Draft{Author: "a"}),
			"Body is 65537 bytes":                post("w", chatwall.Draft{Author: "a", Body: long}),
			"IdempotencyKey is 65537 bytes":      post("w", chatwall.Draft{Author: "a", Body: "b", IdempotencyKey: long}),
			"toWall is empty":                    s.Move(ctx, "w", 1, ""),
			"n is 0":                             recent(0),
			"n is 1001":                          recent(1001),
			"from is not a position":             s.watch("w", "17").fails(),
			"Watch: invalid input: wall":         s.watch("", "").fails(),
			"LogSize is -1":                      create(chatwall.Options{LogSize: -1}),
			"MaxBody is -1":                      create(chatwall.Options{MaxBody: -1}),
			"IdempotencyWindow is -1ns":          create(chatwall.Options{IdempotencyWindow: -1}),
		} {
			assert.ErrorIs(t, err, redkit.ErrInvalid, message)
			assert.ErrorContains(t, err, message)
		}
		assert.Zero(t, env.Scripts())
	})
}

func TestAnIdempotencyKeyReturnsTheFirstPost(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		send := func(wall, author, body string) chatwall.Post {
			p, err := s.Post(t.Context(), wall, chatwall.Draft{Author: author, Body: body, IdempotencyKey: "k"})
			assert.NoError(t, err)
			return p
		}
		env.LoseNextReply()
		_, err := s.Post(t.Context(), "lobby", chatwall.Draft{Author: "ann", Body: "first", IdempotencyKey: "k"})
		require.ErrorIs(t, err, redkit.ErrOutcomeUnknown)
		first := s.posts("lobby")[0]

		env.Advance(24*time.Hour - time.Microsecond)
		assert.Equal(t, first, send("lobby", "ann", "second"))
		together(40, func(int) { assert.EqualValues(t, 2, send("lobby", "bob", "racing").ID) })
		assert.EqualValues(t, 3, send("market", "ann", "elsewhere").ID)

		require.NoError(t, s.Move(t.Context(), "lobby", first.ID, "spam"))
		first.Body = "third"
		assert.Equal(t, first, send("lobby", "ann", "third"))
		assert.Len(t, s.posts("lobby"), 1)

		env.Advance(time.Microsecond)
		assert.EqualValues(t, 4, send("lobby", "ann", "tomorrow").ID)
	})
}

func TestMoveKeepsThePostAndNeedsItsWall(t *testing.T) {
	run(t, func(t *testing.T, _ *testenv.Env, s store) {
		far := strings.Repeat("f", 1000) // takes the middle post's record past 2 KiB
		posts := []chatwall.Post{s.say("a", "small"), s.say("a", strings.Repeat("m", 1500)), s.say("a", strings.Repeat("l", 9000))}
		_, before := s.recent("a")
		assert.ErrorIs(t, s.Move(t.Context(), "b", 1, "c"), redkit.ErrNotFound)
		assert.ErrorIs(t, s.Move(t.Context(), "a", 99, "c"), redkit.ErrNotFound)
		assert.NoError(t, s.Move(t.Context(), "a", 1, "a"))
		_, after := s.recent("a")
		assert.Equal(t, before, after)

		for i := range slices.Backward(posts) {
			require.NoError(t, s.Move(t.Context(), "a", posts[i].ID, far))
			posts[i].Wall = far
		}
		assert.Empty(t, s.posts("a"))
		assert.Equal(t, posts, s.posts(far))
	})
}

func TestOneOfRacingMovesWins(t *testing.T) {
	run(t, func(t *testing.T, _ *testenv.Env, s store) {
		p := s.say("lobby", "contested")
		var won, found atomic.Int64
		together(20, func(i int) {
			if err := s.Move(t.Context(), "lobby", p.ID, strconv.Itoa(i)); err == nil {
				won.Add(1)
			} else {
				assert.ErrorIs(t, err, redkit.ErrNotFound)
			}
		})
		together(20, func(i int) { found.Add(int64(len(s.posts(strconv.Itoa(i))))) })
		assert.EqualValues(t, 1, won.Load())
		assert.EqualValues(t, 1, found.Load())
	})
}

func TestABrokenKeyFailsOnlyItsOwnCalls(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		ctx := t.Context()
		require.NoError(t, env.Client.Set(ctx, prefix+"log:bad", "text", 0).Err())
		together(40, func(i int) {
			_, err := s.Post(ctx, []string{"good", "bad"}[i%2], chatwall.Draft{Author: "ann", Body: "hi"})
			assert.Equal(t, i%2 == 1, err != nil, err)
		})
		posts, position := s.recent("good")
		assert.ErrorContains(t, s.Move(ctx, "good", posts[0].ID, "bad"), "WRONGTYPE")
		assert.Len(t, s.posts("good"), 20)
		assert.EqualValues(t, 20, env.Client.HLen(ctx, prefix+"posts").Val())
		assert.EqualValues(t, 20, env.Client.SCard(ctx, prefix+"author:ann").Val())

		good := s.watch("good", position)
		assert.ErrorContains(t, s.watch("bad", "").fails(), "WRONGTYPE")
		good.shows(s.say("good", "still here"))

		require.NoError(t, env.Client.Del(ctx, prefix+"log:bad").Err())
		assert.Empty(t, s.posts("bad"))
	})
}

func TestAFullServerRefusesAPostWhole(t *testing.T) {
	t.Parallel()
	env := testenv.Real(t)
	s := open(t, env, env.Client, chatwall.Options{})
	p := s.say("lobby", "before")
	require.NoError(t, env.Client.ConfigSet(t.Context(), "maxmemory", "1").Err())
	_, err := s.Post(t.Context(), "lobby", chatwall.Draft{Author: "ann", Body: "after"})
	assert.ErrorContains(t, err, "OOM")
	assert.Equal(t, []chatwall.Post{p}, s.posts("lobby"))
}

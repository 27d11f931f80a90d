package chatwall_test

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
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

// mixedBody makes one record in ten a large one.
func mixedBody(i int) string { return strconv.Itoa(i) + strings.Repeat("x", i%10/9*9000) }

func rowsOf(posts ...chatwall.Post) iter.Seq2[chatwall.Post, error] {
	return func(yield func(chatwall.Post, error) bool) {
		for _, p := range posts {
			if !yield(p, nil) {
				return
			}
		}
	}
}

func oldPost(id int64) chatwall.Post {
	return chatwall.Post{ID: id, Wall: "lobby", Author: "old", Body: "b", Created: time.Unix(1e9, 0).UTC(), Version: 1}
}

func (s store) wallNames() (names []string) {
	for name, err := range s.Walls(s.t.Context()) {
		require.NoError(s.t, err)
		names = append(names, name)
	}
	return names
}

func storedRecords(t *testing.T, env *testenv.Env) int {
	return int(env.Client.HLen(t.Context(), prefix+"posts").Val() + env.Client.HLen(t.Context(), prefix+"large").Val())
}

func TestEditAndDeleteNeedTheWallAndLeaveNoText(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		ctx, w := t.Context(), s.live("lobby")
		_, start := s.recent("lobby")
		p := s.say("lobby", "first")
		w.shows(p)
		_, getErr := s.Get(ctx, "other", p.ID)
		_, editErr := s.Edit(ctx, "other", p.ID, chatwall.Change{Body: "x"})
		for _, err := range []error{getErr, editErr, s.Delete(ctx, "other", p.ID)} {
			assert.ErrorIs(t, err, redkit.ErrNotFound)
		}

		long, meta := strings.Repeat("l", 5000), map[string]string{"a\x00": "3:b", "": ""}
		for _, step := range []struct {
			change chatwall.Change
			body   string
			meta   map[string]string
		}{
			{chatwall.Change{Meta: meta}, "first", meta},
			{chatwall.Change{Body: long, IfVersion: 2}, long, meta},
			{chatwall.Change{Body: "short", Meta: map[string]string{}}, "short", nil},
		} {
			env.Advance(time.Second)
			p.Body, p.Meta, p.Edited, p.Version = step.body, step.meta, env.Now(), p.Version+1
			got, err := s.Edit(ctx, "lobby", p.ID, step.change)
			require.NoError(t, err)
			assert.Equal(t, p, got)
			got, err = s.Get(ctx, "lobby", p.ID)
			require.NoError(t, err)
			assert.Equal(t, p, got)
			assert.Equal(t, p, s.posts("lobby")[1])
			assert.Equal(t, 2, storedRecords(t, env))
			w.is(chatwall.Edited, p, false)
		}

		var won atomic.Int64
		together(10, func(int) {
			if _, err := s.Edit(ctx, "lobby", p.ID, chatwall.Change{Body: "race", IfVersion: 4}); err == nil {
				won.Add(1)
			} else {
				assert.ErrorIs(t, err, redkit.ErrConflict)
			}
		})
		assert.EqualValues(t, 1, won.Load())

		require.NoError(t, s.Delete(ctx, "lobby", p.ID))
		assert.ErrorIs(t, s.Delete(ctx, "lobby", p.ID), redkit.ErrNotFound)
		assert.Equal(t, 1, storedRecords(t, env))
		assert.Equal(t, []string{"1"}, env.Client.SMembers(ctx, prefix+"author:ann").Val())
		bare, replay := chatwall.Post{ID: p.ID, Wall: "lobby"}, open(t, env, env.Client, chatwall.Options{}).watch("lobby", start)
		replay.is(chatwall.Posted, bare, true)
		for range 4 {
			replay.is(chatwall.Edited, bare, true)
		}
		replay.is(chatwall.Deleted, bare, false)
	})
}

func TestMetadataIsEachCallersOwn(t *testing.T) {
	run(t, func(t *testing.T, _ *testenv.Env, s store) {
		one, two := s.live("lobby"), s.live("lobby")
		one.next()
		want := map[string]string{"k": "v"}
		p, err := s.Post(t.Context(), "lobby", chatwall.Draft{Author: "ann", Body: "b", Meta: want})
		require.NoError(t, err)
		metas := []func() map[string]string{
			func() map[string]string { return p.Meta },
			func() map[string]string { return one.next().Post.Meta },
			func() map[string]string { return two.next().Post.Meta },
		}
		for i := range 6 {
			metas = append(metas, func() map[string]string {
				if i%3 == 2 {
					s.say("lobby", "more")
				}
				return s.posts("lobby")[2].Meta
			})
		}
		for _, get := range metas {
			meta := get()
			require.Equal(t, want, meta)
			meta["k"] = "changed"
		}
		assert.Equal(t, "v", want["k"])
	})
}

func TestPagesNeitherRepeatNorSkipBetweenWrites(t *testing.T) {
	run(t, func(t *testing.T, _ *testenv.Env, s store) {
		ctx := t.Context()
		all := s.fill("lobby", 60, func(int) string { return strings.Repeat("x", 30_000) })
		var back []chatwall.Post
		for id := int64(math.MaxInt64); ; id = back[0].ID {
			page, err := s.Before(ctx, "lobby", id, 25)
			require.NoError(t, err)
			if len(page) == 0 {
				break
			}
			back = append(page, back...)
			all = append(all, s.say("lobby", "meanwhile"))
		}
		require.Equal(t, all[:60], back)

		for id, want := int64(0), all; ; {
			page, err := s.After(ctx, "lobby", id, 25)
			require.NoError(t, err)
			require.Equal(t, want[:min(25, len(want))], page)
			if len(page) == 0 {
				break
			}
			id, want = page[len(page)-1].ID, want[len(page):]
			require.NoError(t, s.Delete(ctx, "lobby", id))
		}
		n, err := s.Count(ctx, "lobby")
		require.NoError(t, err)
		assert.Equal(t, 60, n)
	})
}

func TestWallsListsEachOnce(t *testing.T) {
	run(t, func(t *testing.T, _ *testenv.Env, s store) {
		assert.Empty(t, s.wallNames())
		want := slices.Clone(testenv.OddIDs)
		for i := range 200 {
			want = append(want, "w:"+strconv.Itoa(i))
		}
		together(len(want), func(i int) { s.say(want[i], "hi") })
		assert.ElementsMatch(t, want, s.wallNames())
	})
}

func TestDeleteWallHidesFirstAndResumes(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		all := s.fill("lobby", 400, mixedBody)
		kept, w := s.say("other", "kept"), s.live("lobby")

		ctx, crash := context.WithCancel(t.Context())
		defer crash()
		client, steps := env.Connect(&redis.Options{Addr: env.Addr}), new(atomic.Int64)
		client.AddHook(hook(func(string) {
			if steps.Add(1) == 2 {
				crash()
			}
		}))
		require.ErrorIs(t, open(t, env, client, chatwall.Options{}).DeleteWall(ctx, "lobby"), context.Canceled)
		assert.Greater(t, storedRecords(t, env), 200)
		assert.Empty(t, s.posts("lobby"))
		assert.Equal(t, []string{"other"}, s.wallNames())
		assert.ErrorIs(t, s.Move(t.Context(), "lobby", all[399].ID, "other"), redkit.ErrNotFound)
		assert.Equal(t, chatwall.Reset, w.next().Kind)
		report, err := s.Import(t.Context(), rowsOf(all[399]), nil)
		require.NoError(t, err)
		assert.Equal(t, 1, report.Conflicts)

		fresh := s.say("lobby", "fresh")
		w.shows(fresh)
		require.NoError(t, s.DeleteWall(t.Context(), "unknown"))
		assert.Equal(t, 2, storedRecords(t, env))
		assert.Equal(t, []chatwall.Post{fresh}, s.posts("lobby"))
		assert.Equal(t, []chatwall.Post{kept}, s.posts("other"))

		require.NoError(t, errors.Join(s.DeleteWall(t.Context(), "lobby"), s.DeleteWall(t.Context(), "other")))
		assert.ElementsMatch(t, []string{prefix + "ids", prefix + "changes", prefix + "trimmed"}, env.Keys())
	})
}

func TestDeleteByAuthorReachesEveryWall(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		ctx, w := t.Context(), s.live("a:1")
		all := s.fill("b", 200, mixedBody)
		require.NoError(t, s.Move(ctx, "b", all[0].ID, "c"))
		kept, err := s.Post(ctx, "b", chatwall.Draft{Author: "bob", Body: "kept"})
		require.NoError(t, err)
		for _, want := range []int{201, 0} {
			n, err := s.DeleteByAuthor(ctx, "ann")
			require.NoError(t, err)
			assert.Equal(t, want, n)
		}
		w.is(chatwall.Deleted, chatwall.Post{ID: 1, Wall: "a:1"}, false)
		assert.Equal(t, []chatwall.Post{kept}, s.posts("b"))
		assert.Empty(t, s.posts("c"))
		assert.Equal(t, 1, storedRecords(t, env))
	})
}

func TestACapDeletesTheOldestPosts(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, uncapped store) {
		ctx, s := t.Context(), open(t, env, env.Client, chatwall.Options{MaxPosts: 3})
		moved := s.say("other", "older than all")
		uncapped.fill("lobby", 20, mixedBody)
		all := s.fill("lobby", 80, mixedBody)[77:]
		posts, position := s.recent("lobby")
		assert.Equal(t, all, posts)
		assert.Equal(t, 4, storedRecords(t, env))

		require.NoError(t, s.Move(ctx, "other", moved.ID, "lobby"))
		moved.Wall = "lobby"
		assert.Equal(t, []chatwall.Post{moved, all[1], all[2]}, s.posts("lobby"))
		w := s.watch("lobby", position)
		w.is(chatwall.Deleted, chatwall.Post{ID: all[0].ID, Wall: "lobby"}, false)
		w.is(chatwall.MovedIn, moved, false)

		report, err := s.Import(ctx, rowsOf(oldPost(9), oldPost(8)), nil)
		require.NoError(t, err)
		assert.Equal(t, []int{1, 1}, []int{report.Added, report.Conflicts})
		assert.Equal(t, []chatwall.Post{oldPost(9), all[1], all[2]}, s.posts("lobby"))
		assert.Equal(t, 3, storedRecords(t, env))
	})
}

func TestImportKeepsIDsAndTimesBesideLivePosts(t *testing.T) {
	run(t, func(t *testing.T, _ *testenv.Env, s store) {
		ctx := t.Context()
		require.NoError(t, errors.Join(s.ReserveIDs(ctx, 100), s.ReserveIDs(ctx, 5)))
		live := s.say("lobby", "live")
		assert.EqualValues(t, 101, live.ID)
		_, position := s.recent("lobby")

		edited, top := oldPost(7), oldPost(1<<52)
		edited.Version, edited.Edited, edited.Meta, edited.Body = 3, time.Unix(-5, 0).UTC(), map[string]string{"k": "v"}, mixedBody(9)
		for _, want := range [][]int{{2, 0, 1}, {0, 2, 1}} {
			report, err := s.Import(ctx, rowsOf(edited, oldPost(101), top), nil)
			require.NoError(t, err)
			assert.Equal(t, want, []int{report.Added, report.Unchanged, report.Conflicts})
			assert.Equal(t, []chatwall.Post{edited, live, top}, s.posts("lobby"))
		}
		next := s.say("lobby", "next")
		assert.Equal(t, top.ID+1, next.ID)
		w := s.watch("lobby", position)
		w.is(chatwall.MovedIn, edited, false)
		w.shows(top, next)
		n, err := s.DeleteByAuthor(ctx, "old")
		require.NoError(t, err)
		assert.Equal(t, 2, n)
	})
}

func TestBadChangesAndImportsAreRefusedBeforeAnyIO(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		ctx, undated := t.Context(), oldPost(1)
		undated.Created = time.Time{}
		edit := func(c chatwall.Change) error { _, err := s.Edit(ctx, "w", 1, c); return err }
		load := func(p chatwall.Post) error { _, err := s.Import(ctx, rowsOf(p), nil); return err }
		_, before := s.Before(ctx, "w", 0, 1)
		_, after := s.After(ctx, "w", 0, 0)
		_, author := s.DeleteByAuthor(ctx, "")
		_, capped := chatwall.New(env.Client, "n", &chatwall.Options{MaxPosts: -1})
		for message, err := range map[string]error{
			"no Body and no Meta": edit(chatwall.Change{}),
			"IfVersion is -1":     edit(chatwall.Change{Body: "b", IfVersion: -1}),
			"Meta is 9002 bytes":  edit(chatwall.Change{Meta: map[string]string{"k": mixedBody(9)}}),
			"ID is 0":             load(oldPost(0)),
			"Created is not set":  load(undated),
			"upTo is -1":          s.ReserveIDs(ctx, -1),
			"wall is empty":       s.DeleteWall(ctx, ""),
			"id is 0":             before,
			"n is 0":              after,
			"author is empty":     author,
			"MaxPosts is -1":      capped,
		} {
			assert.ErrorIs(t, err, redkit.ErrInvalid, message)
			assert.ErrorContains(t, err, message)
		}
		assert.Zero(t, env.Scripts())
	})
}

func TestCallsThatChangeNothingReadFewLargePostsInOneScript(t *testing.T) {
	env := testenv.Real(t)
	s := open(t, env, env.Client, chatwall.Options{})
	p := s.say("a", strings.Repeat("x", 64<<10))
	before := env.Scripts()
	together(200, func(int) {
		_, err := s.Edit(t.Context(), "a", p.ID, chatwall.Change{Body: "late", IfVersion: 9})
		assert.ErrorIs(t, err, redkit.ErrConflict)
		assert.NoError(t, s.Move(t.Context(), "a", p.ID, "a"))
	})
	assert.GreaterOrEqual(t, env.Scripts()-before, 400/8)
}

package topstory_test

import (
	"iter"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/topstory"
)

func collect[T any](t *testing.T, items iter.Seq2[T, error]) (all []T) {
	t.Helper()
	for item, err := range items {
		require.NoError(t, err)
		all = append(all, item)
	}
	return all
}

func load(t *testing.T, feed *topstory.Feed, stories ...topstory.Story) redkit.ImportReport {
	t.Helper()
	report, err := feed.Import(t.Context(), func(yield func(topstory.Story, error) bool) {
		for _, s := range stories {
			if !yield(s, nil) {
				return
			}
		}
	}, nil)
	require.NoError(t, err)
	return report
}

// assertStored checks that every key holds n stories, each of which has metadata.
func assertStored(t *testing.T, env *testenv.Env, n int64) {
	t.Helper()
	const prefix = "test:topstory:{news}:"
	assert.Equal(t, n, env.Client.ZCard(t.Context(), prefix+"dates").Val())
	for _, hash := range []string{"headlines", "urls", "descriptions", "details"} {
		assert.Equal(t, n, env.Client.HLen(t.Context(), prefix+hash).Val(), hash)
	}
}

var section = map[string]string{"section": "town", "\xff": ""}

func TestUpdateAndDelete(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		feed, ctx := newFeed(t, env, topstory.Options{MaxStale: time.Hour}), t.Context()
		want := add(t, feed, topstory.Draft{Headline: "a", URL: "/a", Description: "d", Meta: section})
		assert.Equal(t, section, want.Meta)
		check := func(c topstory.Change) {
			t.Helper()
			got, err := feed.Edit(ctx, want.ID, c)
			require.NoError(t, err)
			assert.Equal(t, want, got)
			for range 2 {
				got, err = feed.Get(ctx, want.ID)
				require.NoError(t, err)
				assert.Equal(t, want, got)
				clear(got.Meta)
			}
			assert.Equal(t, []topstory.Story{want}, latest(t, feed, 5))
		}
		env.Advance(time.Second)
		check(topstory.Change{Headline: new("a"), Date: want.Date, Meta: section})
		want.Headline, want.URL, want.Edited = "=b", "", env.Now()
		check(topstory.Change{Headline: new("=b"), URL: new("")})
		want.Description, want.Date, want.Meta = "", time.UnixMicro(-1).UTC(), nil
		check(topstory.Change{Description: new(""), Date: want.Date, Meta: map[string]string{}})

		_, err := feed.Edit(ctx, want.ID, topstory.Change{URL: new("//elsewhere")})
		require.ErrorIs(t, err, redkit.ErrInvalid)
		require.NoError(t, feed.Delete(ctx, want.ID))
		assertStored(t, env, 0)
		require.ErrorIs(t, feed.Delete(ctx, want.ID), redkit.ErrNotFound)
		_, err = feed.Edit(ctx, want.ID, topstory.Change{Headline: new("c")})
		require.ErrorIs(t, err, redkit.ErrNotFound)
		_, err = feed.Get(ctx, want.ID)
		require.ErrorIs(t, err, redkit.ErrNotFound)
	})
}

func TestPagesNeverRepeatOrSkip(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		feed, ctx, random := newFeed(t, env, topstory.Options{}), t.Context(), rand.New(rand.NewPCG(3, 4))
		var want, got []topstory.Story
		for i := range int64(260) {
			want = append(want, topstory.Story{ID: i + 1, Headline: "h", Date: time.Unix(random.Int64N(3)-1, 0).UTC()})
		}
		load(t, feed, want...)
		slices.SortFunc(want, newestFirst)
		assert.Equal(t, want, collect(t, feed.All(ctx)))
		assert.Equal(t, want, collect(t, feed.Since(ctx, time.Time{})))
		assert.Len(t, collect(t, feed.AllHeadlines(ctx)), len(want))
		old := slices.IndexFunc(want, func(s topstory.Story) bool { return s.Date.Unix() < 0 })
		assert.Equal(t, want[:old], collect(t, feed.Since(ctx, time.Unix(0, 0))))
		assert.Len(t, collect(t, feed.HeadlinesSince(ctx, time.Unix(0, 0))), old)

		for from := topstory.Cursor(""); from != "" || got == nil; {
			stories, next, err := feed.Page(ctx, from, 26)
			require.NoError(t, err)
			require.Len(t, stories, 26)
			_, same, err := feed.HeadlinePage(ctx, from, 26)
			require.NoError(t, err)
			require.Equal(t, next, same)
			add(t, feed, topstory.Draft{Headline: "between", Date: stories[25].Date})
			require.NoError(t, feed.Delete(ctx, stories[25].ID))
			got, from = append(got, stories...), next
		}
		assert.Equal(t, want, got)
		_, _, err := feed.Page(ctx, "2", 5)
		assert.ErrorIs(t, err, redkit.ErrInvalid)
	})
}

func TestOnlyEditorsSeeScheduledStories(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		const wait = 20 * time.Millisecond
		feed, ctx := newFeed(t, env, topstory.Options{MaxStale: time.Hour}), t.Context()
		soon := add(t, feed, topstory.Draft{Headline: "soon", Date: env.Now().Add(wait)})
		got, err := feed.GetIncludingScheduled(ctx, soon.ID)
		require.NoError(t, err)
		assert.Equal(t, soon, got)
		assert.Equal(t, []topstory.Story{soon}, collect(t, feed.Scheduled(ctx)))
		_, err = feed.Get(ctx, soon.ID)
		require.ErrorIs(t, err, redkit.ErrNotFound)
		assert.Empty(t, collect(t, feed.All(ctx)))
		assert.Empty(t, collect(t, feed.Since(ctx, env.Now())))

		env.Advance(wait)
		time.Sleep(wait) // the process's clock has to get there too
		got, err = feed.Get(ctx, soon.ID)
		require.NoError(t, err)
		assert.Equal(t, soon, got)
		assert.Len(t, collect(t, feed.All(ctx)), 1)
		assert.Empty(t, collect(t, feed.Scheduled(ctx)))
	})
}

func TestMaxStoriesCountsOnlyPublicStories(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		feed, ctx := newFeed(t, env, topstory.Options{MaxStories: 2}), t.Context()
		post := func(in time.Duration) topstory.Story {
			return add(t, feed, topstory.Draft{Headline: "h", Meta: section, Date: env.Now().Add(in)})
		}
		post(0)
		second, later, third := post(0), post(time.Hour), post(0)
		assert.Equal(t, []topstory.Story{third, second}, latest(t, feed, 5))
		assertStored(t, env, 3)
		_, err := feed.Add(ctx, topstory.Draft{Headline: "old", Date: time.Unix(1, 0)})
		require.ErrorIs(t, err, redkit.ErrConflict)
		_, err = feed.Edit(ctx, later.ID, topstory.Change{Date: time.Unix(1, 0)})
		require.ErrorIs(t, err, redkit.ErrConflict)
		_, err = feed.Edit(ctx, second.ID, topstory.Change{Date: time.Unix(1, 0)})
		require.NoError(t, err)

		env.Advance(time.Hour)
		assert.Equal(t, []topstory.Story{later, third}, latest(t, feed, 5))
		require.NoError(t, feed.Delete(ctx, later.ID))
		assert.Equal(t, []topstory.Story{third}, latest(t, feed, 5))
		assertStored(t, env, 1)
	})
}

func TestAHiddenStoryNeverMovesUpIntoAFreePlace(t *testing.T) {
	for name, vacate := range map[string]func(*testing.T, *testenv.Env, *topstory.Feed){
		"Delete": func(t *testing.T, _ *testenv.Env, feed *topstory.Feed) {
			require.NoError(t, feed.Delete(t.Context(), 250))
		},
		"Edit": func(t *testing.T, env *testenv.Env, feed *topstory.Feed) {
			story, err := feed.Edit(t.Context(), 250, topstory.Change{Date: env.Now().Add(time.Hour)})
			require.NoError(t, err)
			assert.Equal(t, env.Now().Add(time.Hour), story.Date)
		},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Run(t, func(t *testing.T, env *testenv.Env) {
				var stories []topstory.Story
				for i := range int64(250) {
					stories = append(stories, topstory.Story{ID: i + 1, Headline: "h", Date: env.Now()})
				}
				load(t, newFeed(t, env, topstory.Options{}), stories...)
				lowered := newFeed(t, env, topstory.Options{MaxStories: 2})
				vacate(t, env, lowered)
				assert.Equal(t, stories[248:249], latest(t, lowered, 5))
			})
		})
	}
}

func TestMaxAgeHidesAndThenRemoves(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		const age = 20 * time.Millisecond
		feed := newFeed(t, env, topstory.Options{MaxAge: age, MaxStale: time.Hour})
		var stories []topstory.Story
		for i := range int64(210) {
			stories = append(stories, topstory.Story{ID: i + 1, Headline: "h", Date: env.Now(), Meta: section})
		}
		load(t, feed, stories...)
		assert.Len(t, latest(t, feed, 5), 5)
		env.Advance(age)
		time.Sleep(age) // the process's clock has to get there too
		assert.Empty(t, latest(t, feed, 5))
		_, err := feed.Get(t.Context(), 1)
		require.ErrorIs(t, err, redkit.ErrNotFound)
		assert.Equal(t, 1, load(t, feed, stories[0]).Conflicts)

		add(t, feed, topstory.Draft{Headline: "new", Meta: section})
		n, err := feed.Trim(t.Context())
		require.NoError(t, err)
		assert.Equal(t, 110, n)
		assertStored(t, env, 1)
		_, err = topstory.New(env.Client, "news", &topstory.Options{MaxAge: -1})
		assert.ErrorContains(t, err, "MaxAge")
	})
}

func TestImportKeepsIDsAndNeverOverwrites(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		feed := newFeed(t, env, topstory.Options{})
		require.NoError(t, feed.ReserveIDs(t.Context(), 100))
		require.NoError(t, feed.ReserveIDs(t.Context(), 5))
		assert.EqualValues(t, 101, add(t, feed, topstory.Draft{Headline: "live"}).ID)

		old := topstory.Story{ID: 1 << 52, Headline: "old", Date: time.Unix(1e9, 0).UTC(), Edited: time.Unix(0, 0).UTC(), Meta: section}
		report := load(t, feed, old, old, topstory.Story{ID: 101, Headline: "clash", Date: old.Date})
		assert.Equal(t, []int{1, 1, 1}, []int{report.Added, report.Unchanged, report.Conflicts})
		assert.Equal(t, old, latest(t, feed, 5)[1])
		assert.Equal(t, old.ID+1, add(t, feed, topstory.Draft{Headline: "next"}).ID)
	})
}

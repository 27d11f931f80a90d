package topstory_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/topstory"
)

func newFeed(t *testing.T, env *testenv.Env, o topstory.Options) *topstory.Feed {
	t.Helper()
	o.Namespace = env.Namespace
	feed, err := topstory.New(env.Client, "news", &o)
	require.NoError(t, err)
	env.Audit(feed.Schema())
	return feed
}

func add(t *testing.T, feed *topstory.Feed, d topstory.Draft) topstory.Story {
	t.Helper()
	story, err := feed.Add(t.Context(), d)
	require.NoError(t, err)
	return story
}

// latest returns Latest's stories, having checked that Headlines agrees.
func latest(t *testing.T, feed *topstory.Feed, n int) []topstory.Story {
	t.Helper()
	stories, err := feed.Latest(t.Context(), n)
	require.NoError(t, err)
	var want []topstory.Headline
	for _, s := range stories {
		want = append(want, topstory.Headline{ID: s.ID, Headline: s.Headline, URL: s.URL, Date: s.Date})
	}
	headlines, err := feed.Headlines(t.Context(), n)
	require.NoError(t, err)
	require.Equal(t, want, headlines)
	return stories
}

func newestFirst(a, b topstory.Story) int {
	return cmp.Or(b.Date.Compare(a.Date), cmp.Compare(b.ID, a.ID))
}

func TestListsFollowDateThenID(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		feed, random := newFeed(t, env, topstory.Options{}), rand.New(rand.NewPCG(1, 2))
		assert.Empty(t, latest(t, feed, 5))
		dates := []time.Time{
			{}, time.Unix(0, 0), time.UnixMicro(-1), time.Date(1685, 1, 1, 0, 0, 0, 1000, time.UTC),
			time.Date(2001, 9, 9, 3, 46, 40, 0, time.FixedZone("", 7200)),
			env.Now().Add(20 * time.Microsecond), time.Date(2254, 12, 31, 0, 0, 0, 0, time.UTC),
		}
		var model []topstory.Story
		for i := range 110 {
			text, date := testenv.OddIDs[i%len(testenv.OddIDs)], dates[random.IntN(len(dates))]
			want := topstory.Story{
				ID: int64(i + 1), Headline: "#" + text, URL: "/" + strconv.Itoa(i), Description: text,
				Date: cmp.Or(date, env.Now()).UTC(),
			}
			require.Equal(t, want,
				add(t, feed, topstory.Draft{Headline: want.Headline, URL: want.URL, Description: text, Date: date}))
			model = append(model, want)
			env.Advance(time.Duration(random.IntN(2)) * time.Microsecond)
		}
		model = slices.DeleteFunc(model, func(s topstory.Story) bool { return s.Date.After(env.Now()) })
		slices.SortFunc(model, newestFirst)
		for _, n := range []int{1, 15, 16, 17, 32, len(model), 1000} {
			assert.Equal(t, model[:min(n, len(model))], latest(t, feed, n), "n = %d", n)
		}
	})
}

func TestFutureStoryIsHiddenUntilItsDate(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		feed := newFeed(t, env, topstory.Options{})
		later := add(t, feed, topstory.Draft{Headline: "later", Date: env.Now().Add(time.Hour)})
		now := add(t, feed, topstory.Draft{Headline: "now"})
		env.Advance(time.Hour - time.Microsecond)
		assert.Equal(t, []topstory.Story{now}, latest(t, feed, 1))
		env.Advance(time.Microsecond)
		assert.Equal(t, []topstory.Story{later, now}, latest(t, feed, 2))
	})
}

func TestFutureStoryAppearsOnTimeWithMaxStale(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		const wait = 20 * time.Millisecond
		feed := newFeed(t, env, topstory.Options{MaxStale: time.Hour})
		soon := add(t, feed, topstory.Draft{Headline: "soon", Date: env.Now().Add(wait)})
		add(t, feed, topstory.Draft{Headline: "much later", Date: env.Now().Add(time.Minute)})
		assert.Empty(t, latest(t, feed, 5))
		env.Advance(wait)
		time.Sleep(wait) // the process's clock has to get there too
		assert.Equal(t, []topstory.Story{soon}, latest(t, feed, 5))
	})
}

func TestMaxStaleServesCopiesAndShowsOwnWrites(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		feed := newFeed(t, env, topstory.Options{MaxStale: time.Hour})
		first := add(t, feed, topstory.Draft{Headline: "first"})
		latest(t, feed, 5)[0].Headline = "scribbled"
		before := env.Scripts()
		assert.Equal(t, []topstory.Story{first}, latest(t, feed, 5))
		assert.Equal(t, before, env.Scripts())

		second := add(t, feed, topstory.Draft{Headline: "second"})
		assert.Equal(t, []topstory.Story{second, first}, latest(t, feed, 5))
	})
}

func TestIdempotencyKeyAddsOnce(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		feed := newFeed(t, env, topstory.Options{})
		env.LoseNextReply()
		_, err := feed.Add(t.Context(), topstory.Draft{Headline: "once", URL: "/once", IdempotencyKey: "k"})
		require.ErrorIs(t, err, redkit.ErrOutcomeUnknown)
		want := topstory.Story{ID: 1, Headline: "once", URL: "/once", Date: env.Now()}

		env.Advance(24*time.Hour - time.Microsecond)
		again := topstory.Draft{Headline: "again", Description: "new", IdempotencyKey: "k"}
		assert.Equal(t, want, add(t, feed, again))
		assert.Equal(t, []topstory.Story{want}, latest(t, feed, 5))
		env.Advance(time.Microsecond)
		assert.EqualValues(t, 2, add(t, feed, again).ID)

		var group sync.WaitGroup
		for _, key := range slices.Repeat(testenv.OddIDs, 3) {
			group.Go(func() {
				_, err := feed.Add(t.Context(), topstory.Draft{Headline: "raced", IdempotencyKey: key})
				assert.NoError(t, err)
			})
		}
		group.Wait()
		assert.Len(t, latest(t, feed, 1000), 2+len(testenv.OddIDs))
	})
}

func TestLargeListComesInBoundedSteps(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		feed := newFeed(t, env, topstory.Options{})
		var want []topstory.Story
		for i := range 48 {
			want = append(want, add(t, feed, topstory.Draft{
				Headline: "long", Description: strings.Repeat("x", 64<<10), Date: time.UnixMicro(int64(i%2 - 1)),
			}))
		}
		slices.SortFunc(want, newestFirst)
		for _, n := range []int{17, 1000} {
			assert.True(t, assert.ObjectsAreEqual(want[:min(n, len(want))], latest(t, feed, n)), "n = %d", n)
		}
		before := env.Scripts()
		latest(t, feed, 48)
		assert.Equal(t, 3+1, env.Scripts()-before)
	})
}

func TestHeadlinesNeverReadDescriptions(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		feed := newFeed(t, env, topstory.Options{})
		add(t, feed, topstory.Draft{Headline: "a"})
		const key = "test:topstory:{news}:descriptions"
		require.NoError(t, env.Client.Set(t.Context(), key, "not a hash", 0).Err())
		_, err := feed.Latest(t.Context(), 1)
		require.Error(t, err)
		headlines, err := feed.Headlines(t.Context(), 1)
		require.NoError(t, err)
		assert.Len(t, headlines, 1)
		require.NoError(t, env.Client.Del(t.Context(), key).Err())
	})
}

func TestBadInputIsRefusedBeforeAnyIO(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		refused := func(err error, cause string) {
			t.Helper()
			assert.ErrorIs(t, err, redkit.ErrInvalid)
			assert.ErrorContains(t, err, cause)
		}
		feed, long := newFeed(t, env, topstory.Options{MaxDescription: 10}), strings.Repeat("x", 1025)
		for cause, d := range map[string]topstory.Draft{
			"Headline is empty":       {Headline: " \n"},
			"Headline is 1025":        {Headline: long},
			"URL must start":          {Headline: "a", URL: "javascript:alert(1)"},
			"Description is 11":       {Headline: "a", Description: long[:11]},
			"IdempotencyKey is 1025":  {Headline: "a", IdempotencyKey: long},
			"Date is in the year 999": {Headline: "a", Date: time.Date(999, 1, 1, 0, 0, 0, 0, time.UTC)},
		} {
			_, err := feed.Add(t.Context(), d)
			refused(err, cause)
		}
		_, err := feed.Latest(t.Context(), 0)
		refused(err, "topstory: Latest")
		_, err = feed.Headlines(t.Context(), 1001)
		refused(err, "topstory: Headlines")
		_, err = topstory.New(env.Client, "news", &topstory.Options{MaxStale: -1})
		refused(err, "MaxStale")
		_, err = topstory.New(env.Client, "news", &topstory.Options{MaxDescription: -1})
		refused(err, "MaxDescription")
		assert.Zero(t, env.Scripts())
	})
}

func TestAddingADeletedStoryAgainIsNotFound(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		feed, draft := newFeed(t, env, topstory.Options{}), topstory.Draft{Headline: "once", IdempotencyKey: "k"}
		require.NoError(t, feed.Delete(t.Context(), add(t, feed, draft).ID))
		_, err := feed.Add(t.Context(), draft)
		assert.ErrorIs(t, err, redkit.ErrNotFound)
		assert.Empty(t, latest(t, feed, 5))
	})
}

func TestAddReturnsTheStoryAsItIsStored(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		feed := newFeed(t, env, topstory.Options{})
		for _, d := range []topstory.Draft{
			{Headline: "bare", Meta: map[string]string{}},
			{Headline: " full ", URL: " /a ", Description: "d", Meta: map[string]string{"k": "v"}},
			{Headline: "dated", Date: time.Date(1969, 7, 20, 1, 2, 3, 456789999, time.FixedZone("east", 3600))},
		} {
			added := add(t, feed, d)
			clear(d.Meta) // the story has a map of its own
			stored, err := feed.Get(t.Context(), added.ID)
			require.NoError(t, err)
			assert.Equal(t, stored, added)
		}
		assert.EqualError(t, feed.Delete(t.Context(), 70), "topstory: Delete: not found: story 70")
	})
}

package conformance_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/keys/cache"
	"github.com/redkit/redkit/leaderboard"
	"github.com/redkit/redkit/queue"
	"github.com/redkit/redkit/routing"
	"github.com/redkit/redkit/routing/shorturl"
	"github.com/redkit/redkit/throttle"
)

// assertRefused checks that each error is a conflict that names both values.
func assertRefused(t *testing.T, stored, own string, errs ...error) {
	t.Helper()
	for i, err := range errs {
		require.ErrorIs(t, err, redkit.ErrConflict, "call %d", i)
		assert.Regexp(t, "stored .*"+stored+".*, and this process .*"+own, err.Error(), "call %d", i)
	}
}

func failure[T any](_ T, err error) error { return err }

func TestACacheRefusesOtherShards(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx := t.Context()
		open := func(shards int) *cache.Cache[int] {
			return must(cache.New[int](env.Client, "c", time.Hour, &cache.Options{Namespace: env.Namespace, Shards: shards, Timeout: time.Minute}))
		}
		one := func(context.Context, string) (int, error) { return 1, nil }
		none := func(context.Context, []string) (map[string]int, error) { return nil, nil }
		for _, shards := range [][2]int{{1, 4}, {4, 1}, {2, 4}} {
			require.NoError(t, open(shards[0]).Set(ctx, "k", 7))
			env.Advance(time.Hour - time.Second)
			other := open(shards[1])
			for i := range 8 {
				key := strconv.Itoa(i)
				assertRefused(t, strconv.Itoa(shards[0]), strconv.Itoa(shards[1]), other.Invalidate(ctx, key), other.Set(ctx, key, 1),
					failure(other.Get(ctx, key, one)), failure(other.GetMany(ctx, []string{key, "k"}, none)))
			}
			env.Advance(5 * time.Minute) // the number goes with the entries
		}
	})
}

func TestAQueueRefusesTheReadsOfOtherShards(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx := t.Context()
		four := must(queue.New(env.Client, "mail", &queue.Options{Namespace: env.Namespace, Shards: 4}))
		q := must(queue.New(env.Client, "mail", &queue.Options{Namespace: env.Namespace}))
		must(q.Stats(ctx))
		for range 4 {
			id := must(queue.NewKind[int]("n").Enqueue(ctx, four, 1)).ID
			assertRefused(t, "1/4", "1/1", failure(q.Get(ctx, id)), q.Cancel(ctx, id), q.RunNow(ctx, id))
		}
		_, _, listed := q.List(ctx, queue.Ready, "", 10)
		assertRefused(t, "1/4", "1/1", listed, failure(q.Stats(ctx)), failure(q.Tenants(ctx, 9)), failure(q.Tenant("a").Stats(ctx)),
			failure(q.Workers(ctx)), failure(q.Periodic(ctx)), failure(q.OldestReady(ctx)), failure(q.RetryDead(ctx)), failure(q.DeleteDead(ctx)))
		assert.Equal(t, 4, must(four.Stats(ctx)).Ready)
	})
}

func openBoard(env *testenv.Env, o leaderboard.Options) *leaderboard.Board {
	o.Namespace = env.Namespace
	return must(leaderboard.New(env.Client, "game", &o))
}

func TestABoardRefusesTheOtherOrder(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx := t.Context()
		for _, lowest := range []bool{true, false} {
			first, other := openBoard(env, leaderboard.Options{LowestFirst: lowest}), openBoard(env, leaderboard.Options{LowestFirst: !lowest})
			must(other.Top(ctx, 1)) // a read decides nothing
			must(first.Incr(ctx, "ann", 60))
			assertRefused(t, "LowestFirst is "+strconv.FormatBool(lowest), strconv.FormatBool(!lowest),
				failure(other.KeepBest(ctx, "ann", 90)), failure(other.Incr(ctx, "ann", 1)), failure(other.Top(ctx, 1)), failure(other.Get(ctx, "ann")))
			assert.Equal(t, 60.0, must(first.Get(ctx, "ann")).Score)
			require.NoError(t, first.Remove(ctx, "ann"))
			assert.Empty(t, env.Keys())
		}
	})
}

func TestABoardRefusesAnotherCalendar(t *testing.T) {
	type periods = map[leaderboard.Period]time.Duration
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx, daily := t.Context(), periods{leaderboard.Day: time.Hour}
		first := openBoard(env, leaderboard.Options{Periods: daily, Zone: time.FixedZone("Tokyo", 9*3600)})
		must(first.Incr(ctx, "ann", 1))

		plain, utc := openBoard(env, leaderboard.Options{}), openBoard(env, leaderboard.Options{Periods: daily})
		assertRefused(t, `\[day\]`, `\[\]`, failure(plain.Incr(ctx, "ann", 1)), plain.Set(ctx, "ann", 5), failure(plain.Vote(ctx, "ann", "bob", 1)))
		assertRefused(t, "Tokyo", "UTC", failure(utc.Incr(ctx, "ann", 1)), failure(utc.Current(leaderboard.Day).Top(ctx, 1)))
		assert.Len(t, must(plain.Top(ctx, 9)), 1, "the all-time standings do not depend on the calendar")

		longer := openBoard(env, leaderboard.Options{Periods: periods{leaderboard.Day: 0}, Zone: time.FixedZone("Local", 9*3600)})
		assert.Equal(t, 2.0, must(longer.Incr(ctx, "ann", 1)), "a retention and the name of a zone may differ")

		require.NoError(t, env.Client.Del(ctx, env.Namespace.Sub("leaderboard").Tagged("game").Key("settings")).Err())
		assert.Equal(t, 3.0, must(plain.Incr(ctx, "ann", 1)), "deleting the settings is the way to change them")
	})
}

func TestABoardOfFormat1AdoptsTheFirstOrder(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		load(t, env, readFixture(t, "board"))
		assert.Equal(t, 3.0, must(openBoard(env, leaderboard.Options{LowestFirst: true}).KeepBest(t.Context(), "ann", 3)))
		assertRefused(t, "true", "false", failure(openBoard(env, leaderboard.Options{}).KeepBest(t.Context(), "ann", 90)))
	})
}

func TestATableRefusesTheOtherRuleForCase(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx, page := t.Context(), routing.Route{Handler: "page"}
		for _, sensitive := range []bool{true, false} {
			first := must(routing.New(env.Client, "site", &routing.Options{Namespace: env.Namespace, CaseSensitive: sensitive}))
			other := must(routing.New(env.Client, "site", &routing.Options{Namespace: env.Namespace, CaseSensitive: !sensitive}))
			require.NoError(t, first.Set(ctx, "/News", page))
			assertRefused(t, "CaseSensitive is "+strconv.FormatBool(sensitive), strconv.FormatBool(!sensitive),
				failure(other.Lookup(ctx, "/News")), failure(other.Lookup(ctx, "/news")), other.Set(ctx, "/News", page), other.Rename(ctx, "/News", "/a"),
				other.Redirect(ctx, "/a", "/News", 302), other.Delete(ctx, "/News"), all(other.All(ctx)).err,
				failure(other.Import(ctx, one(routing.Entry{Path: "/a", Route: page}), nil)))
			require.NoError(t, first.Delete(ctx, "/News"))
			assert.Empty(t, env.Keys())
		}
	})
}

func TestShortLinksRefuseAnotherZone(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx := t.Context()
		tokyo := must(shorturl.New(env.Client, "links", &shorturl.Options{Namespace: env.Namespace, Zone: time.FixedZone("Tokyo", 9*3600)}))
		utc := must(shorturl.New(env.Client, "links", &shorturl.Options{Namespace: env.Namespace}))
		code := must(utc.Create(ctx, shorturl.Draft{URL: "https://example.com"})).Code
		must(tokyo.Visit(ctx, code))
		assertRefused(t, "Tokyo", "UTC", failure(utc.Visit(ctx, code)), failure(utc.Daily(ctx, code, 1)))
		require.NoError(t, utc.Delete(ctx, code))
		assert.Empty(t, env.Keys())
	})
}

func TestLimitersAndLocksRefuseOtherShards(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx := t.Context()
		limiter := func(shards int) *throttle.Limiter {
			return must(throttle.New(env.Client, "api", throttle.FixedWindow(1, time.Hour), &throttle.Options{Namespace: env.Namespace, Shards: shards}))
		}
		lock := func(shards int) *throttle.Concurrency {
			return must(throttle.NewConcurrency(env.Client, "cron", 1, &throttle.ConcurrencyOptions{Namespace: env.Namespace, Shards: shards, Lease: time.Hour}))
		}
		for _, shards := range [][2]int{{1, 4}, {4, 1}} {
			charge, lease := must(limiter(shards[0]).Allow(ctx, "ann")), must(lock(shards[0]).Wait(ctx, "ann"))
			env.Advance(time.Hour - time.Second)
			l, c := limiter(shards[1]), lock(shards[1])
			for i := range 8 {
				key := strconv.Itoa(i)
				_, _, acquired := c.Acquire(ctx, key)
				assertRefused(t, "Shards is "+strconv.Itoa(shards[0]), strconv.Itoa(shards[1]), acquired, failure(c.Wait(ctx, key)),
					failure(l.Allow(ctx, key)), failure(l.Peek(ctx, key)), l.Block(ctx, key, time.Hour), l.Reset(ctx, key), l.Refund(ctx, key, charge, 1))
			}
			require.NoError(t, lease.Release())
			env.Advance(5 * time.Minute) // the number goes with the data
		}
	})
}

func TestCallsThatStoreNothingLeaveShardsOpen(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx := t.Context()
		l := must(throttle.New(env.Client, "api", throttle.Monthly(1, time.UTC), &throttle.Options{Namespace: env.Namespace}))
		c := must(cache.New[int](env.Client, "c", time.Hour, &cache.Options{Namespace: env.Namespace}))
		must(l.Peek(ctx, "ann"))
		require.NoError(t, errors.Join(l.Reset(ctx, "ann"), c.Invalidate(ctx, "k")))
		assert.Empty(t, env.Keys())
	})
}

func TestShardsAreStoredAsLongAsAnyViewOrBlockCounts(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx := t.Context()
		limiter := func(shards int) *throttle.Limiter {
			return must(throttle.New(env.Client, "api", throttle.FixedWindow(10, time.Second), &throttle.Options{Namespace: env.Namespace, Shards: shards}))
		}
		l := limiter(4)
		must(l.Allow(ctx, "ann"))
		must(l.With(throttle.FixedWindow(1, time.Hour)).Allow(ctx, "ann"))
		env.Advance(time.Hour - time.Second)
		assertRefused(t, "4", "1", failure(limiter(1).Allow(ctx, "ann")))
		require.NoError(t, l.Block(ctx, "ann", 24*time.Hour))
		env.Advance(24*time.Hour - time.Second)

		limit := must(limiter(1).Middleware(&throttle.MiddlewareOptions{FailOpen: true, Timeout: time.Minute}))
		response := httptest.NewRecorder()
		limit(http.NotFoundHandler()).ServeHTTP(response, httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil))
		assert.Equal(t, http.StatusInternalServerError, response.Code)
	})
}

func TestReadsNeedNoWritableServer(t *testing.T) {
	t.Parallel()
	env, ctx := testenv.Real(t), t.Context()
	open := func() *cache.Cache[int] {
		return must(cache.New[int](env.Client, "c", time.Hour, &cache.Options{Namespace: env.Namespace, Timeout: time.Minute}))
	}
	require.NoError(t, open().Set(ctx, "k", 7))
	env.Admin("config", "set", "min-replicas-to-write", "5")
	assert.Equal(t, 7, must(open().Get(ctx, "k", func(context.Context, string) (int, error) { return 1, nil })))
	l := must(throttle.New(env.Client, "api", throttle.FixedWindow(1, time.Hour), &throttle.Options{Namespace: env.Namespace}))
	assert.True(t, must(l.Peek(ctx, "ann")).Allowed)
}

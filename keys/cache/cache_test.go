package cache_test

import (
	"context"
	"errors"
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
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/keys/cache"
)

type loader = func(context.Context, string) (string, error)

// open returns a cache that shares only Redis with others, as in a new process.
func open[T any](t *testing.T, env *testenv.Env, o cache.Options) *cache.Cache[T] {
	o.Namespace, o.Timeout = env.Namespace, time.Minute
	c, err := cache.New[T](env.Client, "c", 100*time.Second, &o)
	require.NoError(t, err)
	env.Audit(c.Schema())
	return c
}

func give(value string, err error) loader {
	return func(context.Context, string) (string, error) { return value, err }
}

func get(t *testing.T, c *cache.Cache[string], load loader) string {
	value, err := c.Get(t.Context(), "k", load)
	assert.NoError(t, err)
	return value
}

// slowly starts a load of "old". finish ends it, and returns its caller's error.
func slowly(ctx context.Context, c *cache.Cache[string]) (finish func() error) {
	started, release, result := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	go func() {
		_, err := c.Get(ctx, "k", func(ctx context.Context, _ string) (string, error) {
			close(started)
			<-release
			return "old", ctx.Err()
		})
		result <- err
	}()
	<-started
	return func() error { close(release); return <-result }
}

func TestGetManyLoadsWhatIsMissing(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		c, long := open[string](t, env, cache.Options{Shards: 3}), strings.Repeat("x", 5000)
		ids, want := append([]string{long + "1", long + "2"}, testenv.OddIDs...), map[string]string{}
		for _, id := range ids {
			want[id] = id
		}
		var asked [][]string
		load := func(_ context.Context, ids []string) (map[string]string, error) {
			asked = append(asked, ids)
			return want, nil
		}
		require.NoError(t, c.Set(t.Context(), ids[0], ids[0]))
		for range 2 {
			got, err := c.GetMany(t.Context(), append(ids, "a", "gone"), load)
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
		require.Len(t, asked, 2)
		assert.ElementsMatch(t, append(ids[1:], "gone"), asked[0])
		assert.Equal(t, []string{"gone"}, asked[1])
		slots := map[int]bool{}
		for _, key := range env.Keys() {
			assert.Less(t, len(key), 200)
			slots[keys.Slot(key)] = true
		}
		assert.Len(t, slots, 3)
		require.NoError(t, c.Invalidate(t.Context(), append(ids, "gone")...))
		assert.Empty(t, env.Keys())
	})
}

func TestEntriesExpireInTheLastTenthOfTheTTL(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		c := open[int](t, env, cache.Options{})
		var ids []string
		for i := range 40 {
			ids = append(ids, strconv.Itoa(i))
			require.NoError(t, c.Set(t.Context(), ids[i], i))
		}
		after := func(d time.Duration) int {
			env.Advance(d)
			got, err := c.GetMany(t.Context(), ids, func(context.Context, []string) (map[string]int, error) { return nil, nil })
			require.NoError(t, err)
			return len(got)
		}
		assert.Equal(t, 40, after(89*time.Second))
		assert.InDelta(t, 20, after(6*time.Second), 19)
		assert.Zero(t, after(5*time.Second))
	})
}

func TestOnlyNotFoundIsCachedAmongErrors(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		c, broken := open[string](t, env, cache.Options{NotFoundTTL: time.Minute, Patience: time.Hour}), errors.New("broken")
		_, err := c.Get(t.Context(), "k", give("", broken))
		assert.ErrorIs(t, err, broken)
		_, err = c.Get(t.Context(), "k", func(context.Context, string) (string, error) { panic("oops") })
		assert.ErrorContains(t, err, "oops")
		for _, load := range []loader{give("", redkit.ErrNotFound), give("new", nil)} {
			_, err = c.Get(t.Context(), "k", load)
			assert.ErrorIs(t, err, redkit.ErrNotFound)
		}
		env.Advance(time.Minute)
		assert.Equal(t, "new", get(t, c, give("new", nil)))
	})
}

func TestConcurrentMissesLoadOnceAcrossProcesses(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		var loads atomic.Int32
		var wg sync.WaitGroup
		for range 3 {
			c := open[string](t, env, cache.Options{Patience: time.Hour})
			for range 10 {
				wg.Go(func() {
					assert.Equal(t, "v", get(t, c, func(context.Context, string) (string, error) {
						loads.Add(1)
						return "v", nil
					}))
				})
			}
		}
		wg.Wait()
		assert.EqualValues(t, 1, loads.Load())
	})
}

func TestASlowLoadNeverOverwritesALaterChange(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx, c, other := t.Context(), open[string](t, env, cache.Options{}), open[string](t, env, cache.Options{})
		for _, change := range []func() error{
			func() error { return other.Invalidate(ctx, "k") },
			func() error { return other.Set(ctx, "k", "new") },
			func() error { _, err := env.Namespace.Cache().Purge(ctx, env.Client, nil); return err },
		} {
			for _, lateCaller := range []bool{false, true} {
				require.NoError(t, c.Invalidate(ctx, "k"))
				finish := slowly(ctx, c)
				require.NoError(t, change())
				if lateCaller {
					assert.Equal(t, "new", get(t, c, give("new", nil)))
				}
				require.NoError(t, finish())
				assert.Equal(t, "new", get(t, c, give("new", nil)))
			}
		}
	})
}

func TestAStuckProcessDelaysOthersOnlyForTheirPatience(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		finish := slowly(t.Context(), open[string](t, env, cache.Options{}))
		other := open[string](t, env, cache.Options{Patience: 10 * time.Millisecond})
		assert.Equal(t, "new", get(t, other, give("new", nil)))
		require.NoError(t, finish())
		assert.Equal(t, "new", get(t, other, give("unused", nil)))
	})
}

func TestOneWaitersCancellationFailsNoOther(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		c := open[string](t, env, cache.Options{})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		finish := slowly(ctx, c)
		// The loader of "other" runs once this caller waits for "k" too.
		got, err := c.GetMany(t.Context(), []string{"k", "other"}, func(context.Context, []string) (map[string]string, error) {
			cancel()
			_ = finish() // the first caller sees either its cancellation or the value
			return nil, nil
		})
		require.NoError(t, err)
		assert.Equal(t, map[string]string{"k": "old"}, got)
	})
}

func TestReadsReachTheLoaderWithoutRedis(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		for _, fault := range []func(*testenv.Proxy){(*testenv.Proxy).Silence, (*testenv.Proxy).Close} {
			client, proxy := env.Proxied()
			var heard atomic.Bool
			c, err := cache.New[string](client, "c", time.Minute, &cache.Options{OnError: func(error) { heard.Store(true) }})
			require.NoError(t, err)
			fault(proxy)
			finish := slowly(t.Context(), c)
			assert.Equal(t, "new", get(t, c, give("new", nil)))
			assert.NoError(t, finish())
			assert.True(t, heard.Load())
		}
	})
}

func TestValuesThatDoNotFitAreLoadedAgain(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		c := open[string](t, env, cache.Options{MaxSize: 3})
		assert.Equal(t, "large", get(t, c, give("large", nil)))
		assert.Equal(t, "abc", get(t, c, give("abc", nil)))
		numbers := open[int](t, env, cache.Options{})
		for _, loaded := range []int{7, 8} {
			n, err := numbers.Get(t.Context(), "k", func(context.Context, string) (int, error) { return loaded, nil })
			require.NoError(t, err)
			assert.Equal(t, 7, n)
		}
	})
}

func TestBadInputIsRefusedBeforeAnyIO(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx, c := t.Context(), open[string](t, env, cache.Options{MaxSize: 3})
		_, noTTL := cache.New[int](env.Client, "c", 0, nil)
		_, noClient := cache.New[int]((*redis.Client)(nil), "c", time.Second, nil)
		_, nested := cache.New[int](env.Client, "c", time.Second, &cache.Options{Namespace: env.Namespace.Cache().Space()})
		_, noKey := c.Get(ctx, "", give("", nil))
		_, noLoader := c.Get(ctx, "k", nil)
		for i, err := range []error{noTTL, noClient, nested, noKey, noLoader, c.Set(ctx, "k", "large"), c.Invalidate(ctx, "k", "")} {
			assert.ErrorIs(t, err, redkit.ErrInvalid, i)
		}
		assert.Zero(t, env.Scripts())
	})
}

func TestShardsSpreadOverACluster(t *testing.T) {
	t.Parallel()
	cluster, ctx := testenv.NewCluster(t, 2), t.Context()
	c, err := cache.New[string](cluster.Client, "c", time.Hour, &cache.Options{Shards: 8, Timeout: time.Minute})
	require.NoError(t, err)
	for _, id := range testenv.OddIDs {
		for _, loaded := range []string{id, "unused"} {
			got, err := c.Get(ctx, id, give(loaded, nil))
			require.NoError(t, err)
			assert.Equal(t, id, got)
		}
	}
	for _, node := range cluster.Nodes {
		assert.Positive(t, node.DBSize(ctx).Val())
	}
	report, err := keys.Audit(ctx, cluster.Client, keys.Space{}, c.Schema())
	require.NoError(t, err)
	assert.True(t, report.Clean())
}

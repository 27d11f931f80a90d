package script_test

import (
	"context"
	"errors"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/testenv"
)

func TestWriteWithALostReplyRunsOnce(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		rdb, proxy := env.Proxied()
		slot := script.NewSlot(rdb, prefix)
		// The first is sent as EVAL, and the second as EVALSHA.
		for want := 1; want <= 2; want++ {
			proxy.DropNextReply()
			_, err := incr.Do(t.Context(), slot, counter)
			require.ErrorIs(t, err, redkit.ErrOutcomeUnknown)
			assert.ErrorContains(t, err, "test: Incr: ")
			assert.Equal(t, want, stored(t, env.Client, "n"))
		}
		assert.Equal(t, 3, must(t, incr, slot, counter))
	})
}

func TestPlainGoRedisRunsAScriptTwiceAfterALostReply(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		rdb, proxy := env.Proxied()
		proxy.DropNextReply()
		require.NoError(t, rdb.Eval(t.Context(), "return redis.call('INCR', KEYS[1])", []string{prefix + "n"}).Err())
		assert.Equal(t, 2, stored(t, env.Client, "n"))
	})
}

func TestReadWithALostReplyIsRetried(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		proxy := testenv.NewProxy(t, env.Addr)
		slot := script.NewSlot(env.Connect(&redis.Options{Dialer: proxy.Dial, MaxRetries: -1}), prefix)
		must(t, incr, slot, counter)
		proxy.DropNextReply()
		assert.Equal(t, 1, must(t, get, slot, counter))
		assert.Equal(t, 1, proxy.Dropped())
	})
}

func TestFlushedScriptIsSentAgain(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		slot := script.NewSlot(env.Client, prefix)
		for want := 1; want <= 3; want++ {
			assert.Equal(t, want, must(t, incr, slot, counter))
			assert.Equal(t, want, must(t, get, slot, counter))
			env.Admin("script", "flush")
		}
	})
}

// refusing returns a slot whose server refuses so many scripts, and how many
// refusals are left.
func refusing(t *testing.T, refusal string, times int64) (*script.Slot, *atomic.Int64) {
	mini, left := miniredis.RunT(t), new(atomic.Int64)
	left.Store(times)
	mini.Server().SetPreHook(func(peer *server.Peer, command string, _ ...string) bool {
		refuse := strings.HasPrefix(command, "EVAL") && left.Add(-1) >= 0
		if refuse {
			peer.WriteError(refusal)
		}
		return refuse
	})
	rdb := redis.NewClient(&redis.Options{Addr: mini.Addr()})
	t.Cleanup(func() { _ = rdb.Close() })
	return script.NewSlot(rdb, prefix), left
}

func TestPassingRefusalsAreRetried(t *testing.T) {
	t.Parallel()
	for _, refusal := range []string{
		"LOADING Redis is loading the dataset in memory", "TRYAGAIN Multiple keys request during rehashing of slot",
		"CLUSTERDOWN The cluster is down", "MASTERDOWN Link with MASTER is down", "BUSY Redis is busy running a script",
	} {
		slot, left := refusing(t, refusal, 3)
		assert.Equal(t, 1, must(t, incr, slot, counter), refusal)
		assert.Negative(t, left.Load(), refusal)
	}
}

func TestRetriesEndWithTheCause(t *testing.T) {
	t.Parallel()
	slot, _ := refusing(t, "LOADING Redis is loading the dataset in memory", 1<<30)
	_, err := incr.Do(t.Context(), slot, counter)
	assert.ErrorContains(t, err, "LOADING")
	assert.NotErrorIs(t, err, redkit.ErrOutcomeUnknown)
}

func TestLastingRefusalsAreNotRetried(t *testing.T) {
	t.Parallel()
	slot, _ := refusing(t, "NOPERM this user has no permissions to run the 'evalsha' command", 1)
	_, err := incr.Do(t.Context(), slot, counter)
	assert.ErrorContains(t, err, "NOPERM")
	assert.NotErrorIs(t, err, redkit.ErrOutcomeUnknown)

	require.NoError(t, slot.Client().Close())
	_, err = incr.Do(t.Context(), slot, counter)
	assert.ErrorIs(t, err, redis.ErrClosed)
	assert.NotErrorIs(t, err, redkit.ErrOutcomeUnknown)
}

// landsOnceAfter starts a write, sees it retried, mends the fault, and checks
// that the write then ran once.
func landsOnceAfter(t *testing.T, env *testenv.Env, rdb redis.UniversalClient, mend func()) {
	t.Helper()
	call := start(t.Context(), incr, script.NewSlot(rdb, prefix), counter)
	require.Eventually(t, func() bool { return env.Scripts() >= 3 }, 10*time.Second, time.Millisecond)
	mend()
	assert.Equal(t, outcome[int]{value: 1}, <-call)
	assert.Equal(t, 1, stored(t, env.Client, "n"))
}

func TestWriteToAReplicaWaitsForItsPromotion(t *testing.T) {
	t.Parallel()
	host, port, _ := strings.Cut(testenv.NewServer(t).Addr, ":")
	env := testenv.Real(t, "--replicaof", host, port)
	landsOnceAfter(t, env, env.Client, func() {
		require.NoError(t, env.Client.Do(t.Context(), "replicaof", "no", "one").Err())
	})
}

func TestWriteWaitsForEnoughReplicas(t *testing.T) {
	t.Parallel()
	env := testenv.Real(t, "--min-replicas-to-write", "1")
	if strings.HasPrefix(env.Client.InfoMap(t.Context(), "server").Item("Server", "redis_version"), "6.") {
		t.Skip("Redis 6 does not apply min-replicas-to-write to scripts")
	}
	landsOnceAfter(t, env, env.Client, func() {
		require.NoError(t, env.Client.ConfigSet(t.Context(), "min-replicas-to-write", "0").Err())
	})
}

func TestWriteWaitsForAnUnreachableServer(t *testing.T) {
	t.Parallel()
	env := testenv.Real(t)
	env.Server.Kill()
	rdb := env.Connect(&redis.Options{Addr: env.Addr, DialerRetries: 1})
	landsOnceAfter(t, env, rdb, func() { require.NoError(t, env.Server.Start()) })
}

func TestWriteThatNeverReachedAServerIsNotUnknown(t *testing.T) {
	t.Parallel()
	env := testenv.Real(t)
	env.Server.Kill()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
	defer cancel()
	_, err := incr.Do(ctx, script.NewSlot(env.Client, prefix), counter)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	assert.NotErrorIs(t, err, redkit.ErrOutcomeUnknown)
}

// silenced returns a slot whose one open connection, and any new one, never
// answers. Its client has no read timeout, so only a context can end a call.
func silenced(t *testing.T, env *testenv.Env) (*script.Slot, *testenv.Proxy) {
	proxy := testenv.NewProxy(t, env.Addr)
	slot := script.NewSlot(env.Connect(&redis.Options{Dialer: proxy.Dial, ReadTimeout: -1, PoolSize: 20}), prefix)
	must(t, incr, slot, counter)
	proxy.Silence()
	return slot, proxy
}

// It measures the whole process, so it does not run in parallel.
func TestHungServerCostsNoMemory(t *testing.T) {
	slot, _ := silenced(t, testenv.Mini(t))
	const callers, calls, size = 100, 20, 16 << 10
	storm := func() (heap int64, goroutines int) {
		var wg sync.WaitGroup
		for caller := range callers {
			wg.Go(func() {
				for i := range calls {
					ctx, cancel := context.WithTimeout(t.Context(), 2*time.Millisecond)
					op := []*script.Op[int]{incr, get}[i%2]
					_, err := op.Claim(ctx, slot, func(int) {}, script.Raw(strings.Repeat("x", size)+strconv.Itoa(caller)))
					cancel()
					assert.ErrorIs(t, err, context.DeadlineExceeded)
				}
			})
		}
		wg.Wait()
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc), runtime.NumGoroutine()
	}
	heap, goroutines := storm()
	storm()
	storm()
	laterHeap, laterGoroutines := storm()
	// Each request that hangs keeps its batch, and there are only so many of them.
	assert.Less(t, laterHeap-heap, int64(3*callers*calls*size/5))
	assert.Less(t, laterGoroutines-goroutines, 3*callers*calls/10)
}

func TestSilentConnectionDoesNotHoldUpLaterCalls(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		slot, proxy := silenced(t, env)
		for range 4 {
			ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
			_, err := incr.Do(ctx, slot, counter)
			cancel()
			require.ErrorIs(t, err, context.DeadlineExceeded)
		}
		proxy.Resume()
		assert.Eventually(t, func() bool {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			_, err := incr.Do(ctx, slot, counter)
			return err == nil
		}, 10*time.Second, time.Millisecond)
	})
}

func TestFullServerRefusesGrowthAndAllowsDraining(t *testing.T) {
	t.Parallel()
	env := testenv.Real(t)
	slot := script.NewSlot(env.Client, prefix)
	del := script.Write("test: Del", link(`return batch(function(name) return write('DEL', prefix .. name) end)`), (*script.Reply).Int)
	must(t, incr, slot, counter)
	require.NoError(t, env.Client.ConfigSet(t.Context(), "maxmemory", "1").Err())

	for _, o := range crowd(t, incr, slot, 20, func(int) string { return "n" }) {
		assert.ErrorContains(t, o.err, "OOM")
		assert.NotErrorIs(t, o.err, redkit.ErrOutcomeUnknown)
	}
	assert.Equal(t, 1, must(t, get, slot, counter))
	assert.Equal(t, 1, must(t, del, slot, counter))
}

func TestScriptsWaitOutASlotMigration(t *testing.T) {
	t.Parallel()
	cluster, ctx := testenv.NewCluster(t, 2), t.Context()
	slot := script.NewSlot(cluster.Client, prefix)
	both := script.Write("test: Both", link(`return batch(function()
  return {write('INCR', prefix .. 'a'), write('INCR', prefix .. 'b')}
end)`), script.All((*script.Reply).Int))
	require.Equal(t, []int{1, 1}, must(t, both, slot))

	from, to := cluster.Nodes[0], cluster.Nodes[1]
	if from.DBSize(ctx).Val() == 0 {
		from, to = to, from
	}
	number := from.ClusterKeySlot(ctx, prefix).Val()
	setSlot := func(on *redis.Client, state string, node *redis.Client) {
		require.NoError(t, on.Do(ctx, "cluster", "setslot", number, state, node.ClusterMyID(ctx).Val()).Err())
	}
	move := func(name string) {
		host, port, _ := strings.Cut(to.Options().Addr, ":")
		require.NoError(t, from.Migrate(ctx, host, port, prefix+name, 0, 5*time.Second).Err())
	}
	setSlot(to, "importing", from)
	setSlot(from, "migrating", to)
	move("a")

	call := start(ctx, both, slot)
	require.Eventually(t, func() bool {
		return strings.Contains(to.Info(ctx, "errorstats").Val()+from.Info(ctx, "errorstats").Val(), "TRYAGAIN")
	}, 10*time.Second, time.Millisecond)
	require.Empty(t, call, "the script ran on half of the data")
	move("b")
	setSlot(to, "node", to)
	setSlot(from, "node", to)

	assert.Equal(t, outcome[[]int]{value: []int{2, 2}}, <-call)
	assert.Equal(t, []int{3, 3}, must(t, both, slot))
}

func TestAHookThatDoesNotReturnFailsItsCalls(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		slot := script.NewSlot(env.Client, prefix)
		must(t, incr, slot, counter)
		for _, fault := range []func(redis.Cmder){func(redis.Cmder) { panic("a bad hook") }, func(redis.Cmder) { runtime.Goexit() }} {
			for _, hook := range []testenv.Hook{{Before: fault}, {After: fault}} {
				rdb := env.Connect(&redis.Options{})
				rdb.AddHook(hook)
				faulty := script.NewSlot(rdb, prefix)
				for range 2 {
					_, err := incr.Do(t.Context(), faulty, counter)
					require.ErrorContains(t, err, "hooks")
					assert.Equal(t, hook.After != nil, errors.Is(err, redkit.ErrOutcomeUnknown))
				}
			}
		}
		assert.Equal(t, 9, env.Scripts(), "none is tried again")
		assert.Equal(t, 6, must(t, incr, slot, counter))
	})
}

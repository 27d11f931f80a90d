package script_test

import (
	"context"
	"errors"
	"net"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
	"weak"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/lostreply"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/testenv"
)

var plainGet = script.Commands("test: Plain", (*script.Reply).Int)

// A pipelines hook notes the size of the largest pipeline, and calls any before for each.
type pipelines struct {
	lostreply.Hook
	largest atomic.Int64
	before  func()
}

func (p *pipelines) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		p.largest.Store(max(p.largest.Load(), int64(len(cmds))))
		if p.before != nil && cmds[0].NoRetry() {
			p.before()
		}
		return next(ctx, cmds)
	}
}

func tagged(i int) string { return "test:{" + strconv.Itoa(i) + "}:" }

// mixed makes a write, a read and a plain read in each of n slots, all waiting
// before any is sent. It returns the outcomes of the writes.
func mixed(t *testing.T, rdb redis.UniversalClient, n int) []outcome[int] {
	g, writes := holdRequests(t, rdb), make([]<-chan outcome[int], n)
	var reads sync.WaitGroup
	for i := range n {
		slot := script.NewSlot(rdb, tagged(i))
		writes[i] = start(t.Context(), incr, slot, counter)
		reads.Go(func() { assert.Equal(t, i, must(t, get, slot, script.Raw("own"))) })
		reads.Go(func() {
			own, err := plainGet.Do(t.Context(), slot, script.NewCommand("GET", tagged(i)+"own"))
			assert.NoError(t, err)
			assert.Equal(t, i, own)
		})
	}
	g.open()
	reads.Wait()
	outcomes := make([]outcome[int], n)
	for i := range outcomes {
		outcomes[i] = <-writes[i]
	}
	return outcomes
}

func numberSlots(t *testing.T, env *testenv.Env, n int) {
	for i := range n {
		require.NoError(t, env.Client.Set(t.Context(), tagged(i)+"own", i, 0).Err())
	}
}

func TestCallsOfAnyKindAndSlotShareAPipeline(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		numberSlots(t, env, 200)
		sizes := &pipelines{}
		env.Client.AddHook(sizes)
		for _, o := range mixed(t, env.Client, 200) {
			assert.Equal(t, outcome[int]{value: 1}, o)
		}
		assert.Greater(t, sizes.largest.Load(), int64(20))
	})
}

func TestEachWriteOfACutPipelineIsAppliedOnceOrUnknown(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		const slots = 60
		numberSlots(t, env, slots)
		unknown := 0
		// A cut may fall among the reads alone.
		for round := 0; round < 3 || unknown == 0; round++ {
			cut := 50 + round*250%650
			rdb, proxy := env.Proxied()
			mixed(t, rdb, slots) // opens connections, and loads the scripts
			for i := range slots {
				require.NoError(t, env.Client.Del(t.Context(), tagged(i)+"n").Err())
			}
			proxy.CutAfter(cut)
			for i, o := range mixed(t, rdb, slots) {
				applied, _ := env.Client.Get(t.Context(), tagged(i)+"n").Int()
				if errors.Is(o.err, redkit.ErrOutcomeUnknown) {
					unknown++
					assert.LessOrEqual(t, applied, 1)
				} else {
					assert.Equal(t, outcome[int]{value: 1}, o)
					assert.Equal(t, 1, applied)
				}
			}
			require.Equal(t, 1, proxy.Dropped())
		}
	})
}

// twoNodes returns a Cluster, and the prefixes of some slots on each node.
func twoNodes(t *testing.T) (*testenv.Cluster, [2][]string) {
	cluster := testenv.NewCluster(t, 2)
	var prefixes [2][]string
	for i := range 40 {
		node := cluster.Nodes[0].ClusterKeySlot(t.Context(), tagged(i)).Val() / 8192
		prefixes[node] = append(prefixes[node], tagged(i))
	}
	return cluster, prefixes
}

func TestAHungNodeHoldsUpNoCallToAnother(t *testing.T) {
	t.Parallel()
	cluster, prefixes := twoNodes(t)
	require.NoError(t, cluster.Client.Ping(t.Context()).Err())
	for _, node := range prefixes {
		must(t, incr, script.NewSlot(cluster.Client, node[0]), counter)
	}
	require.NoError(t, cluster.Nodes[0].Do(t.Context(), "client", "pause", 60_000, "write").Err())
	for _, rdb := range []redis.UniversalClient{cluster.Client, &struct{ redis.UniversalClient }{cluster.Client}} {
		var hung, others []<-chan outcome[int]
		for i := range 200 {
			hung = append(hung, start(t.Context(), incr, script.NewSlot(rdb, prefixes[0][i%8]), counter))
			others = append(others, start(t.Context(), incr, script.NewSlot(rdb, prefixes[1][i%8]), counter))
		}
		for _, call := range others {
			require.NoError(t, (<-call).err)
		}
		for _, call := range hung {
			require.Empty(t, call, "the others waited until it gave up")
		}
	}
}

// go-redis leaves MOVED in a command whose reply from the next node is lost.
func TestARedirectedWriteWithALostReplyIsUnknown(t *testing.T) {
	t.Parallel()
	cluster, prefixes := twoNodes(t)
	proxy := testenv.NewProxy(t, cluster.Addrs()[1])
	rdb := redis.NewClusterClient(&redis.ClusterOptions{
		ClusterSlots: func(context.Context) ([]redis.ClusterSlot, error) {
			return []redis.ClusterSlot{{End: 16383, Nodes: []redis.ClusterNode{{Addr: cluster.Addrs()[0]}}}}, nil
		},
		Dialer: func(ctx context.Context, network, addr string) (net.Conn, error) {
			if addr == cluster.Addrs()[1] {
				addr = proxy.Addr
			}
			return new(net.Dialer).DialContext(ctx, network, addr)
		},
	})
	t.Cleanup(func() { _ = rdb.Close() })
	must(t, incr, script.NewSlot(rdb, prefixes[1][0]), script.Raw("load"))
	rdb.AddHook(&pipelines{before: proxy.DropNextReply})
	for round := 0; proxy.Dropped() < 3; round++ {
		key := "n" + strconv.Itoa(round)
		var calls []<-chan outcome[int]
		for _, prefix := range prefixes[1] {
			calls = append(calls, start(t.Context(), incr, script.NewSlot(rdb, prefix), script.Raw(key)))
		}
		for i, call := range calls {
			<-call
			applied, _ := cluster.Client.Get(t.Context(), prefixes[1][i]+key).Int()
			require.LessOrEqual(t, applied, 1)
		}
	}
}

// So it does with the error of a dial, if its own second try gets a connection.
func TestAWriteAfterAFailedDialWithALostReplyIsUnknown(t *testing.T) {
	t.Parallel()
	env := testenv.Real(t)
	proxy := testenv.NewProxy(t, env.Addr)
	var refusals atomic.Int64
	rdb := redis.NewClusterClient(&redis.ClusterOptions{
		ClusterSlots: func(context.Context) ([]redis.ClusterSlot, error) {
			return []redis.ClusterSlot{{End: 16383, Nodes: []redis.ClusterNode{{Addr: env.Addr}}}}, nil
		},
		DialerRetries: 1,
		Dialer: func(ctx context.Context, network, addr string) (net.Conn, error) {
			if refusals.Add(-1) >= 0 {
				return nil, &net.OpError{Op: "dial", Net: network, Err: syscall.ECONNREFUSED}
			}
			return proxy.Dial(ctx, network, addr)
		},
	})
	t.Cleanup(func() { _ = rdb.Close() })
	must(t, incr, script.NewSlot(rdb, prefix), script.Raw("load"))
	rdb.AddHook(&pipelines{before: func() {
		proxy.Cut()
		refusals.Store(2) // for a pipeline's own pool, and then the shared one
		proxy.DropNextReply()
	}})
	for round := 0; proxy.Dropped() < 3; round++ {
		key := "n" + strconv.Itoa(round)
		var calls []<-chan outcome[int]
		for i := range 20 {
			calls = append(calls, start(t.Context(), incr, script.NewSlot(rdb, tagged(i)), script.Raw(key)))
		}
		for i, call := range calls {
			<-call
			applied, _ := env.Client.Get(t.Context(), tagged(i)+key).Int()
			require.LessOrEqual(t, applied, 1)
		}
	}
}

func TestPlainReadsStayOnTheMaster(t *testing.T) {
	t.Parallel()
	master, replica := testenv.Real(t), testenv.Real(t)
	require.NoError(t, master.Client.Set(t.Context(), prefix+"n", 2, 0).Err())
	require.NoError(t, replica.Client.Set(t.Context(), prefix+"n", 1, 0).Err())
	rdb := redis.NewClusterClient(&redis.ClusterOptions{
		RouteRandomly: true,
		ClusterSlots: func(context.Context) ([]redis.ClusterSlot, error) {
			return []redis.ClusterSlot{{End: 16383, Nodes: []redis.ClusterNode{{Addr: master.Addr}, {Addr: replica.Addr}}}}, nil
		},
	})
	t.Cleanup(func() { _ = rdb.Close() })
	for _, rdb := range []redis.UniversalClient{rdb, &struct{ redis.UniversalClient }{rdb}} {
		for range 30 {
			n, err := plainGet.Do(t.Context(), script.NewSlot(rdb, prefix), script.NewCommand("GET", prefix+"n"))
			require.NoError(t, err)
			require.Equal(t, 2, n)
		}
	}
}

func TestPlainReadsSkipAClientSideCache(t *testing.T) {
	t.Parallel()
	env := testenv.Real(t)
	cached := env.Connect(&redis.Options{ClientSideCacheConfig: &redis.ClientSideCacheConfig{MaxEntries: 100}})
	slot := script.NewSlot(cached, prefix)
	require.NoError(t, env.Client.Set(t.Context(), prefix+"n", 2, 0).Err())
	for range 5 {
		_, err := plainGet.Do(t.Context(), slot, script.NewCommand("GET", prefix+"n"))
		require.NoError(t, err)
	}
	assert.Contains(t, env.Client.Info(t.Context(), "commandstats").Val(), "cmdstat_get:calls=5,")
}

func TestPlainReadsDecodeAlikeOnAnyClient(t *testing.T) {
	type row struct {
		missing bool
		member  string
		score   float64
	}
	read := script.Commands("test: Plain", func(r *script.Reply) row {
		missing := r.Nil()
		return script.Scored(r, func(member string, score float64) row { return row{missing, member, score} })[0]
	})
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		require.NoError(t, env.Client.ZAdd(t.Context(), prefix+"z", redis.Z{Member: "a\x00", Score: 0.1}).Err())
		for _, rdb := range []redis.UniversalClient{env.Client, &struct{ redis.UniversalClient }{env.Client}} {
			slot, top := script.NewSlot(rdb, prefix), script.NewCommand("ZRANGE", prefix+"z", "0", "0", "WITHSCORES")
			got, err := read.Do(t.Context(), slot, script.NewCommand("GET", prefix+"none"), top)
			require.NoError(t, err)
			assert.Equal(t, row{true, "a\x00", 0.1}, got)
			_, err = read.Do(t.Context(), slot, script.NewCommand("GET", prefix+"z"), top)
			assert.Regexp(t, `^test: Plain: .*WRONGTYPE.*\(in GET test:{x}:z\)`, err)
		}
	})
}

func TestLargeValuesDoNotHoldUpSmallCalls(t *testing.T) {
	size := script.Write("test: Size", link(`return batch(function(body) return #body end)`), (*script.Reply).Int)
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		slot, body := script.NewSlot(env.Client, prefix), strings.Repeat("x", 256<<10)
		require.NoError(t, env.Client.Set(t.Context(), prefix+"large", body, 0).Err())
		text := script.Commands("test: Text", (*script.Reply).Text)
		_, err := text.Do(t.Context(), slot, script.NewCommand("GET", prefix+"large"))
		require.NoError(t, err)

		// Large calls never get their replies, so they fill every place in flight.
		env.Client.AddHook(testenv.Hook{Before: func(cmd redis.Cmder) {
			if last := cmd.Args()[len(cmd.Args())-1]; last == body || last == prefix+"large" {
				<-t.Context().Done()
			}
		}})
		var large []<-chan outcome[int]
		for range 100 {
			large = append(large, start(t.Context(), size, slot, script.Raw(body)))
			go func() { _, _ = text.Do(t.Context(), slot, script.NewCommand("GET", prefix+"large")) }()
		}
		for want := 1; want <= 20; want++ {
			require.Equal(t, want, must(t, incr, slot, counter))
		}
		for _, call := range large {
			require.Empty(t, call, "the small calls waited until it gave up")
		}
	})
}

func TestCallsEndAndResumeWhateverTheClientsTimeouts(t *testing.T) {
	t.Parallel()
	env := testenv.Real(t)
	var clients sync.WaitGroup
	for _, o := range []*redis.Options{{ReadTimeout: -1, ContextTimeoutEnabled: true}, {ReadTimeout: -1}, {ReadTimeout: time.Hour}} {
		proxy := testenv.NewProxy(t, env.Addr)
		o.Dialer, o.PoolSize = proxy.Dial, 10
		slot := script.NewSlot(env.Connect(o), prefix)
		must(t, incr, slot, counter)
		clients.Go(func() {
			proxy.Silence()
			endless := start(context.WithoutCancel(t.Context()), incr, slot, counter)
			for range 40 { // more than may be in flight
				brief, cancel := context.WithTimeout(t.Context(), 25*time.Millisecond)
				_, _ = incr.Do(brief, slot, counter)
				cancel()
			}
			proxy.Resume()
			assert.ErrorIs(t, (<-endless).err, redkit.ErrOutcomeUnknown)
			_, err := get.Do(context.WithoutCancel(t.Context()), slot, counter)
			assert.NoError(t, err)
		})
	}
	clients.Wait()
}

func TestRetriesCountFromEachCall(t *testing.T) {
	t.Parallel()
	mini := miniredis.RunT(t)
	mini.Server().SetPreHook(func(peer *server.Peer, command string, _ ...string) bool {
		if strings.HasPrefix(command, "EVAL") {
			peer.WriteError("LOADING Redis is loading the dataset in memory")
		}
		return strings.HasPrefix(command, "EVAL")
	})
	rdb := redis.NewClient(&redis.Options{Addr: mini.Addr()})
	t.Cleanup(func() { _ = rdb.Close() })
	slot, pace := script.NewSlot(rdb, prefix), time.NewTicker(20*time.Millisecond)
	defer pace.Stop()
	var calls sync.WaitGroup
	for range 50 {
		<-pace.C
		calls.Go(func() {
			began := time.Now()
			_, err := incr.Do(t.Context(), slot, counter)
			assert.ErrorContains(t, err, "LOADING")
			assert.GreaterOrEqual(t, time.Since(began), 3*time.Second)
		})
	}
	calls.Wait()
}

func TestHooksSeeTheArguments(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		var printed string
		env.Client.AddHook(testenv.Hook{After: func(cmd redis.Cmder) { printed = cmd.String() }})
		must(t, incr, script.NewSlot(env.Client, prefix, script.Raw("option")), script.Raw("argument"))
		assert.Contains(t, printed, " 1 1 option argument")
	})
}

func TestTheRunnerKeepsNoClientAlive(t *testing.T) {
	t.Parallel()
	env := testenv.Mini(t)
	client := func() weak.Pointer[redis.Client] {
		rdb := redis.NewClient(&redis.Options{Addr: env.Addr})
		must(t, incr, script.NewSlot(rdb, prefix), counter)
		require.NoError(t, rdb.Close())
		return weak.Make(rdb)
	}()
	assert.Eventually(t, func() bool {
		runtime.GC()
		return client.Value() == nil
	}, 20*time.Second, 50*time.Millisecond)
}

func TestGetsThatShareAPipelineEachGetTheirOwnValue(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		read := script.Commands("test: Plain", func(r *script.Reply) int {
			if r.Nil() {
				return 0
			}
			return r.Int()
		})
		for i := 1; i < 50; i++ {
			require.NoError(t, env.Client.Set(t.Context(), prefix+strconv.Itoa(i), i, 0).Err())
		}
		var merged atomic.Bool
		env.Client.AddHook(testenv.AfterEach(func(cmd redis.Cmder) { merged.CompareAndSwap(false, cmd.Name() == "mget") }))
		slot := script.NewSlot(env.Client, prefix)
		for !merged.Load() {
			var reads sync.WaitGroup
			for i := range 300 {
				reads.Go(func() {
					n, err := read.Do(t.Context(), slot, script.NewCommand("GET", prefix+strconv.Itoa(i%50)))
					assert.NoError(t, err)
					assert.Equal(t, i%50, n)
				})
			}
			reads.Wait()
		}
	})
}

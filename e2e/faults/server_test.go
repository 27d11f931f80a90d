package faults_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
)

func isUnknown(c call) bool { return c.outcome() == unknown }

// failedSince matches the calls that the fault, and not a limit, made fail.
func failedSince(t time.Time) func(call) bool {
	return func(c call) bool {
		return c.end.After(t) && c.err != nil && !errors.Is(c.err, errDenied) && !errors.Is(c.err, redkit.ErrConflict)
	}
}

func proxied(t *testing.T, o *redis.UniversalOptions) (*scene, *testenv.Proxy) {
	server := testenv.NewServer(t)
	proxy := testenv.NewProxy(t, server.Addr)
	o.Addrs = []string{server.Addr}
	s := &scene{dial: proxy.Dial, nodes: []*redis.Client{connect(t, server)}}
	return s.play(t, o), proxy
}

func TestDroppedReplies(t *testing.T) {
	s, proxy := proxied(t, &redis.UniversalOptions{})
	s.everyPattern("unknown outcomes", 5, isUnknown, proxy.DropNextReply)
	s.finish()
}

// A pipelineCutter has the proxy cut the reply to a pipeline of several writes, at a
// random byte. It counts those that were cut after their first reply.
type pipelineCutter struct {
	testenv.Hook
	proxy       *testenv.Proxy
	on          atomic.Bool
	inTheMiddle atomic.Int64
}

func (c *pipelineCutter) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		if !c.on.Load() || len(cmds) < 4 || !slices.ContainsFunc(cmds, redis.Cmder.NoRetry) {
			return next(ctx, cmds)
		}
		c.proxy.CutAfter(1 + rand.N(30*len(cmds)))
		err := next(ctx, cmds)
		if first, ok := cmds[0].(interface{ Val() any }); ok && first.Val() != nil && cmds[len(cmds)-1].Err() != nil {
			c.inTheMiddle.Add(1)
		}
		return err
	}
}

func TestPipelinesCutInTheMiddle(t *testing.T) {
	server := testenv.NewServer(t)
	cutter := &pipelineCutter{proxy: testenv.NewProxy(t, server.Addr)}
	s := &scene{dial: cutter.proxy.Dial, nodes: []*redis.Client{connect(t, server)}}
	s.play(t, &redis.UniversalOptions{Addrs: []string{server.Addr}}, cutter)
	cutter.on.Store(true)
	s.everyPattern("unknown outcomes", 5, isUnknown, nil)
	await(t, "cuts in the middle", func() error { return expect(cutter.inTheMiddle.Load() >= 10, "too few") })
	cutter.on.Store(false)
	s.finish()
}

func TestResetConnections(t *testing.T) {
	s, proxy := proxied(t, &redis.UniversalOptions{})
	s.everyPattern("unknown outcomes", 2, isUnknown, proxy.Cut)
	s.finish()
}

func TestSilentConnections(t *testing.T) {
	s, proxy := proxied(t, &redis.UniversalOptions{ReadTimeout: 500 * time.Millisecond})
	now := time.Now()
	proxy.Silence()
	s.everyPattern("failures", 1, failedSince(now), nil)
	proxy.Resume()
	assert.Positive(t, s.count(unknown))
	s.finish()
}

func TestSilenceWithNoReadTimeout(t *testing.T) {
	s, proxy := proxied(t, &redis.UniversalOptions{ContextTimeoutEnabled: true, ReadTimeout: -1})
	proxy.Silence()
	proxy.Resume()
	s.finish()
}

func TestKillAndRestart(t *testing.T) {
	server := testenv.NewServer(t, "--appendonly", "yes", "--appendfsync", "always")
	s := alone(t, server)
	// The first outage is one that retries can cover. The second outlasts them.
	server.Kill()
	require.NoError(t, server.Start())
	s.progress()
	now := time.Now()
	server.Kill()
	failed := failedSince(now)
	s.everyPattern("refusals", 1, func(c call) bool { return failed(c) && c.outcome() == refused }, nil)
	require.NoError(t, server.Start())
	s.finish()
}

func TestScriptFlush(t *testing.T) {
	s := alone(t, testenv.NewServer(t))
	node := s.nodes[0]
	for range 5 {
		misses := info(t, node, "errorstats", "errorstat_NOSCRIPT")
		do(t, node, "script", "flush")
		s.progress()
		require.GreaterOrEqual(t, info(t, node, "errorstats", "errorstat_NOSCRIPT"), misses+len(s.patterns))
	}
	s.noFailures()
	s.finish()
}

func (s *scene) noFailures() {
	s.t.Helper()
	for _, p := range s.patterns {
		assert.Zero(s.t, p.count(failedSince(time.Time{})), "failed calls of %s", p.name)
	}
}

func TestMaxmemory(t *testing.T) {
	s := alone(t, testenv.NewServer(t, "--maxmemory-policy", "noeviction"))
	func() {
		s.jobs.gate.Lock()
		defer s.jobs.gate.Unlock()
		await(t, "a backlog", func() error {
			stats, err := s.jobs.Stats(t.Context())
			return errors.Join(err, expect(stats.Ready >= 100, "%d jobs are ready", stats.Ready))
		})
		do(t, s.nodes[0], "config", "set", "maxmemory", 1)
		s.everyPattern("refusals for memory", 10, func(c call) bool {
			return c.outcome() == refused && strings.Contains(c.err.Error(), "OOM")
		}, nil)
	}()
	s.jobs.drained()
	do(t, s.nodes[0], "config", "set", "maxmemory", 0)
	assert.Zero(t, s.count(unknown))
	s.finish()
}

// resender sends one write in five again, as a client does that retries after a
// lost reply.
type resender struct{}

func (resender) DialHook(next redis.DialHook) redis.DialHook { return next }

func (resender) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		err := next(ctx, cmds)
		if err == nil && rand.N(5) == 0 {
			return next(ctx, cmds)
		}
		return err
	}
}

func (resender) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		err := next(ctx, cmd)
		if err == nil && cmd.NoRetry() && rand.N(5) == 0 {
			return next(ctx, cmd)
		}
		return err
	}
}

func TestCheckerCatchesAClientThatResends(t *testing.T) {
	s := alone(t, testenv.NewServer(t), resender{})
	s.everyPattern("acknowledged writes", 300, func(c call) bool { return c.err == nil }, nil)
	// The queue is left out. A repeated claim takes jobs that no worker hears of,
	// so it does not drain, which check would take all its patience to report.
	s.pause()
	faults := strings.Join(s.compare(gap{}), "\n")
	for _, pattern := range []string{"throttle", "leaderboard", "chatwall", "topstory", "routing"} {
		assert.Contains(t, faults, pattern+": surplus")
	}
}

package faults_test

import (
	"context"
	"net"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
)

// A scene runs the workload, and counts its connections. Scenes run one at a
// time, so that any goroutine of redkit's belongs to the present one.
type scene struct {
	*workload
	dial  func(ctx context.Context, network, addr string) (net.Conn, error)
	open  atomic.Int64
	nodes []*redis.Client // the servers that are alive at the end
}

// A countedConn is still a syscall.Conn, which go-redis needs to test idle ones.
type countedConn struct {
	*net.TCPConn
	closed func()
}

func (c countedConn) Close() error {
	c.closed()
	return c.TCPConn.Close()
}

// play starts the workload on a client with these options, and lets it get going.
func (s *scene) play(t *testing.T, o *redis.UniversalOptions, hooks ...redis.Hook) *scene {
	if s.dial == nil {
		s.dial = new(net.Dialer).DialContext
	}
	o.Dialer = func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := s.dial(ctx, network, addr)
		if err != nil {
			return nil, err
		}
		s.open.Add(1)
		tcp, _ := conn.(*net.TCPConn)
		return countedConn{tcp, sync.OnceFunc(func() { s.open.Add(-1) })}, nil
	}
	rdb := redis.NewUniversalClient(o)
	t.Cleanup(func() { _ = rdb.Close() })
	for _, hook := range hooks {
		rdb.AddHook(hook)
	}
	s.workload = startWorkload(t, rdb)
	s.progress()
	return s
}

// finish checks that the workload resumes, kept every guarantee, and leaks nothing.
func (s *scene) finish() {
	t := s.t
	t.Helper()
	s.progress()
	assert.Empty(t, s.check())
	t.Logf("%d acknowledged, %d refused, %d unknown", s.count(acknowledged), s.count(refused), s.count(unknown))
	if s.gap != (gap{}) {
		assert.Contains(t, strings.Join(s.compare(gap{}), "\n"), "lost", "the failover must lose writes")
	}
	s.stop()
	for _, w := range s.watchers {
		if s.gap == (gap{}) {
			assert.Zero(t, w.resets, "resets of %s, with no write lost", w.wall)
		}
	}
	s.noLeaks()
}

var libraryFrame = regexp.MustCompile(`/redkit/(chatwall|keys|leaderboard|queue|routing|throttle|topstory|internal/(script|wake))\.`)

func (s *scene) noLeaks() {
	t := s.t
	t.Helper()
	stacks := make([]byte, 4<<20)
	await(t, "redkit's goroutines to end", func() error {
		all := stacks[:runtime.Stack(stacks, true)]
		return expect(!libraryFrame.Match(all), "%s", all)
	})
	await(t, "connections to return to the pool", func() error {
		pool := s.rdb.PoolStats()
		return expect(pool.TotalConns == pool.IdleConns, "%+v", pool)
	})
	for _, node := range s.nodes {
		await(t, "subscriptions to end", func() error {
			channels, err := node.PubSubChannels(t.Context(), "*shop*").Result()
			require.NoError(t, err)
			return expect(len(channels) == 0, "%q", channels)
		})
	}
	require.NoError(t, s.rdb.Close())
	await(t, "connections to close", func() error { return expect(s.open.Load() == 0, "%d are open", s.open.Load()) })
}

func connect(t *testing.T, server *testenv.Server) *redis.Client {
	node := redis.NewClient(&redis.Options{Addr: server.Addr})
	t.Cleanup(func() { _ = node.Close() })
	return node
}

func do(t *testing.T, node *redis.Client, args ...any) {
	t.Helper()
	require.NoError(t, node.Do(t.Context(), args...).Err(), "%v", args)
}

// info returns the first number in a field of INFO, or 0 if there is none.
func info(t *testing.T, node *redis.Client, section, field string) int {
	t.Helper()
	text, err := node.Info(t.Context(), section).Result()
	require.NoError(t, err)
	found := regexp.MustCompile(`(?m)^` + field + `:[a-z=]*(\d+)`).FindStringSubmatch(text)
	if found == nil {
		return 0
	}
	n, err := strconv.Atoi(found[1])
	require.NoError(t, err)
	return n
}

// alone plays the workload on one server.
func alone(t *testing.T, server *testenv.Server, hooks ...redis.Hook) *scene {
	s := &scene{nodes: []*redis.Client{connect(t, server)}}
	return s.play(t, &redis.UniversalOptions{Addrs: []string{server.Addr}}, hooks...)
}

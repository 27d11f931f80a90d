// Package testenv runs the project's behaviour suites on miniredis and on real
// servers, which it starts on loopback, with a clock that the test moves.
package testenv

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/lostreply"
	"github.com/redkit/redkit/keys"
)

// Start is where the clock stands at first. Its 16 digits of microseconds show
// up any place where Lua rounds to 14.
var Start = time.Date(2026, time.January, 5, 12, 0, 0, 123457000, time.UTC)

// OddIDs are distinct ids that break careless key, glob or Lua handling.
var OddIDs = []string{
	"a", "A", "a:b", "a%3Ab", "{a}", "}", "{}", "*", "a?[b]\\", "a\x00b", "a\x00c", "\xff\xfe",
	" ", "a\r\nb", "%", "%s%d", "3:abc", "010", "1e9", "~cache", "ünï☃", "a.b",
}

// An Env is an empty server for one test.
type Env struct {
	Client    redis.UniversalClient
	Namespace keys.Space // for Options.Namespace
	Addr      string
	Server    *Server // nil on miniredis

	t       *testing.T
	mini    *miniredis.Miniredis
	nodes   []*redis.Client // the masters, with every permission
	client  func(*redis.Options) redis.UniversalClient
	now     atomic.Int64 // Unix microseconds, or 0 once the clock runs by itself
	scripts atomic.Int64
	lose    lostreply.Hook
	schemas []*keys.Schema
}

// Run runs test on miniredis and on a real server, in parallel with other tests.
// With REDKIT_TEST_TOPOLOGY set to cluster, sentinel, resp2 or acl, it runs on that instead.
func Run(t *testing.T, test func(t *testing.T, env *Env)) {
	t.Helper()
	t.Parallel()
	if topology() != "" {
		t.Run(topology(), func(t *testing.T) { test(t, deploy(t)) })
		return
	}
	t.Run("miniredis", func(t *testing.T) { test(t, Mini(t)) })
	t.Run("redis", func(t *testing.T) { test(t, Real(t)) })
}

// Mini returns an Env on miniredis.
func Mini(t *testing.T) *Env {
	t.Helper()
	mini := miniredis.RunT(t)
	mini.SetTime(Start)
	return newEnv(t, &Env{Addr: mini.Addr(), mini: mini})
}

// Real returns an Env on a real server, started with args.
func Real(t *testing.T, args ...string) *Env {
	t.Helper()
	server := NewServer(t, args...)
	return newEnv(t, &Env{Addr: server.Addr, Server: server})
}

func newEnv(t *testing.T, e *Env) *Env {
	e.t, e.Namespace = t, keys.New("test")
	e.now.Store(Start.UnixMicro())
	if e.client == nil {
		e.client = func(o *redis.Options) redis.UniversalClient { return redis.NewClient(o) }
	}
	if e.nodes == nil {
		e.nodes = []*redis.Client{redis.NewClient(&redis.Options{Addr: e.Addr})}
		t.Cleanup(func() { _ = e.nodes[0].Close() })
	}
	e.Client = e.Connect(&redis.Options{Addr: e.Addr})
	t.Cleanup(func() {
		if len(e.schemas) == 0 || t.Failed() {
			return
		}
		report, err := keys.Audit(context.Background(), e.Client, keys.Space{}, e.schemas...)
		require.NoError(t, err)
		report.Usage = nil
		assert.Zero(t, report, "audit")
	})
	return e
}

// Connect returns another client on the Env's clock, closed with the test. An
// empty Addr is the Env's own.
func (e *Env) Connect(o *redis.Options) redis.UniversalClient {
	o.Addr = cmp.Or(o.Addr, e.Addr)
	client := e.client(o)
	client.AddHook(Hook{Before: e.see})
	client.AddHook(&e.lose)
	e.t.Cleanup(func() { _ = client.Close() })
	return client
}

// Proxied returns a client whose connections go through a proxy.
func (e *Env) Proxied() (redis.UniversalClient, *Proxy) {
	proxy := NewProxy(e.t, e.Addr)
	return e.Connect(&redis.Options{Dialer: proxy.Dial}), proxy
}

// Audit makes the test end by checking that every key on the server is in one
// of the schemas given here.
func (e *Env) Audit(schema *keys.Schema) { e.schemas = append(e.schemas, schema) }

// Keys returns every key on the server, but for the stored numbers of shards, which
// any call leaves. A real server's TTLs do not follow the test's clock, so its timed
// keys stay after Advance.
func (e *Env) Keys() []string {
	e.t.Helper()
	all := []string{}
	for _, node := range e.nodes {
		some, err := node.Keys(context.Background(), "*").Result()
		require.NoError(e.t, err)
		all = append(all, some...)
	}
	return slices.DeleteFunc(all, func(key string) bool { return strings.HasSuffix(key, ":settings:shards") })
}

// Admin runs a command on every master, with all permissions.
func (e *Env) Admin(command ...string) {
	e.t.Helper()
	args := make([]any, len(command))
	for i, word := range command {
		args[i] = word
	}
	for _, node := range e.nodes {
		require.NoError(e.t, node.Do(context.Background(), args...).Err())
	}
}

// Unconfine is for a test that works outside Namespace on purpose. It lets the
// clients reach every key, even where the topology has an ACL.
func (e *Env) Unconfine() {
	if topology() == "acl" {
		e.Admin("acl", "setuser", "app", "allkeys", "allchannels")
	}
}

// Now returns the time that scripts see, while the clock is frozen.
func (e *Env) Now() time.Time { return time.UnixMicro(e.now.Load()).UTC() }

// Advance moves the frozen clock.
func (e *Env) Advance(d time.Duration) {
	e.now.Add(d.Microseconds())
	if e.mini != nil {
		e.mini.FastForward(max(d, 0))
		e.mini.SetTime(e.Now())
		return
	}
	// A cache entry's TTL is its truth, so it has to follow the clock.
	for _, node := range e.nodes {
		ctx := context.Background()
		for _, key := range node.Keys(ctx, "*~cache:entries:*").Val() {
			if left := node.PTTL(ctx, key).Val(); left > 0 && d > 0 {
				node.Do(ctx, "pexpire", key, (left - d).Milliseconds())
			}
		}
	}
}

// Unfreeze makes scripts see the real time. Call it before anything is stored.
func (e *Env) Unfreeze() {
	e.now.Store(0)
	if e.mini != nil {
		e.mini.SetTime(time.Time{})
		e.mini.ClockTTL(true)
	}
}

// LoseNextReply makes the next write run and return ErrOutcomeUnknown.
func (e *Env) LoseNextReply() { e.lose.Arm() }

// Scripts returns how many scripts and plain commands redkit has sent through the
// Env's clients. A script that is sent again with its source counts once.
func (e *Env) Scripts() int { return int(e.scripts.Load()) }

// see counts a command of redkit's, and puts the test's clock in a script's ARGV[1].
func (e *Env) see(cmd redis.Cmder) {
	if cmd.Name() != "eval" {
		e.scripts.Add(1)
	}
	const clockArg = 5 // after the command, the script, and two keys with their count
	if now := e.now.Load(); strings.HasPrefix(cmd.Name(), "eval") && e.mini == nil && now != 0 {
		cmd.Args()[clockArg] = strconv.FormatInt(now, 10)
	}
}

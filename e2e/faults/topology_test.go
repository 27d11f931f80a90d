package faults_test

import (
	"errors"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/leaderboard"
)

// onCluster returns three masters, the workload's slot, and which master has it.
func onCluster(t *testing.T) (c *testenv.Cluster, slot, owner int) {
	c = testenv.NewCluster(t, 3, "--repl-diskless-sync-delay", "0")
	number, err := c.Nodes[0].ClusterKeySlot(t.Context(), name).Result()
	require.NoError(t, err)
	return c, int(number), int(number) * 3 / 16384
}

func TestSlotMigration(t *testing.T) {
	c, slot, owner := onCluster(t)
	s := (&scene{nodes: c.Nodes}).play(t, &redis.UniversalOptions{Addrs: c.Addrs()})
	from, to, bystander := c.Nodes[owner], c.Nodes[(owner+1)%3], c.Nodes[(owner+2)%3]
	ctx := t.Context()
	turnedAway := func() int {
		return info(t, from, "errorstats", "errorstat_TRYAGAIN") + info(t, to, "errorstats", "errorstat_TRYAGAIN")
	}
	for range 4 {
		source, target := from.ClusterMyID(ctx).Val(), to.ClusterMyID(ctx).Val()
		host, port, _ := net.SplitHostPort(to.Options().Addr)
		do(t, to, "cluster", "setslot", slot, "importing", source)
		do(t, from, "cluster", "setslot", slot, "migrating", target)
		for first := true; ; first = false {
			left, err := from.ClusterGetKeysInSlot(ctx, slot, 10).Result()
			require.NoError(t, err)
			if len(left) == 0 {
				break
			}
			for _, key := range left {
				require.NoError(t, from.Migrate(ctx, host, port, key, 0, patience).Err())
			}
			if first {
				before := turnedAway()
				await(t, "calls to meet the half-moved slot", func() error { return expect(turnedAway() >= before+6, "too few have") })
			}
		}
		for _, node := range []*redis.Client{to, from, bystander} {
			do(t, node, "cluster", "setslot", slot, "node", target)
		}
		s.progress()
		require.Zero(t, from.DBSize(ctx).Val())
		from, to = to, from
	}
	require.Zero(t, s.count(unknown))
	s.finish()
}

func awaitText(t *testing.T, want string, read func() *redis.StringCmd) {
	t.Helper()
	await(t, want, func() error {
		text, err := read().Result()
		return errors.Join(err, expect(strings.Contains(text, want), "%s", text))
	})
}

func awaitReplication(t *testing.T, node *redis.Client, want string) {
	t.Helper()
	awaitText(t, want, func() *redis.StringCmd { return node.Info(t.Context(), "replication") })
}

// crashAhead kills a master that has acknowledged writes which its replica lacks,
// and records the gap in which they lie.
func (s *scene) crashAhead(server *testenv.Server, replica *redis.Client) {
	t, master := s.t, connect(s.t, server)
	s.gap.from = time.Now()
	offset := info(t, master, "replication", "master_repl_offset")
	await(t, "the replica to catch up", func() error {
		at := info(t, replica, "replication", "slave_repl_offset")
		return expect(at >= offset, "it is at %d of %d", at, offset)
	})
	// The master has no password, so a replica that offers one cannot come back.
	do(t, replica, "config", "set", "masterauth", "stay-away")
	do(t, replica, "client", "kill", "type", "master")
	s.progress()
	server.Kill()
	s.gap.to = time.Now()
}

// The failovers shorten the time in which a master is found dead only after it
// is, so that a busy machine cannot start one early.

func TestClusterFailover(t *testing.T) {
	c, _, owner := onCluster(t)
	ctx, id := t.Context(), c.Nodes[owner].ClusterMyID(t.Context()).Val()
	server := testenv.NewServer(t, "--cluster-enabled", "yes", "--cluster-replica-validity-factor", "0")
	replica := connect(t, server)
	host, port, _ := net.SplitHostPort(server.Addr)
	for _, node := range c.Nodes {
		do(t, node, "cluster", "meet", host, port)
	}
	await(t, "the replica to meet its master", func() error { return replica.ClusterReplicate(ctx, id).Err() })
	awaitReplication(t, replica, "master_link_status:up")
	nodes := slices.Clone(c.Nodes)
	nodes[owner] = replica
	for _, node := range nodes {
		awaitText(t, "slave "+id, func() *redis.StringCmd { return node.ClusterNodes(ctx) })
		// A replica that has not yet heard of its master's slots never takes over.
		awaitText(t, "cluster_state:ok", func() *redis.StringCmd { return node.ClusterInfo(ctx) })
	}
	detectIn := func(milliseconds int) {
		for _, node := range nodes {
			do(t, node, "config", "set", "cluster-node-timeout", milliseconds)
		}
	}

	s := (&scene{nodes: nodes}).play(t, &redis.UniversalOptions{Addrs: c.Addrs()})
	// go-redis looks for a new master when a read fails, but not when a command
	// that it may not repeat does. This client only writes, and never looks by itself.
	producer := redis.NewClusterClient(&redis.ClusterOptions{Addrs: c.Addrs(), ClusterStateReloadInterval: time.Hour})
	t.Cleanup(func() { _ = producer.Close() })
	board, err := leaderboard.New(producer, name, &leaderboard.Options{Namespace: namespace})
	require.NoError(t, err)
	write := func() error { return board.Remove(ctx, "nobody") }
	require.NoError(t, write())

	s.crashAhead(c.Servers[owner], replica)
	_, err = keys.Audit(ctx, s.rdb, namespace)
	require.Error(t, err, "an audit must not skip a dead master that still has slots")
	detectIn(1000)
	awaitReplication(t, replica, "role:master")
	for _, node := range nodes {
		await(t, "every node to hear of the new master", func() error {
			slots, err := node.ClusterSlots(ctx).Result() //nolint:staticcheck // Redis 6.2 has no CLUSTER SHARDS.
			stale := slices.ContainsFunc(slots, func(s redis.ClusterSlot) bool { return s.Nodes[0].ID == id })
			return errors.Join(err, expect(!stale, "%v", slots))
		})
	}
	detectIn(15_000)
	await(t, "a client that only writes to find the new master", write)
	s.finish()
}

func TestSentinelFailover(t *testing.T) {
	master := testenv.NewServer(t, "--repl-diskless-sync-delay", "0")
	host, port, _ := net.SplitHostPort(master.Addr)
	replica := connect(t, testenv.NewServer(t, "--replicaof", host, port))
	awaitReplication(t, replica, "master_link_status:up")
	server := testenv.NewSentinel(t, master, 60_000)
	sentinel := redis.NewSentinelClient(&redis.Options{Addr: server.Addr})
	t.Cleanup(func() { _ = sentinel.Close() })
	await(t, "the Sentinel to know the replica", func() error {
		replicas, err := sentinel.Replicas(t.Context(), testenv.MasterName).Result()
		return errors.Join(err, expect(len(replicas) == 1 && replicas[0]["master-link-status"] == "ok", "%v", replicas))
	})

	s := (&scene{nodes: []*redis.Client{replica}}).play(t, &redis.UniversalOptions{MasterName: testenv.MasterName, Addrs: []string{server.Addr}})
	s.crashAhead(master, replica)
	require.NoError(t, sentinel.Set(t.Context(), testenv.MasterName, "down-after-milliseconds", "2000").Err())
	awaitReplication(t, replica, "role:master")
	s.finish()
}

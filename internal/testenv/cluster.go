package testenv

import (
	"net"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

const clusterSlots = 16384

// A Cluster is a real Redis Cluster of masters, on the real clock.
type Cluster struct {
	Client *redis.ClusterClient
	Nodes  []*redis.Client // each has an equal run of the slots, in order
}

// NewCluster starts a cluster that ends with the test. It takes two seconds,
// for which Redis keeps a new master from serving.
func NewCluster(t testing.TB, masters int) *Cluster {
	t.Helper()
	ctx, c := t.Context(), &Cluster{}
	var addrs []string
	for i := range masters {
		addr := NewServer(t, "--cluster-enabled", "yes").Addr
		node := redis.NewClient(&redis.Options{Addr: addr})
		t.Cleanup(func() { _ = node.Close() })
		require.NoError(t, node.Do(ctx, "cluster", "set-config-epoch", i+1).Err())
		require.NoError(t, node.ClusterAddSlotsRange(ctx, i*clusterSlots/masters, (i+1)*clusterSlots/masters-1).Err())
		host, port, _ := net.SplitHostPort(addr)
		for _, earlier := range c.Nodes {
			require.NoError(t, earlier.ClusterMeet(ctx, host, port).Err())
		}
		addrs, c.Nodes = append(addrs, addr), append(c.Nodes, node)
	}
	for _, node := range c.Nodes {
		require.Eventually(t, func() bool {
			return strings.Contains(node.ClusterInfo(ctx).Val(), "cluster_state:ok")
		}, 30*time.Second, 20*time.Millisecond, "the cluster did not form")
	}
	c.Client = redis.NewClusterClient(&redis.ClusterOptions{Addrs: addrs})
	t.Cleanup(func() { _ = c.Client.Close() })
	return c
}

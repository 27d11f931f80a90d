package testenv

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

const clusterSlots = 16384

// A Cluster is a real Redis Cluster of masters, on the real clock.
type Cluster struct {
	Client  *redis.ClusterClient
	Nodes   []*redis.Client // each has an equal run of the slots, in order
	Servers []*Server       // of the nodes
}

// NewCluster starts a cluster that ends with the test, with more settings in args.
// It takes two seconds, for which Redis keeps a new master from serving.
func NewCluster(t testing.TB, masters int, args ...string) *Cluster {
	t.Helper()
	servers := make([]*Server, masters)
	for i := range servers {
		servers[i] = NewServer(t, slices.Concat([]string{"--cluster-enabled", "yes"}, args)...)
	}
	c, err := FormCluster(servers)
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

// FormCluster makes masters of servers that were started with --cluster-enabled yes.
func FormCluster(servers []*Server) (*Cluster, error) {
	ctx, c := context.Background(), &Cluster{Servers: servers}
	for i, server := range servers {
		node := redis.NewClient(&redis.Options{Addr: server.Addr})
		host, port, _ := net.SplitHostPort(server.Addr)
		err := node.Do(ctx, "cluster", "set-config-epoch", i+1).Err()
		if err == nil {
			err = node.ClusterAddSlotsRange(ctx, i*clusterSlots/len(servers), (i+1)*clusterSlots/len(servers)-1).Err()
		}
		for j := 0; j < i && err == nil; j++ {
			err = c.Nodes[j].ClusterMeet(ctx, host, port).Err()
		}
		if c.Nodes = append(c.Nodes, node); err != nil {
			return nil, err
		}
	}
	for _, node := range c.Nodes {
		if err := until("the cluster to form", func() bool { return strings.Contains(node.ClusterInfo(ctx).Val(), "cluster_state:ok") }); err != nil {
			return nil, err
		}
	}
	c.Client = redis.NewClusterClient(&redis.ClusterOptions{Addrs: c.Addrs()})
	return c, nil
}

// Addrs returns the address of each node.
func (c *Cluster) Addrs() []string {
	var addrs []string
	for _, server := range c.Servers {
		addrs = append(addrs, server.Addr)
	}
	return addrs
}

// Close closes the cluster's clients.
func (c *Cluster) Close() {
	_ = c.Client.Close()
	for _, node := range c.Nodes {
		_ = node.Close()
	}
}

func until(what string, done func() bool) error {
	for start := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			return fmt.Errorf("gave up waiting for %s", what)
		}
	}
	return nil
}

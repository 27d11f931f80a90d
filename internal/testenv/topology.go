package testenv

import (
	"context"
	"os"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

// topology returns what Run uses in place of miniredis and a lone server, if set. The
// tests that start servers of their own are then skipped.
//
// It is read during the test, or go test would not see it change between cached runs.
func topology() string { return os.Getenv("REDKIT_TEST_TOPOLOGY") }

// deploy returns an Env in the topology.
func deploy(t *testing.T) *Env {
	t.Helper()
	if topology() == "cluster" {
		c := borrowCluster(t)
		return newEnv(t, &Env{Addr: c.Servers[0].Addr, Server: c.Servers[0], nodes: c.Nodes, client: func(o *redis.Options) redis.UniversalClient {
			return redis.NewClusterClient(&redis.ClusterOptions{
				Addrs: c.Addrs(), PoolSize: o.PoolSize, ClientName: o.ClientName, Dialer: o.Dialer, ReadTimeout: o.ReadTimeout, MaxRetries: o.MaxRetries,
				NewClient: func(node *redis.Options) *redis.Client {
					node.Limiter = o.Limiter
					return redis.NewClient(node)
				},
			})
		}})
	}
	server := newServer(t)
	e := &Env{Addr: server.Addr, Server: server}
	switch topology() {
	case "sentinel":
		sentinel := NewSentinel(t, server, 60_000)
		e.client = func(o *redis.Options) redis.UniversalClient {
			client := redis.NewFailoverClient(&redis.FailoverOptions{
				MasterName: MasterName, SentinelAddrs: []string{sentinel.Addr}, PoolSize: o.PoolSize, ClientName: o.ClientName, Dialer: o.Dialer,
				ReadTimeout: o.ReadTimeout, MaxRetries: o.MaxRetries,
			})
			client.Options().Limiter = o.Limiter // FailoverOptions has no such field
			return client
		}
	case "resp2":
		e.client = func(o *redis.Options) redis.UniversalClient {
			o.Protocol = 2
			return redis.NewClient(o)
		}
	case "acl":
		admin := redis.NewClient(&redis.Options{Addr: server.Addr})
		defer func() { _ = admin.Close() }()
		require.NoError(t, admin.Do(t.Context(), "acl", "setuser", "app", "on", ">secret",
			"~test:*", "resetchannels", "&test:*", "+@all", "-@dangerous").Err())
		e.client = func(o *redis.Options) redis.UniversalClient {
			o.Username, o.Password = "app", "secret"
			return redis.NewClient(o)
		}
	default:
		t.Fatalf("REDKIT_TEST_TOPOLOGY is %q; it must be cluster, sentinel, resp2 or acl", topology())
	}
	return newEnv(t, e)
}

// idleClusters saves each test the two seconds that a new one takes. They end
// with the process, and their files stay in the temporary directory.
var idleClusters = make(chan *Cluster, 64)

func borrowCluster(t *testing.T) (c *Cluster) {
	t.Helper()
	select {
	case c = <-idleClusters:
	default:
		servers := make([]*Server, 3)
		for i := range servers {
			dir, err := os.MkdirTemp("", "redkit-cluster")
			require.NoError(t, err)
			servers[i], err = StartServer(dir, "--cluster-enabled", "yes")
			require.NoError(t, err)
		}
		var err error
		c, err = FormCluster(servers)
		require.NoError(t, err)
	}
	t.Cleanup(func() {
		for _, node := range c.Nodes {
			require.NoError(t, node.FlushAll(context.Background()).Err())
		}
		idleClusters <- c
	})
	return c
}

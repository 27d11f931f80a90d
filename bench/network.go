package main

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/testenv"
)

// A dialer returns a new client with default options.
type dialer func() redis.UniversalClient

// A network is a row's servers, and the ways to reach them.
type network struct {
	nodes  []*redis.Client
	direct dialer
	timed  dialer // with the row's delay
}

// network returns the row's servers, empty.
func (r row) network(ctx context.Context, opened *cleanup) (network, error) {
	if r.cluster {
		return clusterNetwork(opened)
	}
	admin := connect(endpoint.Addr)
	opened.add(func() { _ = admin.Close() })
	direct := func() redis.UniversalClient { return connect(endpoint.Addr) }
	net := network{nodes: []*redis.Client{admin}, direct: direct, timed: direct}
	if r.delay > 0 {
		proxy, err := testenv.StartProxy(endpoint.Addr, r.delay)
		if err != nil {
			return network{}, err
		}
		opened.add(proxy.Close)
		net.timed = func() redis.UniversalClient { return connect(proxy.Addr) }
	}
	return net, empty(ctx)
}

func clusterNetwork(opened *cleanup) (network, error) {
	if shared() {
		return network{}, skip("it needs a Cluster of its own")
	}
	cluster, stop, err := startCluster()
	if err != nil {
		return network{}, err
	}
	opened.add(stop)
	dial := func() redis.UniversalClient {
		return redis.NewClusterClient(&redis.ClusterOptions{Addrs: cluster.Addrs()})
	}
	return network{nodes: cluster.Nodes, direct: dial, timed: dial}, nil
}

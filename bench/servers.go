package main

import (
	"errors"
	"os"
	"slices"

	"github.com/redkit/redkit/internal/testenv"
)

// startServer starts a Redis in a directory that stop removes.
func startServer(args ...string) (server *testenv.Server, stop func(), err error) {
	dir, err := os.MkdirTemp("", "redkit-bench")
	if err != nil {
		return nil, nil, err
	}
	if server, err = testenv.StartServer(dir, args...); err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(dir))
	}
	return server, func() {
		server.Kill()
		_ = os.RemoveAll(dir)
	}, nil
}

// startCluster starts a Cluster of three masters.
func startCluster() (cluster *testenv.Cluster, stop func(), err error) {
	var started cleanup
	servers := make([]*testenv.Server, 3)
	for i := range servers {
		if servers[i], stop, err = startServer("--cluster-enabled", "yes"); err != nil {
			started.run()
			return nil, nil, err
		}
		started.add(stop)
	}
	if cluster, err = testenv.FormCluster(servers); err != nil {
		started.run()
		return nil, nil, err
	}
	started.add(cluster.Close)
	return cluster, started.run, nil
}

// A cleanup collects what must be stopped, and stops it in reverse order.
type cleanup []func()

func (c *cleanup) add(stop func()) {
	if stop != nil {
		*c = append(*c, stop)
	}
}

func (c *cleanup) run() {
	for _, stop := range slices.Backward(*c) {
		stop()
	}
}

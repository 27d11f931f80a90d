package script

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	largeCall       = 32 << 10 // bytes
	waitForReplicas = time.Second
)

var errRerouted = errors.New("a slot is on another server")

// A server is where pipelines go, through one client. Large calls have a queue
// of their own, so that small ones do not wait behind them.
type server struct {
	client       *client
	small, large queue

	node     *redis.Client // on a Cluster, the master
	replicas int           // that must have the writes
	key      string        // with replicas, one that the server holds
}

func newServer(c *client) *server {
	s := &server{client: c}
	s.small.server, s.small.resume = s, make(chan bool, 1)
	s.large.server, s.large.resume = s, make(chan bool, 1)
	return s
}

func (s *server) queueFor(c *call) *queue {
	if c.bytes() >= largeCall {
		return &s.large
	}
	return &s.small
}

// checkRoutes points the requests' slots at the servers that hold them now. A
// Cluster's pipeline returns only when all its nodes have answered, so each is for one.
func (s *server) checkRoutes(ctx context.Context, requests []*request) (err error) {
	if s.client.cluster == nil || s.replicas > 0 {
		return nil
	}
	for _, r := range requests {
		slot := r.target.slot
		node, failure := s.client.cluster.MasterForKey(ctx, slot.prefix)
		if failure != nil {
			return failure
		}
		if node != s.node {
			slot.server.Store(s.client.serverOf(node))
			err = errRerouted
		}
	}
	return err
}

// send leaves a reply or an error in each command, and reports whether Redis answered.
func (s *server) send(ctx context.Context, rdb redis.UniversalClient, commands []redis.Cmder) (answered bool) {
	var err error
	switch {
	case s.replicas > 0:
		err = s.sendAndWait(ctx, rdb, commands)
	case len(commands) == 1:
		// A client-side cache would answer a plain read with what may be stale.
		err = rdb.Process(redis.WithoutCache(ctx), commands[0])
		err = cmp.Or(err, commands[0].Err()) // which waits, on an asynchronous AutoPipeliner
	default:
		pipe := rdb.Pipeline()
		_ = pipe.BatchProcess(ctx, commands...) // only queues them
		_, err = pipe.Exec(ctx)
	}
	if err == nil {
		return true
	}
	// go-redis leaves an error of its own or a hook's out of the commands.
	if !slices.ContainsFunc(commands, func(cmd redis.Cmder) bool { return cmd.Err() != nil }) {
		for _, cmd := range commands {
			cmd.SetErr(err)
		}
	}
	_, answered = errors.AsType[redis.Error](err)
	if s.client.cluster != nil && !answered {
		// After a write that got no answer, go-redis keeps its map of the slots, and
		// would miss a failover for up to a minute.
		s.client.cluster.ReloadState(ctx)
	}
	return answered
}

// sendAndWait sends WAIT on the connection of the commands, because it covers only
// the writes made there. Watch is the one way in which any kind of client lends a
// connection to the master of a key.
func (s *server) sendAndWait(ctx context.Context, rdb redis.UniversalClient, commands []redis.Cmder) error {
	return rdb.Watch(ctx, func(conn *redis.Tx) error {
		pipe := conn.Pipeline()
		_ = pipe.BatchProcess(ctx, commands...)
		wait := pipe.Do(ctx, "wait", s.replicas, waitForReplicas.Milliseconds())
		_, err := pipe.Exec(ctx)
		var short error
		if n, failure := wait.Int(); failure != nil {
			short = fmt.Errorf("waiting for replicas: %w", failure)
		} else if n < s.replicas {
			short = fmt.Errorf("%d of %d replicas had the write after %v", n, s.replicas, waitForReplicas)
		}
		for _, cmd := range commands {
			if cmd.Err() == nil {
				cmd.SetErr(short)
			}
		}
		return err
	}, s.key)
}

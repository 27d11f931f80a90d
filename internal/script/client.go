package script

import (
	"context"
	"reflect"
	"runtime"
	"sync"
	"time"
	"weak"

	"github.com/redis/go-redis/v9"
)

// A client is what the runner keeps for one go-redis client.
type client struct {
	rdb     redis.UniversalClient
	cluster clusterClient // nil unless it is one

	// shared is the one server of a plain client. On a Cluster it takes the calls to
	// slots whose master is not known yet. It is nil for a wrapper that hides which
	// of the two it is, where each slot counts as a server.
	shared *server

	// readsMaster says that a plain read is sure to go to a master.
	readsMaster bool

	spareCalls sync.Pool

	mu      sync.Mutex
	masters map[string]*server // of a Cluster, by address
}

type clusterClient interface {
	MasterForKey(context.Context, string) (*redis.Client, error)
	ReloadState(context.Context)
	Options() *redis.ClusterOptions
}

// clients holds each client's state for as long as an instance uses it.
var clients = struct {
	sync.Mutex
	all map[redis.UniversalClient]weak.Pointer[client]
}{all: map[redis.UniversalClient]weak.Pointer[client]{}}

func clientOf(rdb redis.UniversalClient) *client {
	clients.Lock()
	defer clients.Unlock()
	if c := clients.all[rdb].Value(); c != nil {
		return c
	}
	c := &client{rdb: rdb, masters: map[string]*server{}}
	switch rdb := rdb.(type) {
	case clusterClient:
		c.cluster, c.shared, c.readsMaster = rdb, newServer(c), !rdb.Options().ReadOnly
	case interface{ Options() *redis.Options }:
		c.shared, c.readsMaster = newServer(c), true
	}
	clients.all[rdb] = weak.Make(c)
	runtime.AddCleanup(c, forgetClient, rdb)
	return c
}

func forgetClient(rdb redis.UniversalClient) {
	clients.Lock()
	defer clients.Unlock()
	if clients.all[rdb].Value() == nil {
		delete(clients.all, rdb)
	}
}

func (c *client) serverOf(node *redis.Client) *server {
	c.mu.Lock()
	defer c.mu.Unlock()
	addr := node.Options().Addr
	if s := c.masters[addr]; s == nil || s.node != node {
		c.masters[addr] = newServer(c)
		c.masters[addr].node = node
	}
	return c.masters[addr]
}

// bounded returns the client and the context with which to send, so that a connection
// that has gone silent is not lost to its pool for good.
func (c *client) bounded(ctx context.Context, timeout time.Duration) (redis.UniversalClient, context.Context, context.CancelFunc) {
	plain, isPlain := c.rdb.(*redis.Client)
	switch {
	case !isPlain || plain.Options().ContextTimeoutEnabled:
		ctx, cancel := context.WithTimeout(ctx, timeout)
		return c.rdb, ctx, cancel
	case plain.Options().ReadTimeout <= 0 || plain.Options().ReadTimeout > timeout+time.Second: // its default is 5 s
		return plain.WithTimeout(timeout), ctx, func() {}
	}
	return plain, ctx, func() {}
}

// Client checks that rdb is a client that redkit can keep its promises on.
func Client(rdb redis.UniversalClient) Arg {
	value := reflect.ValueOf(rdb)
	if rdb == nil || value.Kind() == reflect.Pointer && value.IsNil() {
		return Invalid("the Redis client is nil")
	}
	if _, ok := rdb.(*redis.Ring); ok {
		return Invalid("a *redis.Ring moves keys between servers when one blinks, which strands data; use Redis Cluster")
	}
	if !value.Comparable() {
		return Invalid("the Redis client must be comparable; pass a pointer to the %T", rdb)
	}
	return Arg{}
}

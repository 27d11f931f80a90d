package keys

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/script"
)

// scan calls visit with the keys of s on every master, a page at a time. As
// with SCAN, a key can come twice.
func scan(ctx context.Context, rdb redis.UniversalClient, s Space, visit func(page []string) error) error {
	nodes, err := script.Await(ctx, func() ([]redis.Cmdable, error) { return masters(ctx, rdb) })
	if err != nil {
		return err
	}
	// miniredis panics on a pattern that is not UTF-8, so the pattern ends before
	// any such byte, and contains does the rest.
	start, _, _ := strings.Cut(strings.ToValidUTF8(s.String(), "*"), "*")
	for _, node := range nodes {
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			cmd, err := script.Await(ctx, func() (*redis.ScanCmd, error) {
				cmd := node.Scan(ctx, cursor, start+"*", 1000)
				return cmd, cmd.Err()
			})
			if err != nil {
				return err
			}
			var page []string
			page, cursor = cmd.Val()
			page = slices.DeleteFunc(page, func(key string) bool { return !s.contains(key) })
			if len(page) == 0 {
				continue
			}
			if err := visit(page); err != nil {
				return err
			}
		}
	}
	return nil
}

func masters(ctx context.Context, rdb redis.UniversalClient) ([]redis.Cmdable, error) {
	cluster, ok := rdb.(interface {
		ForEachMaster(context.Context, func(context.Context, *redis.Client) error) error
	})
	if !ok {
		return []redis.Cmdable{rdb}, checkOneServer(ctx, rdb)
	}
	var (
		mu    sync.Mutex
		nodes []redis.Cmdable
	)
	err := cluster.ForEachMaster(ctx, func(ctx context.Context, node *redis.Client) error {
		if err := node.Ping(ctx).Err(); err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		nodes = append(nodes, node)
		return nil
	})
	// After a failover, Redis 7.0 still lists the dead node as a master, with no slots.
	if err != nil && !ownEverySlot(ctx, nodes) {
		return nil, err
	}
	return nodes, nil
}

// checkOneServer refuses a wrapper that hides the masters of a Cluster. Only a
// client of one server lends a connection without being given a key.
func checkOneServer(ctx context.Context, rdb redis.UniversalClient) error {
	if err := rdb.Watch(ctx, func(*redis.Tx) error { return nil }); err != nil {
		return fmt.Errorf("%w: a %T hides the servers behind it; pass the *redis.ClusterClient itself (%w)", redkit.ErrInvalid, rdb, err)
	}
	return nil
}

// ownEverySlot reports whether nodes say that they serve a whole Cluster.
func ownEverySlot(ctx context.Context, nodes []redis.Cmdable) bool {
	const slots = 16384
	owned := 0
	for _, node := range nodes {
		id := node.ClusterMyID(ctx).Val()
		for _, run := range node.ClusterSlots(ctx).Val() {
			if len(run.Nodes) > 0 && run.Nodes[0].ID == id {
				owned += run.End - run.Start + 1
			}
		}
	}
	return owned == slots
}

package script

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
)

const waitFor = time.Second

// Replicated returns the slot with batches of its own, whose writes succeed only
// once n replicas have them. Its scripts must always write.
func (s *Slot) Replicated(n int) *Slot {
	found, ok := s.waiting.Load(n)
	if !ok {
		found, _ = s.waiting.LoadOrStore(n, &Slot{rdb: s.rdb, prefix: s.prefix, keys: s.keys, settings: s.settings, replicas: n})
	}
	replicated, _ := found.(*Slot)
	return replicated
}

// processAndWait sends WAIT in one pipeline with the script, because it covers
// only the writes of its own connection.
func (s *Slot) processAndWait(ctx context.Context, cmd redis.Cmder) error {
	var node redis.Cmdable = s.rdb
	// A Cluster's pipeline would send WAIT, which has no key, to any node.
	cluster, isCluster := s.rdb.(interface {
		MasterForKey(context.Context, string) (*redis.Client, error)
		ReloadState(context.Context)
	})
	if isCluster {
		master, err := cluster.MasterForKey(ctx, s.prefix)
		if err != nil {
			return err
		}
		node = master
	}
	pipe := node.Pipeline()
	_ = pipe.Process(ctx, cmd) // only queues it
	wait := pipe.Do(ctx, "wait", s.replicas, waitFor.Milliseconds())
	_, err := pipe.Exec(ctx)
	if cmd.Err() != nil {
		if isCluster {
			cluster.ReloadState(ctx)
		}
		return cmd.Err()
	}
	// The script has run, so the error below must not read as Redis's refusal.
	if n, _ := wait.Int(); err != nil {
		return fmt.Errorf("waiting for replicas: %s", err.Error())
	} else if n < s.replicas {
		return fmt.Errorf("%d of %d replicas had the write after %v", n, s.replicas, waitFor)
	}
	return nil
}

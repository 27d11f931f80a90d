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

// processAndWait sends WAIT on the script's connection, because it covers only
// the writes made there. Watch is the one way in which any kind of client lends
// a connection to the master of a key.
func (s *Slot) processAndWait(ctx context.Context, cmd redis.Cmder) error {
	return s.rdb.Watch(ctx, func(conn *redis.Tx) error {
		pipe := conn.Pipeline()
		_ = pipe.Process(ctx, cmd) // only queues it
		wait := pipe.Do(ctx, "wait", s.replicas, waitFor.Milliseconds())
		_, err := pipe.Exec(ctx)
		if cmd.Err() != nil {
			return cmd.Err()
		}
		// The script has run, so the errors below must not read as Redis's refusal.
		if err != nil {
			return fmt.Errorf("waiting for replicas: %s", err.Error())
		}
		if n, _ := wait.Int(); n < s.replicas {
			return fmt.Errorf("%d of %d replicas had the write after %v", n, s.replicas, waitFor)
		}
		return nil
	}, s.prefix)
}

package queue

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/script"
)

// avoidFor is how long jobs that can go anywhere keep away from a shard that failed.
const avoidFor = 10 * time.Second

var place = script.Write("checking the shard", lua("place"), (*script.Reply).Bool)

// A shard is what this process knows of one.
type shard struct {
	placed atomic.Bool
	failed atomic.Pointer[time.Time]
}

// shardOf returns the shard of a tenant or key, or for "" the next in turn.
func (q *Queue) shardOf(route string) int {
	if route != "" || len(q.shards) == 1 {
		return q.in.Shard(route)
	}
	next := 0
	for range q.shards {
		next = int(q.nextShard.Add(1) % uint32(len(q.shards)))
		if failed := q.shards[next].failed.Load(); failed == nil || time.Since(*failed) > avoidFor {
			break
		}
	}
	return next
}

// writeTo returns the slot for enqueues on a shard that wait for so many replicas.
func (q *Queue) writeTo(shard, replicas int) *script.Slot {
	if replicas == 0 {
		return q.in.Slots[shard]
	}
	return q.in.Slots[shard].Replicated(replicas)
}

// avoid notes that a write to a shard failed, and reports whether it is safe and
// of use to try another.
func (q *Queue) avoid(shard int, err error) bool {
	if errors.Is(err, redkit.ErrInvalid) || errors.Is(err, redkit.ErrConflict) || errors.Is(err, context.Canceled) {
		return false
	}
	q.shards[shard].failed.Store(new(time.Now()))
	return !errors.Is(err, redkit.ErrOutcomeUnknown)
}

// on makes a call on a shard, once its place is known to be right.
func on[T any](ctx context.Context, q *Queue, shard int, op *script.Op[T], args ...script.Arg) (T, error) {
	if err := q.checkPlace(ctx, shard, op.Name(), args...); err != nil {
		return *new(T), err
	}
	return op.Do(ctx, q.in.Slots[shard], args...)
}

// checkPlace keeps a process with the wrong shards from filling one that is new
// to it, where no stored place would refuse it. Such a shard gets its place only
// after the first shard, which every layout has, agrees.
func (q *Queue) checkPlace(ctx context.Context, shard int, op string, args ...script.Arg) error {
	if len(q.shards) == 1 || q.shards[shard].placed.Load() {
		return nil
	}
	if err := script.Check(op, args...); err != nil {
		return err
	}
	placed, err := place.Do(ctx, q.in.Slots[shard], script.Bool(false))
	if err == nil && !placed {
		err = q.placeAll(ctx, shard)
	}
	if errors.Is(err, redkit.ErrOutcomeUnknown) {
		// The caller's own write was not sent, so its outcome is known.
		err = errors.Join(errors.New("the shard did not answer"), ctx.Err())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", op, err)
	}
	q.shards[shard].placed.Store(true)
	return nil
}

// placeAll stores every shard's place, so that later none depends on the first
// one being up. Only the first and the needed one must succeed.
func (q *Queue) placeAll(ctx context.Context, needed int) error {
	if _, err := place.Do(ctx, q.in.Slots[0], script.Bool(true)); err != nil {
		return err
	}
	errs := q.everyShard(func(shard int) error {
		patience := ctx
		if shard != needed {
			var cancel context.CancelFunc
			patience, cancel = context.WithTimeout(ctx, 250*time.Millisecond)
			defer cancel()
		}
		_, err := place.Do(patience, q.in.Slots[shard], script.Bool(true))
		return err
	})
	return errs[needed]
}

// everyShard calls do for all shards at once, and returns the error of each.
func (q *Queue) everyShard(do func(shard int) error) []error {
	errs := make([]error, len(q.shards))
	var group sync.WaitGroup
	for shard := range errs {
		group.Go(func() { errs[shard] = do(shard) })
	}
	group.Wait()
	return errs
}

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/chatwall"
)

func chatwallFigures() []figure {
	return []figure{
		{name: "Post to delivery, p50, watchers: 1", unit: "ms", target: 5, redkit: deliveryLatency(1)},
		{name: "Post to last delivery, p50, watchers: 10000", unit: "ms", target: 100, redkit: deliveryLatency(10_000)},
		{name: "Idle calls, watched walls: 1", unit: "calls/s", target: 1.5, once: true, redkit: idleWatchers(1)},
		{name: "Idle calls, watched walls: 10000", unit: "calls/s", target: 1.5, once: true, redkit: idleWatchers(10_000)},
	}
}

// An audience is watchers spread evenly over some walls.
type audience struct {
	store    *chatwall.Store
	watchers int
	walls    int
	pending  atomic.Int64
	reached  chan time.Time // when the last watcher got its post
}

// post posts to every wall, and returns how long it took to reach every watcher.
func (a *audience) post(ctx context.Context) (time.Duration, error) {
	a.pending.Store(int64(a.watchers))
	start := time.Now()
	for wall := range a.walls {
		if _, err := a.store.Post(ctx, fmt.Sprint(wall), chatwall.Draft{Author: "ann", Body: storedText}); err != nil {
			return 0, err
		}
	}
	select {
	case end := <-a.reached:
		return end.Sub(start), nil
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
}

// watched takes a reading once every watcher has had a first post.
func watched(watchers, walls int, read func(context.Context, *redis.Client, *audience) (float64, error)) gauge {
	return func(ctx context.Context, rdb *redis.Client) (float64, error) {
		store, err := chatwall.New(rdb, "forum", &chatwall.Options{Namespace: root})
		if err != nil {
			return 0, err
		}
		a := &audience{store: store, watchers: watchers, walls: walls, reached: make(chan time.Time, 1)}
		var group sync.WaitGroup
		defer group.Wait()
		ctx, stop := context.WithCancelCause(ctx)
		defer stop(nil)
		for n := range walls {
			wall := fmt.Sprint(n)
			_, from, err := store.Recent(ctx, wall, 1)
			if err != nil {
				return 0, err
			}
			for range watchers / walls {
				group.Go(func() { stop(a.watch(ctx, wall, from)) })
			}
		}
		if _, err := a.post(ctx); err != nil {
			return 0, err
		}
		reading, err := read(ctx, rdb, a)
		return reading, errors.Join(err, context.Cause(ctx))
	}
}

func (a *audience) watch(ctx context.Context, wall string, from chatwall.Position) error {
	for e, err := range a.store.Watch(ctx, wall, from) {
		if err != nil {
			return err
		}
		if e.Post.Body != storedText {
			return fmt.Errorf("a watcher got a %s event in place of a post", e.Kind)
		}
		if a.pending.Add(-1) == 0 {
			a.reached <- time.Now()
		}
	}
	return nil
}

// deliveryLatency is the median time from calling Post until the last of a
// wall's watchers has the post.
func deliveryLatency(watchers int) gauge {
	return watched(watchers, 1, func(ctx context.Context, _ *redis.Client, a *audience) (float64, error) {
		times := make([]time.Duration, 41)
		for i := range times {
			err := pause(ctx, 10*time.Millisecond) // so that each post finds the watchers idle
			if err == nil {
				times[i], err = a.post(ctx)
			}
			if err != nil {
				return 0, err
			}
		}
		slices.Sort(times)
		return milliseconds(median(times)), nil
	})
}

func idleWatchers(walls int) gauge {
	return watched(walls, walls, func(ctx context.Context, rdb *redis.Client, _ *audience) (float64, error) {
		if err := pause(ctx, 500*time.Millisecond); err != nil { // for the reads that follow the first posts
			return 0, err
		}
		return scriptRate(ctx, rdb, idleTime)
	})
}

package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/testenv"
)

// A row is one job, done by redkit and then by each of its peers.
type row struct {
	name    string
	callers int
	delay   time.Duration // added to each round trip
	tail    float64       // if set, the most that redkit's p99 may be, over a peer's
	sides   []side
}

// A side is one way to do a row's job.
type side struct {
	name   string
	target float64 // the least that redkit's speed should be, over this side's
	start  func(ctx context.Context, rdb *redis.Client) (work, error)
}

func (r row) String() string {
	name := fmt.Sprintf("%s, callers: %d", r.name, r.callers)
	if r.delay > 0 {
		name += fmt.Sprintf(", delay: %v", r.delay)
	}
	return name
}

func (r row) run(ctx context.Context, addr string) error {
	admin := redis.NewClient(&redis.Options{Addr: addr})
	defer func() { _ = admin.Close() }()
	if r.delay > 0 {
		proxy, err := testenv.StartProxy(addr, r.delay)
		if err != nil {
			return err
		}
		defer proxy.Close()
		addr = proxy.Addr
	}
	names := make([]string, len(r.sides))
	for i, s := range r.sides {
		names[i] = s.name
	}
	all, err := alternate(ctx, addr, names, func(i int, rdb *redis.Client) (result, error) {
		w, err := r.sides[i].start(ctx, rdb)
		if err != nil {
			return result{}, err
		}
		return w.time(ctx, admin, r.callers)
	})
	if err != nil {
		return err
	}
	medians := make([]result, len(all))
	for i, results := range all {
		slices.SortFunc(results, func(a, b result) int { return cmp.Compare(a.perSecond, b.perSecond) })
		medians[i] = median(results)
	}
	report(r, medians)
	return nil
}

// alternate gives the named sides their rounds in turn, so that drift falls on
// all alike. Each round has an empty server and a new client.
func alternate[T any](ctx context.Context, addr string, names []string, round func(side int, rdb *redis.Client) (T, error)) ([][]T, error) {
	all := make([][]T, len(names))
	for range *rounds {
		for i, name := range names {
			rdb := redis.NewClient(&redis.Options{Addr: addr})
			var got T
			err := rdb.FlushAll(ctx).Err()
			if err == nil {
				got, err = round(i, rdb)
			}
			_ = rdb.Close()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			all[i] = append(all[i], got)
		}
	}
	return all, nil
}

// auto runs a side on go-redis's automatic pipelining.
func auto(start func(context.Context, redis.UniversalClient) (work, error)) func(context.Context, *redis.Client) (work, error) {
	return func(ctx context.Context, rdb *redis.Client) (work, error) {
		pipeliner, err := rdb.AutoPipeline()
		if err != nil {
			return work{}, err
		}
		return start(ctx, pipeliner)
	}
}

// plain runs a side on the client as it is.
func plain(start func(context.Context, redis.UniversalClient) (work, error)) func(context.Context, *redis.Client) (work, error) {
	return func(ctx context.Context, rdb *redis.Client) (work, error) { return start(ctx, rdb) }
}

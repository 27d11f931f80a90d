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

// measure alternates the sides, so that drift falls on all alike, and returns
// the median round of each.
func (r row) measure(ctx context.Context, addr string) ([]result, error) {
	admin := redis.NewClient(&redis.Options{Addr: addr})
	defer func() { _ = admin.Close() }()
	if r.delay > 0 {
		proxy, err := testenv.StartProxy(addr, r.delay)
		if err != nil {
			return nil, err
		}
		defer proxy.Close()
		addr = proxy.Addr
	}
	all := make([][]result, len(r.sides))
	for range *rounds {
		for i, s := range r.sides {
			got, err := s.round(ctx, admin, addr, r.callers)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", s.name, err)
			}
			all[i] = append(all[i], got)
		}
	}
	medians := make([]result, len(all))
	for i, results := range all {
		slices.SortFunc(results, func(a, b result) int { return cmp.Compare(a.perSecond, b.perSecond) })
		medians[i] = results[len(results)/2]
	}
	return medians, nil
}

// round times the side once, on an empty server and a new client.
func (s side) round(ctx context.Context, admin *redis.Client, addr string, callers int) (result, error) {
	if err := admin.FlushAll(ctx).Err(); err != nil {
		return result{}, err
	}
	rdb := redis.NewClient(&redis.Options{Addr: addr})
	defer func() { _ = rdb.Close() }()
	w, err := s.start(ctx, rdb)
	if err != nil {
		return result{}, err
	}
	return w.time(ctx, admin, callers)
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

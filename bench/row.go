package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/keys"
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
	target float64 // if set, the least that redkit's speed should be, over this side's
	start  starter
}

// A starter prepares a work, whose keys are all in ns.
type starter func(ctx context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error)

// delayed returns a job's rows on a slower network.
func delayed(name string, own, peer side) []row {
	return []row{
		{name, 8, time.Millisecond, 1.25, []side{own, {peer.name, 0.9, peer.start}}},
		{name, 64, time.Millisecond, 1.25, []side{own, {peer.name, 2, peer.start}}},
	}
}

// reshape returns one row for each job, with these callers and this delay. Only
// a row that has that shape already keeps its targets.
func reshape(rows []row, callers int, delay time.Duration) []row {
	var shaped []row
	for _, r := range rows {
		if slices.ContainsFunc(shaped, func(s row) bool { return s.name == r.name }) {
			continue
		}
		s := row{name: r.name, callers: callers, delay: delay}
		for _, side := range r.sides {
			side.target = 0
			s.sides = append(s.sides, side)
		}
		if i := slices.IndexFunc(rows, func(r row) bool { return r.String() == s.String() }); i >= 0 {
			s = rows[i]
		}
		shaped = append(shaped, s)
	}
	return shaped
}

func (r row) String() string {
	name := fmt.Sprintf("%s, callers: %d", r.name, r.callers)
	if r.delay > 0 {
		name += fmt.Sprintf(", delay: %v", r.delay)
	}
	return name
}

func (r row) run(ctx context.Context, out *sheet) error {
	if err := empty(ctx); err != nil {
		return err
	}
	addr := endpoint.Addr
	if r.delay > 0 {
		proxy, err := testenv.StartProxy(addr, r.delay)
		if err != nil {
			return err
		}
		defer proxy.Close()
		addr = proxy.Addr
	}
	e := entry{Name: r.String(), Callers: r.callers, Delay: r.delay}
	var works []work
	for i, s := range r.sides {
		rdb := connect(addr)
		defer func() { _ = rdb.Close() }()
		w, err := s.start(ctx, rdb, root.Sub(strconv.Itoa(i)))
		reason, skipped := errors.AsType[skip](err)
		if err != nil && !skipped {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		e.Sides = append(e.Sides, measure{Name: s.name, Target: s.target, MaxTail: r.tail, Skipped: string(reason)})
		works = append(works, w)
	}
	if err := e.race(ctx, works, *span); err != nil {
		return err
	}
	out.add(e)
	return nil
}

// race times a work for each side of e, and records its median round. The sides
// take turns, so that drift falls on all alike.
func (e *entry) race(ctx context.Context, works []work, span time.Duration) error {
	admin := connect(endpoint.Addr)
	defer func() { _ = admin.Close() }()
	results, calls := make([][]result, len(works)), make([]int, len(works))
	for round := -1; round < *rounds; round++ { // the first is a short warm-up
		d := span
		if round < 0 {
			d /= 5
		}
		for i, w := range works {
			if e.Sides[i].Skipped != "" {
				continue
			}
			got, err := observe(ctx, admin, func() ([]time.Duration, int, error) {
				latencies, err := w.repeat(ctx, e.Callers, d)
				return latencies, len(latencies), err
			})
			if calls[i] += got.calls; err == nil && round == *rounds-1 {
				err = w.verify(ctx, calls[i])
			}
			if err != nil {
				return fmt.Errorf("%s: %w", e.Sides[i].Name, err)
			}
			results[i] = append(results[i], got)
		}
	}
	e.Unit = "ops/s"
	for i, all := range results {
		if len(all) > 0 {
			slices.SortFunc(all[1:], func(a, b result) int { return cmp.Compare(a.perSecond, b.perSecond) })
			e.record(i, median(all[1:]))
		}
	}
	return nil
}

// auto runs a side on go-redis's automatic pipelining.
func auto(start starter) starter {
	return func(ctx context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
		client, err := plainClient(rdb)
		if err != nil {
			return work{}, err
		}
		pipeliner, err := client.AutoPipeline()
		if err != nil {
			return work{}, err
		}
		return start(ctx, pipeliner, ns)
	}
}

// warmed reads every name once, which fills a side's cache.
func warmed(start starter) starter {
	return func(ctx context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
		w, err := start(ctx, rdb, ns)
		if err == nil {
			err = forNames(func(_ int, name string) error { return w.do(ctx, name) })
		}
		return w, err
	}
}

// clientCached runs a side on go-redis's client-side cache, with room for all of it.
func clientCached(start starter) starter {
	return func(ctx context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
		client, err := plainClient(rdb)
		if err != nil {
			return work{}, err
		}
		o := endpoint
		o.Addr, o.ClientSideCacheConfig = client.Options().Addr, &redis.ClientSideCacheConfig{MaxEntries: 4 * len(names)}
		cached := redis.NewClient(&o)
		w, err := warmed(start)(ctx, cached, ns)
		if err != nil {
			return work{}, errors.Join(err, cached.Close())
		}
		return work{do: w.do, verify: func(ctx context.Context, calls int) error {
			return errors.Join(w.verify(ctx, calls), cached.Close())
		}}, nil
	}
}

func plainClient(rdb redis.UniversalClient) (*redis.Client, error) {
	client, ok := rdb.(*redis.Client)
	if !ok {
		return nil, fmt.Errorf("this side needs a *redis.Client, not a %T", rdb)
	}
	return client, nil
}

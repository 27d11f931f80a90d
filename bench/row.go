package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/keys"
)

// A row is one job, done by redkit and then by each of its peers.
type row struct {
	name      string
	processes int           // if set, the row is named for its shape, such as 16x4
	callers   int           // in each process
	cluster   bool          // it runs on a Cluster of its own
	delay     time.Duration // added to each round trip
	tail      float64       // if set, the most that redkit's p99 may be, over a peer's
	sides     []side
}

// A side is one way to do a row's job.
type side struct {
	name   string
	target float64 // if set, the least that redkit's speed should be, over this side's
	start  starter
}

// A starter prepares a work, whose keys are all in ns.
type starter func(ctx context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error)

// delayed returns a job's rows on a slower network. busy is the target with 64 callers.
func delayed(name string, own, peer side, busy float64) []row {
	with := func(callers int, target float64) row {
		return row{name: name, callers: callers, delay: time.Millisecond, tail: 1.25, sides: []side{own, {peer.name, target, peer.start}}}
	}
	return []row{with(8, 0.9), with(64, busy)}
}

// reshape returns one row for each job, with these callers and this delay. Only
// a row that has that shape already keeps its targets.
func reshape(rows []row, callers int, delay time.Duration) []row {
	var shaped []row
	for _, r := range rows {
		s := row{name: r.name, processes: r.processes, callers: callers, delay: delay}
		if slices.ContainsFunc(shaped, func(other row) bool { return other.String() == s.String() }) {
			continue
		}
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
	if r.processes > 0 {
		name = fmt.Sprintf("%s, %dx%d", r.name, r.processes, r.callers)
	}
	if r.cluster {
		name += ", Cluster"
	}
	if r.delay > 0 {
		name += fmt.Sprintf(", delay: %v", r.delay)
	}
	return name
}

func (r row) topic() topic {
	switch {
	case r.processes > 0:
		return deployedTopic
	case r.delay > 0:
		return delayTopic
	}
	return batchedTopic
}

func (r row) run(ctx context.Context, out *sheet) error {
	var opened cleanup
	defer opened.run()
	net, err := r.network(ctx, &opened)
	if err != nil {
		return err
	}
	e := entry{Name: r.String(), Processes: r.processes, Callers: r.callers, Delay: r.delay}
	var fleets []fleet
	for i, s := range r.sides {
		f, err := s.deploy(ctx, max(r.processes, 1), net, root.Sub(strconv.Itoa(i)), &opened)
		reason, skipped := errors.AsType[skip](err)
		if err != nil && !skipped {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		e.Sides = append(e.Sides, measure{Name: s.name, Target: s.target, MaxTail: r.tail, Skipped: string(reason)})
		fleets = append(fleets, f)
	}
	if err := e.race(ctx, net.nodes, fleets, r.roundTime()); err != nil {
		return err
	}
	out.add(e)
	return nil
}

// roundTime is halved for the rows that need less care, to keep the run short: those
// with a delay are steady, and those with no target decide nothing.
func (r row) roundTime() time.Duration {
	hasTarget := slices.ContainsFunc(r.sides, func(s side) bool { return s.target > 0 })
	if r.delay > 0 || !hasTarget {
		return *span / 2
	}
	return *span
}

// deploy starts a side in so many processes, and stores the data that they share.
func (s side) deploy(ctx context.Context, processes int, net network, ns keys.Space, opened *cleanup) (fleet, error) {
	start := func(dial dialer) (work, error) {
		rdb := dial()
		opened.add(func() { _ = rdb.Close() })
		w, err := s.start(ctx, rdb, ns)
		opened.add(w.close)
		return w, err
	}
	// One more process stores and checks the data, as that would be slow through a delay.
	keeper, err := start(net.direct)
	if err == nil {
		err = keeper.prepare(ctx)
	}
	f := make(fleet, processes)
	for i := 0; i < processes && err == nil; i++ {
		f[i], err = start(net.timed)
		f[i].verify = keeper.verify
		if err == nil && f[i].warm {
			err = f[i].doAll(ctx)
		}
	}
	return f, err
}

// race times a fleet for each side of e, and records its median round. The sides
// take turns, so that drift falls on all alike.
func (e *entry) race(ctx context.Context, nodes []*redis.Client, fleets []fleet, span time.Duration) error {
	results, calls := make([][]result, len(fleets)), make([]int, len(fleets))
	for round := -1; round < *rounds; round++ { // the first is a short warm-up
		d := span
		if round < 0 {
			d /= 5
		}
		for i, f := range fleets {
			if e.Sides[i].Skipped != "" {
				continue
			}
			got, err := observe(ctx, nodes, func() ([]time.Duration, int, error) {
				latencies, err := f.repeat(ctx, e.Callers, d)
				return latencies, len(latencies), err
			})
			if calls[i] += got.calls; err == nil && round == *rounds-1 {
				err = f[0].check(ctx, calls[i])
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
			e.record(i, medianRound(all[1:]))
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
		w.warm = true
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
		w.close = func() { _ = cached.Close() }
		return w, nil
	}
}

func plainClient(rdb redis.UniversalClient) (*redis.Client, error) {
	client, ok := rdb.(*redis.Client)
	if !ok {
		return nil, fmt.Errorf("this side needs a *redis.Client, not a %T", rdb)
	}
	return client, nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/queue"
)

const (
	flood = 50_000

	// floodHandlers is the most jobs that one call claims, which makes the longest scripts.
	floodHandlers = 256

	// idleTime is how long the calls of an idle worker or watcher are counted.
	idleTime = 2 * time.Second

	// settleTime lets a new worker subscribe and find that it has nothing to do.
	settleTime = 200 * time.Millisecond
)

func queueRows() []row {
	own := side{name: "redkit", start: enqueuing(redkitBroker)}
	peer := enqueuing(asynqBroker)
	peers := []side{{"asynq", 4, peer}, {"asynq, auto", 2.5, auto(peer)}}
	return append([]row{
		{name: "Enqueue", callers: 64, sides: append([]side{own}, peers...)},
		{name: "Enqueue", callers: 1, sides: []side{own, {"asynq", 0.8, peer}}},
		// asynq has no tenants, and keeps to its one queue.
		{name: "Enqueue, 10,000 tenants", callers: 64, sides: append([]side{{name: "redkit", start: tenantEnqueue}}, peers...)},
	}, delayed("Enqueue", own, peers[0], 2)...)
}

func queueFigures() []figure {
	all := []figure{
		{name: "Backlog, 64 handlers", unit: "jobs/s", higher: true, target: 8,
			redkit: backlog(redkitBroker, 64), peer: "asynq", peerGauge: backlog(asynqBroker, 64)},
		{name: "Backlog, 10 handlers", unit: "jobs/s", higher: true, target: 4,
			redkit: backlog(redkitBroker, 10), peer: "asynq", peerGauge: backlog(asynqBroker, 10)},
		{name: "Idle worker, enqueue to start, p99", unit: "ms", target: 100, once: true,
			redkit: startLatency(redkitBroker, 99), peer: "asynq, p50", peerGauge: startLatency(asynqBroker, 50)},
		{name: "Memory per waiting job", unit: "bytes", target: 2, once: true,
			redkit: jobMemory(redkitBroker), peer: "asynq", peerGauge: jobMemory(asynqBroker)},
		{name: "Scheduled job, latest start", unit: "ms", target: 50, once: true, redkit: lateness},
	}
	for _, tenants := range []int{1, 10_000} {
		all = append(all,
			figure{name: fmt.Sprint("Idle calls, scheduled tenants: ", tenants), unit: "calls/s", target: 1.5, once: true, redkit: idleCalls(tenants, false)},
			figure{name: fmt.Sprint("Idle calls, paused tenants: ", tenants), unit: "calls/s", target: 1.5, once: true, redkit: idleCalls(tenants, true)})
	}
	for _, tenants := range []int{1, 1000} {
		all = append(all,
			figure{name: fmt.Sprint("Longest script, 50,000 due, tenants: ", tenants), unit: "ms", target: 10, once: true, redkit: fallingDue(tenants)},
			figure{name: fmt.Sprint("Longest script, 50,000 expire, tenants: ", tenants), unit: "ms", target: 10, once: true, redkit: expiring(tenants)})
	}
	return all
}

func enqueuing(open openBroker) starter {
	return func(_ context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
		b, err := open(rdb, ns)
		return work{
			do:     func(ctx context.Context, _ string) error { return b.enqueue(ctx, 0) },
			verify: func(ctx context.Context, calls int) error { return b.holds(ctx, calls, 0) },
		}, err
	}
}

func tenantEnqueue(_ context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
	q, err := openQueue(rdb, ns)
	return work{
		do: func(ctx context.Context, tenant string) error {
			_, err := jobKind.Enqueue(ctx, q.Queue, payload(0), queue.ForTenant(tenant))
			return err
		},
		verify: func(ctx context.Context, calls int) error {
			return errors.Join(q.holds(ctx, calls, 0), q.counts(ctx, "ready", calls))
		},
	}, err
}

// stocked is the number of jobs that stock adds.
var stocked = 2 * len(names)

func (b broker) stock(ctx context.Context) error {
	return forNames(func(i int, _ string) error { return errors.Join(b.enqueue(ctx, 2*i), b.enqueue(ctx, 2*i+1)) })
}

// backlog times a worker up to the start of its last job, as asynq is slow to stop.
func backlog(open openBroker, handlers int) gauge {
	return func(ctx context.Context, rdb *redis.Client) (float64, error) {
		b, err := open(rdb, root)
		if err == nil {
			err = b.stock(ctx)
		}
		if err != nil {
			return 0, err
		}
		r, began := newRoll(stocked), time.Now()
		stop, err := b.start(ctx, handlers, r.handle)
		if err != nil {
			return 0, err
		}
		err = errors.Join(r.finish(ctx, stop), b.holds(ctx, 0, stocked))
		return float64(stocked) / slices.MaxFunc(r.started, time.Time.Compare).Sub(began).Seconds(), err
	}
}

func jobMemory(open openBroker) gauge {
	return func(ctx context.Context, rdb *redis.Client) (float64, error) {
		b, err := open(rdb, root)
		if err != nil {
			return 0, err
		}
		gained, err := memoryGained(ctx, rdb, func() error { return b.stock(ctx) })
		return gained / float64(stocked), errors.Join(err, b.holds(ctx, stocked, 0))
	}
}

// trickle gives an idle worker a job every 10 ms, and returns the sorted delays
// from the time that add returns for each job to its start.
func (b broker) trickle(ctx context.Context, add func(job int) (time.Time, error)) ([]time.Duration, error) {
	const jobs = 200
	r, due := newRoll(jobs), make([]time.Time, jobs)
	stop, err := b.start(ctx, 10, r.handle)
	if err != nil {
		return nil, err
	}
	err = pause(ctx, settleTime)
	for job := 0; err == nil && job < jobs; job++ {
		due[job], err = add(job)
		err = errors.Join(err, pause(ctx, 10*time.Millisecond))
	}
	if err != nil {
		return nil, errors.Join(err, stop())
	}
	if err := errors.Join(r.finish(ctx, stop), b.holds(ctx, 0, jobs)); err != nil {
		return nil, err
	}
	delays := make([]time.Duration, jobs)
	for job := range delays {
		delays[job] = r.started[job].Sub(due[job])
	}
	if slices.Sort(delays); delays[0] < 0 {
		return nil, fmt.Errorf("a job started %v early", -delays[0])
	}
	return delays, nil
}

func startLatency(open openBroker, percentile int) gauge {
	return func(ctx context.Context, rdb *redis.Client) (float64, error) {
		b, err := open(rdb, root)
		if err != nil {
			return 0, err
		}
		delays, err := b.trickle(ctx, func(job int) (time.Time, error) {
			now := time.Now()
			return now, b.enqueue(ctx, job)
		})
		if err != nil {
			return 0, err
		}
		return milliseconds(delays[len(delays)*percentile/100]), nil
	}
}

// lateness schedules jobs up to 2.5 s ahead and out of order, so that some fall
// due before the time that the worker is waiting for, and some after its next poll.
func lateness(ctx context.Context, rdb *redis.Client) (float64, error) {
	q, err := openQueue(rdb, root)
	if err != nil {
		return 0, err
	}
	delays, err := broker{start: q.start, holds: q.holds}.trickle(ctx, func(job int) (time.Time, error) {
		due := time.Now().Add(time.Duration(2500-job*337%2500) * time.Millisecond).Truncate(time.Microsecond)
		_, err := jobKind.Enqueue(ctx, q.Queue, payload(job), queue.At(due), queue.ForTenant(names[job%10]))
		return due, err
	})
	if err != nil {
		return 0, err
	}
	return milliseconds(slices.Max(delays)), nil
}

// idleCalls gives each tenant one job, which is either paused or an hour away.
func idleCalls(tenants int, paused bool) gauge {
	return func(ctx context.Context, rdb *redis.Client) (float64, error) {
		q, err := openQueue(rdb, root)
		if err != nil {
			return 0, err
		}
		delay := time.Hour
		if paused {
			delay = 0
			for _, tenant := range names[:tenants] {
				err = errors.Join(err, q.Tenant(tenant).Pause(ctx))
			}
		}
		if err := errors.Join(err, q.fill(ctx, tenants, tenants, queue.After(delay))); err != nil {
			return 0, err
		}
		// The worker proves that it is alive by running one more job afterwards.
		r := newRoll(1)
		stop, err := q.start(ctx, 10, func([]byte) { r.handle(payload(0)) })
		if err != nil {
			return 0, err
		}
		errPause := pause(ctx, settleTime)
		rate, errRate := scriptRate(ctx, rdb, idleTime)
		_, err = jobKind.Enqueue(ctx, q.Queue, payload(0))
		return rate, errors.Join(errPause, errRate, err, r.finish(ctx, stop), q.holds(ctx, tenants, 1))
	}
}

func fallingDue(tenants int) gauge {
	return func(ctx context.Context, rdb *redis.Client) (float64, error) {
		q, err := openQueue(rdb, root)
		if err != nil {
			return 0, err
		}
		due := queue.At(time.Now().Add(2 * time.Second))
		if err := errors.Join(q.fill(ctx, flood, tenants, due), q.counts(ctx, "scheduled", flood)); err != nil {
			return 0, err
		}
		longest, err := q.workFlood(ctx, rdb)
		return longest, errors.Join(err, q.holds(ctx, 0, flood))
	}
}

func expiring(tenants int) gauge {
	return func(ctx context.Context, rdb *redis.Client) (float64, error) {
		q, err := openQueue(rdb, root)
		if err != nil {
			return 0, err
		}
		if err := errors.Join(q.fill(ctx, flood, tenants, queue.Expiry(time.Millisecond)), pause(ctx, settleTime)); err != nil {
			return 0, err
		}
		longest, err := q.workFlood(ctx, rdb)
		dead, errDead := rdb.ZCard(ctx, q.prefix+"dead").Result()
		return longest, errors.Join(err, errDead, q.holds(ctx, flood, 0), expect("dead jobs", int(dead), flood))
	}
}

// workFlood returns the longest script that it takes to end every job.
func (q redkitQueue) workFlood(ctx context.Context, rdb *redis.Client) (float64, error) {
	return longestScript(ctx, rdb, func() error {
		r := newRoll(flood)
		stop, err := q.start(ctx, floodHandlers, r.handle)
		if err != nil {
			return err
		}
		return r.finish(ctx, stop)
	})
}

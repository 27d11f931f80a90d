package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/queue"
)

const (
	crowdTenants = 10_000

	// Each of the first two tenants has this many more jobs in each state but running.
	heavyShare = 20_000
)

// crowd is the jobs of the crowded queue, 1,000,000 in all.
var crowd = queue.Counts{Ready: 699_000, Scheduled: 200_000, Running: 1000, Dead: 100_000}

func crowdTenant(i int) string { return fmt.Sprint("tenant-", i) }

// A crowdedQueue is the figures of a queue's operations at scale. They share one
// queue, as it is slow to fill.
type crowdedQueue struct{}

func (crowdedQueue) String() string { return "Dashboard and bulk actions, 1,000,000 jobs" }

func (crowdedQueue) topic() topic { return scaleTopic }

func (crowdedQueue) run(ctx context.Context, out *sheet) error {
	if shared() {
		return skipLarge
	}
	rdb := patientClient()
	defer func() { _ = rdb.Close() }()
	q, err := openQueue(rdb, root)
	if err = errors.Join(err, empty(ctx)); err != nil {
		return err
	}
	stop, err := fillCrowd(ctx, q.Queue)
	if err != nil {
		return err
	}
	if err = timePages(ctx, rdb, q.Queue, out); err == nil {
		err = timeBulk(ctx, rdb, q.Queue, out)
	}
	return errors.Join(err, stop())
}

// fillCrowd fills q. Its running jobs run until stop is called.
func fillCrowd(ctx context.Context, q *queue.Queue) (stop func() error, err error) {
	add := func(n int, opts ...queue.EnqueueOption) error {
		kind := queue.NewKind[[]byte]("bench", opts...)
		drafts := make([]queue.Draft[[]byte], n)
		for i := range drafts {
			tenant := i % crowdTenants
			if i < 2*heavyShare {
				tenant = i % 2
			}
			drafts[i] = queue.Draft[[]byte]{Args: payload(i), Options: []queue.EnqueueOption{queue.ForTenant(crowdTenant(tenant))}}
		}
		_, err := kind.EnqueueAll(ctx, q, drafts)
		return err
	}
	opts := &queue.WorkerOptions{Concurrency: crowd.Running, Grace: -1, Logger: slog.New(slog.DiscardHandler)}
	killer, errKiller := queue.NewWorker(q, opts)
	holder, errHolder := queue.NewWorker(q, opts)
	if err := errors.Join(errKiller, errHolder, add(crowd.Dead)); err != nil {
		return nil, err
	}
	jobKind.Handle(killer, func(context.Context, *queue.Job[[]byte]) error {
		return queue.Permanent(errors.New("the address was refused"))
	})
	jobKind.Handle(holder, func(ctx context.Context, _ *queue.Job[[]byte]) error {
		<-ctx.Done()
		return ctx.Err()
	})
	_, err = killer.Drain(ctx)
	if err = errors.Join(err, add(crowd.Ready+crowd.Running), add(crowd.Scheduled, queue.After(time.Hour))); err != nil {
		return nil, err
	}

	stop = runWorker(ctx, holder)
	var s queue.Stats
	for began := time.Now(); err == nil && time.Since(began) < figureTimeout; err = errors.Join(err, pause(ctx, settleTime)) {
		if s, err = q.Stats(ctx); s.Counts == crowd {
			return stop, nil
		}
	}
	return nil, errors.Join(err, stop(), fmt.Errorf("the queue has %+v, want %+v", s.Counts, crowd))
}

// timeBulk reads the longest script of each bulk action once, as it uses up its jobs.
func timeBulk(ctx context.Context, rdb *redis.Client, q *queue.Queue, out *sheet) error {
	for _, action := range []struct {
		name  string
		do    func(context.Context) (int, error)
		least int
	}{
		{"DeleteJobs", q.Tenant(crowdTenant(0)).DeleteJobs, 3 * heavyShare},
		{"DeleteDead", q.Tenant(crowdTenant(1)).DeleteDead, heavyShare},
		{"RetryDead", q.RetryDead, 2 * heavyShare},
	} {
		var n int
		longest, err := longestScript(ctx, rdb, func() (err error) {
			n, err = action.do(ctx)
			return err
		})
		if err != nil || n < action.least {
			return errors.Join(err, fmt.Errorf("%s took %d jobs, want at least %d", action.name, n, action.least))
		}
		out.limit(fmt.Sprintf("Longest script, %s of %d", action.name, n), 10, longest)
	}
	return nil
}

// Command cron runs each tick of a schedule on only one of several machines.
package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/examples/demo"
	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/queue"
)

// Unique skips the ticks that come while an earlier one is waiting or running.
var report = queue.NewKind[struct{}]("report", queue.Unique("report"), queue.MaxAttempts(3))

// newCron returns the worker that every machine runs. None is the leader: Redis
// makes one job of each tick, and one worker gets it.
//
// If that machine dies, another runs the same tick again, so work should be safe
// to repeat for a tick, and should stop when its context ends.
func newCron(rdb redis.UniversalClient, space keys.Space, when queue.Schedule, work func(ctx context.Context, tick time.Time) error) (*queue.Worker, error) {
	q, err := queue.New(rdb, "cron", &queue.Options{Namespace: space})
	if err != nil {
		return nil, err
	}
	worker, err := queue.NewWorker(q, nil)
	if err != nil {
		return nil, err
	}
	report.Handle(worker, func(ctx context.Context, job *queue.Job[struct{}]) error {
		return work(ctx, job.ScheduledAt)
	})
	return worker, report.Repeat(worker, "report", when, struct{}{})
}

func main() { demo.Run(run) }

func run(ctx context.Context, rdb redis.UniversalClient) error {
	space := keys.New("example-cron")
	when := queue.Every(100 * time.Millisecond) // or queue.Cron("30 2 * * *", time.UTC)

	running, stop := context.WithCancel(ctx)
	defer stop()
	var mu sync.Mutex
	var ticks []int64
	runs := map[int64]int{}
	work := func(_ context.Context, tick time.Time) error { // your own job goes here
		mu.Lock()
		defer mu.Unlock()
		runs[tick.UnixMilli()]++
		if ticks = append(ticks, tick.UnixMilli()); len(ticks) == 3 {
			stop()
		}
		return nil
	}

	var machines sync.WaitGroup
	errs := make([]error, 4)
	for i := range errs {
		machines.Go(func() {
			worker, err := newCron(rdb, space, when, work)
			if err == nil {
				err = worker.Run(running)
			}
			errs[i] = err
		})
	}
	machines.Wait()
	if err := errors.Join(append(errs, ctx.Err())...); err != nil {
		return err
	}
	for i, tick := range ticks[:3] {
		fmt.Printf("tick %d ran on %d of %d machines\n", i+1, runs[tick], len(errs))
	}
	_, err := keys.Purge(ctx, rdb, space, nil) // so that the next run starts afresh
	return err
}

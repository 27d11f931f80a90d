package main

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/queue"
)

// A broker is one job queue. Its jobs carry a number.
type broker struct {
	enqueue func(ctx context.Context, job int) error
	start   func(ctx context.Context, handlers int, handle func(payload []byte)) (stop func() error, err error)
	holds   func(ctx context.Context, waiting, done int) error
}

type openBroker func(redis.UniversalClient, keys.Space) (broker, error)

func payload(job int) []byte {
	data := make([]byte, 128)
	binary.BigEndian.PutUint32(data, uint32(job))
	return data
}

var jobKind = queue.NewKind[[]byte]("bench")

// A redkitQueue is a queue with the client that looks at its keys.
type redkitQueue struct {
	*queue.Queue
	rdb    redis.UniversalClient
	prefix string
}

func openQueue(rdb redis.UniversalClient, ns keys.Space) (redkitQueue, error) {
	q, err := queue.New(rdb, "bench", &queue.Options{Namespace: ns})
	return redkitQueue{q, rdb, ns.Sub("queue").Tagged("bench").Prefix()}, err
}

// fill adds n jobs, which go to the tenants in turn.
func (q redkitQueue) fill(ctx context.Context, n, tenants int, opts ...queue.EnqueueOption) error {
	drafts := make([]queue.Draft[[]byte], n)
	for i := range drafts {
		drafts[i].Args = payload(i)
		drafts[i].Options = append([]queue.EnqueueOption{queue.ForTenant(names[i%tenants])}, opts...)
	}
	_, err := jobKind.EnqueueAll(ctx, q.Queue, drafts)
	return err
}

// start runs a worker. handle gets the payload of each job that runs or dies.
func (q redkitQueue) start(ctx context.Context, handlers int, handle func([]byte)) (stop func() error, err error) {
	w, err := queue.NewWorker(q.Queue, &queue.WorkerOptions{
		Concurrency: handlers,
		Logger:      slog.New(slog.DiscardHandler),
		OnDead:      func(_ context.Context, job *queue.Job[[]byte], _ error) { handle(job.Args) },
	})
	if err != nil {
		return nil, err
	}
	jobKind.Handle(w, func(_ context.Context, job *queue.Job[[]byte]) error {
		handle(job.Args)
		return nil
	})
	return runWorker(ctx, w), nil
}

// runWorker runs w until stop is called.
func runWorker(ctx context.Context, w *queue.Worker) (stop func() error) {
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() { ended <- w.Run(ctx) }()
	return func() error {
		cancel()
		return <-ended
	}
}

// holds checks the number of stored jobs and of finished ones.
func (q redkitQueue) holds(ctx context.Context, stored, done int) error {
	n, err := q.rdb.HLen(ctx, q.prefix+"jobs").Result()
	return errors.Join(err, expect("jobs", int(n), stored), q.counts(ctx, "done", done))
}

func (q redkitQueue) counts(ctx context.Context, state string, want int) error {
	return expectCounter(state+" jobs", q.rdb.HGet(ctx, q.prefix+"state", state), want)
}

func expectCounter(what string, reply *redis.StringCmd, want int) error {
	if errors.Is(reply.Err(), redis.Nil) {
		return expect(what, 0, want)
	}
	n, err := strconv.Atoi(reply.Val())
	return errors.Join(reply.Err(), err, expect(what, n, want))
}

func redkitBroker(rdb redis.UniversalClient, ns keys.Space) (broker, error) {
	q, err := openQueue(rdb, ns)
	return broker{
		enqueue: func(ctx context.Context, job int) error {
			_, err := jobKind.Enqueue(ctx, q.Queue, payload(job))
			return err
		},
		start: q.start,
		holds: q.holds,
	}, err
}

func asynqBroker(rdb redis.UniversalClient, ns keys.Space) (broker, error) {
	if shared() {
		return broker{}, skip("asynq writes keys that no namespace can hold, such as asynq:queues")
	}
	name := cmp.Or(ns.String(), "default")
	in := asynq.Queue(name)
	client := asynq.NewClientFromRedisClient(rdb)
	return broker{
		enqueue: func(ctx context.Context, job int) error {
			_, err := client.EnqueueContext(ctx, asynq.NewTask("bench", payload(job)), in)
			return err
		},
		start: func(_ context.Context, handlers int, handle func([]byte)) (func() error, error) {
			server := asynq.NewServerFromRedisClient(rdb, asynq.Config{Concurrency: handlers, Queues: map[string]int{name: 1}, LogLevel: asynq.ErrorLevel})
			err := server.Start(asynq.HandlerFunc(func(_ context.Context, task *asynq.Task) error {
				handle(task.Payload())
				return nil
			}))
			return func() error {
				server.Shutdown()
				return nil
			}, err
		},
		holds: func(ctx context.Context, waiting, done int) error {
			n, err := rdb.LLen(ctx, "asynq:{"+name+"}:pending").Result()
			return errors.Join(err, expect("jobs", int(n), waiting),
				expectCounter("done jobs", rdb.Get(ctx, "asynq:{"+name+"}:processed"), done))
		},
	}, nil
}

// A roll records when each of a set of numbered jobs reaches a handler.
type roll struct {
	started []time.Time
	runs    []atomic.Int32
	left    atomic.Int64
	full    chan struct{}
}

func newRoll(jobs int) *roll {
	r := &roll{started: make([]time.Time, jobs), runs: make([]atomic.Int32, jobs), full: make(chan struct{})}
	r.left.Store(int64(jobs))
	return r
}

func (r *roll) handle(payload []byte) {
	if job := binary.BigEndian.Uint32(payload); r.runs[job].Add(1) == 1 {
		r.started[job] = time.Now()
		if r.left.Add(-1) == 0 {
			close(r.full)
		}
	}
}

// finish waits for every job, stops the worker, and checks that none ran twice.
func (r *roll) finish(ctx context.Context, stop func() error) error {
	select {
	case <-r.full:
	case <-ctx.Done():
	}
	if err := stop(); err != nil {
		return err
	}
	for job := range r.runs {
		if n := r.runs[job].Load(); n != 1 {
			return fmt.Errorf("job %d ran %d times", job, n)
		}
	}
	return nil
}

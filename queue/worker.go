package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/redkit/redkit/internal/guard"
	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
)

// WorkerOptions adjusts [NewWorker].
type WorkerOptions struct {
	// Concurrency is how many handlers run at once, up to 4,096. The default is 10.
	Concurrency int

	// Lease is how long a worker may be silent before its jobs go to others. It is
	// renewed while handlers run. The default is 20 seconds, and the least 100 ms.
	Lease time.Duration

	// Grace is how long running handlers get once Run's context ends. The default
	// is 25 seconds. A negative one cancels them at once.
	Grace time.Duration

	// Backoff returns the wait after a failed attempt, counted from 1. The default
	// starts at 2 seconds and doubles up to an hour, less up to half at random.
	// It also stands in for a Backoff that panics.
	Backoff func(attempt int) time.Duration

	// Middleware wraps every handler. The first is outermost.
	Middleware []func(Handler) Handler

	// OnDead is called after each job that this worker sends to dead, with the
	// reason. It takes a handler's place while it runs. If the process dies just
	// then, the job is dead and the call is not made.
	OnDead func(ctx context.Context, job *Job[[]byte], reason error)

	// Logger hears of Redis failures and dead jobs. The default is slog.Default().
	Logger *slog.Logger
}

// A Handler runs a job of any kind, with its payload as it is stored.
type Handler func(context.Context, *Job[[]byte]) error

// A Worker runs a queue's jobs. Give it handlers with [Kind.Handle].
type Worker struct {
	q    *Queue
	opts WorkerOptions

	// slots has a token for each free handler, and suspects one while the worker
	// has no job that may kill it. Shards wait their turn for them.
	slots, suspects chan struct{}

	mu       sync.RWMutex
	handlers map[string]Handler
	entries  []*entry // periodic; never changed in place
	err      error    // the first bad registration
}

// NewWorker returns a worker for q. It does nothing until Run or Drain.
func NewWorker(q *Queue, o *WorkerOptions) (*Worker, error) {
	opts := instance.Options(o)
	opts.Concurrency = cmp.Or(opts.Concurrency, 10)
	opts.Lease = cmp.Or(opts.Lease, 20*time.Second)
	opts.Grace = cmp.Or(opts.Grace, 25*time.Second)
	opts.Logger = guard.Logger(opts.Logger)
	if opts.Backoff == nil {
		opts.Backoff = backoff
	}
	err := script.Check("queue: NewWorker",
		script.Require(q != nil, "the queue is nil"),
		script.Require(!slices.ContainsFunc(opts.Middleware, func(m func(Handler) Handler) bool { return m == nil }), "a Middleware is nil"),
		script.Range("Concurrency", opts.Concurrency, 1, 4096),
		script.Duration("Lease", opts.Lease, 100*time.Millisecond))
	if err != nil {
		return nil, err
	}
	w := &Worker{
		q: q, opts: opts, handlers: map[string]Handler{},
		slots: make(chan struct{}, opts.Concurrency), suspects: make(chan struct{}, 1),
	}
	give(w.slots, opts.Concurrency)
	give(w.suspects, 1)
	return w, nil
}

func backoff(attempt int) time.Duration {
	full := min(time.Second<<min(attempt, 12), time.Hour)
	return full - rand.N(full/2)
}

// guarded calls one of the user's functions, and logs it if that does not return.
func (w *Worker) guarded(name string, call func()) {
	if err := guard.Call(call); err != nil {
		w.opts.Logger.Error("queue: "+name+" failed", "error", err)
	}
}

func give(tokens chan<- struct{}, n int) {
	for range n {
		tokens <- struct{}{}
	}
}

// take returns how many tokens it could get without waiting, up to most.
func take(tokens <-chan struct{}, most int) int {
	for n := range most {
		select {
		case <-tokens:
		default:
			return n
		}
	}
	return most
}

func (w *Worker) register(kind string, h Handler, checks ...script.Arg) {
	w.mu.Lock()
	defer w.mu.Unlock()
	checks = append(checks, script.Require(w.handlers[kind] == nil, fmt.Sprintf("kind %q has two handlers", kind)))
	w.err = cmp.Or(w.err, script.Check("queue: Handle", checks...))
	for _, wrap := range slices.Backward(w.opts.Middleware) {
		h = wrap(h)
	}
	w.handlers[kind] = h
}

func (w *Worker) handler(kind string) Handler {
	w.mu.RLock()
	defer w.mu.RUnlock()
	return w.handlers[kind]
}

func (w *Worker) ready() error {
	w.mu.RLock()
	defer w.mu.RUnlock()
	return w.err
}

// Run works until ctx ends, and outlives Redis's failures. It then claims no
// more, gives running handlers the grace period, cancels those that are left,
// and hands their jobs back with no attempt used. It returns nil after a clean
// stop. If it could not reach Redis to hand jobs back, it returns an error, and
// they run again when the lease ends.
//
// Handlers' contexts carry the values of ctx.
func (w *Worker) Run(ctx context.Context) error {
	if err := w.ready(); err != nil {
		return err
	}
	if err := newShift(w, false).work(ctx); err != nil {
		return fmt.Errorf("queue: Run: %w", err)
	}
	return nil
}

// A Report is what [Worker.Drain] did.
type Report struct {
	Done, Retried, Dead int

	// Errors holds the first 100 errors of the jobs that were retried or died.
	Errors []error
}

// Drain works until no job is ready, and does not wait for those that are due
// later. It suits a crontab, and tests. If ctx ends first, it stops as Run does
// and returns the context's error. A handler's error is in the report, and is
// not an error of Drain.
func (w *Worker) Drain(ctx context.Context) (Report, error) {
	if err := w.ready(); err != nil {
		return Report{}, err
	}
	s := newShift(w, true)
	for {
		before := s.started.Load()
		if err := errors.Join(s.work(ctx), ctx.Err()); err != nil {
			return s.report, fmt.Errorf("queue: Drain: %w", err)
		}
		// A handler may have added a job to a shard that had already finished.
		if s.started.Load() == before || len(w.q.in.Slots) == 1 {
			return s.report, nil
		}
	}
}

package queue_test

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/queue"
)

func TestMain(m *testing.M) {
	// The clusters that tests share last as long as the process.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/redkit/redkit/internal/testenv.(*Server).Start.func1"))
}

var (
	note  = queue.NewKind[string]("note")
	quiet = slog.New(slog.DiscardHandler)
)

type job = queue.Job[string]

// A fixture is a queue, and a list of the notes that its workers have started.
type fixture struct {
	*testenv.Env
	t *testing.T
	q *queue.Queue

	log *notes
}

type notes struct {
	mu   sync.Mutex
	seen []string
}

func each(t *testing.T, test func(t *testing.T, f fixture)) {
	t.Helper()
	testenv.Run(t, func(t *testing.T, env *testenv.Env) { test(t, open(t, env, queue.Options{})) })
}

func open(t *testing.T, env *testenv.Env, o queue.Options) fixture {
	t.Helper()
	f := fixture{Env: env, t: t, log: &notes{}}.on(env.Client, o)
	env.Audit(f.q.Schema())
	return f
}

// on returns the same queue, as another process with its own client sees it.
func (f fixture) on(rdb redis.UniversalClient, o queue.Options) fixture {
	f.t.Helper()
	o.Namespace = f.Namespace
	var err error
	f.q, err = queue.New(rdb, "mail", &o)
	require.NoError(f.t, err)
	return f
}

func (f fixture) add(text string, opts ...queue.EnqueueOption) queue.Enqueued {
	f.t.Helper()
	got, err := note.Enqueue(f.t.Context(), f.q, text, opts...)
	require.NoError(f.t, err)
	return got
}

// worker runs notes with fn, which may be nil, one at a time unless o says otherwise.
func (f fixture) worker(o queue.WorkerOptions, fn func(context.Context, *job) error) *queue.Worker {
	f.t.Helper()
	o.Concurrency = max(o.Concurrency, 1)
	if o.Logger == nil {
		o.Logger = quiet
	}
	w, err := queue.NewWorker(f.q, &o)
	require.NoError(f.t, err)
	note.Handle(w, func(ctx context.Context, j *job) error {
		f.log.mu.Lock()
		f.log.seen = append(f.log.seen, j.Args)
		f.log.mu.Unlock()
		if fn == nil {
			return nil
		}
		return fn(ctx, j)
	})
	return w
}

func (f fixture) drain(w *queue.Worker) queue.Report {
	f.t.Helper()
	report, err := w.Drain(f.t.Context())
	require.NoError(f.t, err)
	return report
}

// work runs the ready notes one at a time, and returns them.
func (f fixture) work() string {
	f.t.Helper()
	f.started()
	f.drain(f.worker(queue.WorkerOptions{}, nil))
	return f.started()
}

// started returns the notes that have started since it was last called.
func (f fixture) started() string {
	f.log.mu.Lock()
	defer f.log.mu.Unlock()
	seen := strings.Join(f.log.seen, " ")
	f.log.seen = nil
	return seen
}

// run starts w, and returns a function that stops it and returns Run's error.
func (f fixture) run(w *queue.Worker) (stop func() error) {
	ctx, cancel := context.WithCancel(f.t.Context())
	ended := make(chan error, 1)
	go func() { ended <- w.Run(ctx) }()
	stop = sync.OnceValue(func() error {
		cancel()
		return <-ended
	})
	f.t.Cleanup(func() { _ = stop() })
	return stop
}

// crash lets a worker start n jobs and die, and waits out its lease.
func (f fixture) crash(n int) {
	f.t.Helper()
	client := f.Connect(&redis.Options{Addr: f.Addr})
	held := newGate()
	stop := f.run(f.on(client, queue.Options{}).worker(queue.WorkerOptions{Concurrency: n, Grace: -1}, held.hold))
	for range n {
		receive(f.t, held.entered)
	}
	require.NoError(f.t, client.Close())
	require.Error(f.t, stop())
	f.Advance(21 * time.Second)
}

// requireEmpty checks that only the counters are left, and that they say so.
func (f fixture) requireEmpty() {
	f.t.Helper()
	for _, key := range f.Keys() {
		if strings.Contains(key, ":once:") || strings.Contains(key, ":minute:") {
			continue
		}
		require.True(f.t, strings.HasSuffix(key, ":state"), "left behind: %s", key)
		for field, n := range f.Client.HGetAll(f.t.Context(), key).Val() {
			if field != "shard" && field != "done" && field != "failed" {
				require.Equal(f.t, "0", n, field)
			}
		}
	}
}

// A gate holds handlers until the test lets them go or their contexts end.
type gate struct {
	entered chan *job
	results chan error
}

func newGate() gate { return gate{make(chan *job, 1000), make(chan error, 1000)} }

func (g gate) hold(ctx context.Context, j *job) error {
	g.entered <- j
	select {
	case err := <-g.results:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func receive[T any](t *testing.T, c <-chan T) T {
	t.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(30 * time.Second):
		require.FailNow(t, "no signal")
		panic("unreachable")
	}
}

package queue_test

import (
	"context"
	"errors"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/queue"
)

var errBusy = errors.New("busy")

func TestTenantsTakeTurns(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		for text := range strings.FieldsSeq("a1 a2 a3 a4 b1 b2 c1") {
			f.add(text, queue.ForTenant(text[:1]))
		}
		assert.Equal(t, "a1 b1 c1 a2 b2 a3 a4", f.work())
		f.requireEmpty()
	})
}

func TestEachJobRunsOnceUnderManyWorkers(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		var want []string
		for i := range 300 {
			want = append(want, strconv.Itoa(i))
			f.add(want[i], queue.ForTenant(strconv.Itoa(i*i%7)))
		}
		done := make(chan int)
		for n := range 3 {
			w := f.worker(queue.WorkerOptions{Concurrency: 1 + 9*n}, nil)
			go func() {
				report, err := w.Drain(t.Context())
				assert.NoError(t, err)
				done <- report.Done
			}()
		}
		assert.Equal(t, 300, receive(t, done)+receive(t, done)+receive(t, done))
		assert.ElementsMatch(t, want, strings.Fields(f.started()))
		f.requireEmpty()
	})
}

func TestFailuresAreRetriedAndThenDead(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.add("x", queue.MaxAttempts(3))
		due := f.Now()
		var runs []job
		w := f.worker(queue.WorkerOptions{}, func(_ context.Context, j *job) error {
			switch runs = append(runs, *j); j.Attempt {
			case 1:
				panic("boom")
			case 2:
				runtime.Goexit()
			}
			return errBusy
		})
		assert.Equal(t, 1, f.drain(w).Retried)
		f.Advance(time.Second)
		assert.Zero(t, f.drain(w))
		f.Advance(time.Second)
		assert.Equal(t, 1, f.drain(w).Retried)
		f.Advance(4 * time.Second)
		assert.Equal(t, queue.Report{Dead: 1, Errors: []error{errBusy}}, f.drain(w))
		f.Advance(1000 * time.Hour)
		assert.Zero(t, f.drain(w))

		require.Len(t, runs, 3)
		assert.Contains(t, runs[1].LastError, "panic: boom")
		assert.Contains(t, runs[2].LastError, "Goexit")
		assert.Equal(t, due, runs[2].ScheduledAt)
	})
}

func TestJobsThatCannotSucceedAreDeadAtOnce(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.add("refused")
		_, err := queue.NewKind[int]("note").Enqueue(t.Context(), f.q, 7)
		require.NoError(t, err)
		jobs := f.Namespace.Sub("queue").Tagged("mail").Key("jobs")
		require.NoError(t, f.Client.HSet(t.Context(), jobs, f.add("damaged").ID, "junk").Err())

		report := f.drain(f.worker(queue.WorkerOptions{}, func(context.Context, *job) error { return queue.Permanent(errBusy) }))
		require.Equal(t, 3, report.Dead)
		require.ErrorIs(t, report.Errors[0], errBusy)
		require.ErrorContains(t, report.Errors[1], "does not decode as string")
		require.ErrorContains(t, report.Errors[2], "corrupt record")
	})
}

func TestAnUnknownKindWaitsForAWorkerThatKnowsIt(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		fresh := queue.NewKind[int]("fresh")
		_, err := fresh.Enqueue(t.Context(), f.q, 1)
		require.NoError(t, err)
		w := f.worker(queue.WorkerOptions{}, nil)
		assert.Zero(t, f.drain(w))
		f.Advance(10 * time.Second)
		fresh.Handle(w, func(_ context.Context, j *queue.Job[int]) error {
			assert.Equal(t, 1, j.Attempt)
			return nil
		})
		assert.Equal(t, queue.Report{Done: 1}, f.drain(w))
		f.requireEmpty()
	})
}

func TestRunClaimsOnlyWhatItCanStart(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		g := newGate()
		stop := f.run(f.worker(queue.WorkerOptions{Concurrency: 2}, g.hold))
		for text := range strings.FieldsSeq("a b c d") {
			f.add(text)
		}
		receive(t, g.entered)
		receive(t, g.entered)
		assert.Equal(t, "c d", f.work())
		g.results <- nil
		g.results <- nil
		require.NoError(t, stop())
		f.requireEmpty()
	})
}

func TestStoppingHandsJobsBackWithNoAttemptUsed(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.add("polite")
		f.add("deaf")
		f.add("waiting")
		g := newGate()
		defer func() { g.results <- nil }()
		stop := f.run(f.worker(queue.WorkerOptions{Concurrency: 2, Grace: time.Millisecond}, func(ctx context.Context, j *job) error {
			if j.Args == "deaf" {
				ctx = context.Background()
			}
			return g.hold(ctx, j)
		}))
		receive(t, g.entered)
		receive(t, g.entered)
		require.NoError(t, stop())

		f.started()
		f.drain(f.worker(queue.WorkerOptions{}, func(_ context.Context, j *job) error {
			assert.Equal(t, 1, j.Attempt)
			return nil
		}))
		assert.Equal(t, "polite deaf waiting", f.started())
		f.requireEmpty()
	})
}

func TestBadWorkersAreRefused(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		for _, o := range []queue.WorkerOptions{{Concurrency: -1}, {Concurrency: 5000}, {Lease: time.Millisecond}} {
			_, err := queue.NewWorker(f.q, &o)
			require.ErrorIs(t, err, redkit.ErrInvalid)
		}
		w := f.worker(queue.WorkerOptions{}, nil)
		note.Handle(w, newGate().hold)
		require.ErrorContains(t, w.Run(t.Context()), `kind "note" has two handlers`)
	})
}

package queue_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/queue"
)

func TestAJobReachesItsHandlerWhole(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		want := map[string]job{}
		for _, tenant := range append([]string{""}, testenv.OddIDs...) {
			id := f.add("héllo", queue.ForTenant(tenant)).ID
			want[id] = job{ID: id, Kind: "note", Tenant: tenant, Attempt: 1, MaxAttempts: 20, ScheduledAt: f.Now(), StartedAt: f.Now(), Args: "héllo"}
		}
		got := map[string]job{}
		report := f.drain(f.worker(queue.WorkerOptions{}, func(_ context.Context, j *job) error {
			got[j.ID] = *j
			return nil
		}))
		assert.Equal(t, want, got)
		assert.Equal(t, queue.Report{Done: len(want)}, report)
		f.requireEmpty()
	})
}

func TestLargeBinaryPayloadsKeepTheirBytesAndOrder(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		blob := queue.NewKind[[]byte]("blob")
		payload := func(i byte) []byte { return bytes.Repeat([]byte{i, 0, 0xff, '\n'}, 1<<18) }
		for i := range byte(5) {
			_, err := blob.Enqueue(t.Context(), f.q, payload(i))
			require.NoError(t, err)
		}
		w := f.worker(queue.WorkerOptions{Concurrency: 5}, nil)
		blob.Handle(w, func(_ context.Context, j *queue.Job[[]byte]) error {
			assert.True(t, bytes.Equal(payload(j.Args[0]), j.Args))
			return nil
		})
		before := f.Scripts()
		assert.Equal(t, queue.Report{Done: 5}, f.drain(w))
		assert.Greater(t, f.Scripts()-before, 5, "one script does not carry several megabytes")
		f.requireEmpty()
	})
}

func TestDelayedJobsStartOnTimeAndInOrder(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.add("d", queue.After(2*time.Minute))
		for _, text := range []string{"a", "b", "c"} {
			f.add(text, queue.After(time.Minute))
		}
		f.add("now", queue.After(-time.Second))
		assert.Equal(t, "now", f.work())
		f.Advance(time.Minute - time.Microsecond)
		assert.Empty(t, f.work())
		f.Advance(time.Microsecond)
		assert.Equal(t, "a b c", f.work())
		f.Advance(time.Hour)
		assert.Equal(t, "d", f.work())
		f.requireEmpty()
	})
}

func TestUniqueHoldsUntilTheJobEnds(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		key := queue.Unique("report")
		first := f.add("first", key)
		twin := queue.Enqueued{ID: first.ID, Duplicate: true}
		assert.Equal(t, twin, f.add("second", key))
		f.drain(f.worker(queue.WorkerOptions{}, func(context.Context, *job) error {
			assert.Equal(t, twin, f.add("while running", key))
			return errors.New("not yet")
		}))
		assert.Equal(t, twin, f.add("while waiting to retry", key))
		f.Advance(time.Minute)
		assert.Equal(t, "first", f.work())
		f.requireEmpty()

		assert.False(t, f.add("after done", key, queue.MaxAttempts(1)).Duplicate)
		f.drain(f.worker(queue.WorkerOptions{}, func(context.Context, *job) error { return errors.New("no") }))
		assert.False(t, f.add("after dead", key).Duplicate)
		assert.False(t, f.add("another tenant's", key, queue.ForTenant("b")).Duplicate)
		other, err := queue.NewKind[string]("other").Enqueue(t.Context(), f.q, "another kind", key)
		require.NoError(t, err)
		assert.False(t, other.Duplicate)
	})
}

func TestRacingUniqueEnqueuesMakeOneJob(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		var added atomic.Int32
		var group sync.WaitGroup
		for range 50 {
			group.Go(func() {
				if got, err := note.Enqueue(t.Context(), f.q, "once", queue.Unique("k")); assert.NoError(t, err) && !got.Duplicate {
					added.Add(1)
				}
			})
		}
		group.Wait()
		assert.EqualValues(t, 1, added.Load())
		assert.Equal(t, "once", f.work())
	})
}

func TestBadJobsAreRefusedBeforeAnyIO(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		refused := func(want string) func(queue.Enqueued, error) {
			return func(_ queue.Enqueued, err error) {
				require.ErrorIs(t, err, redkit.ErrInvalid)
				assert.ErrorContains(t, err, "queue: Enqueue")
				assert.ErrorContains(t, err, want)
			}
		}
		ctx := t.Context()
		refused("payload")(note.Enqueue(ctx, f.q, strings.Repeat("x", 1<<20)))
		refused("tenant")(note.Enqueue(ctx, f.q, "", queue.ForTenant(strings.Repeat("x", 1025))))
		refused("unique key")(note.Enqueue(ctx, f.q, "", queue.Unique("")))
		refused("MaxAttempts")(note.Enqueue(ctx, f.q, "", queue.MaxAttempts(0)))
		refused("name")(queue.NewKind[int]("").Enqueue(ctx, f.q, 1))
		refused("NaN")(queue.NewKind[float64]("f").Enqueue(ctx, f.q, math.NaN()))
		assert.Zero(t, f.Scripts())
	})
}

func TestOneTenantsBadKeyFailsOnlyItsJobs(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		key := f.Namespace.Sub("queue").Tagged("mail").Key("ready", "bad", "2")
		require.NoError(t, f.Client.Set(t.Context(), key, "x", 0).Err())
		var group sync.WaitGroup
		for range 10 {
			group.Go(func() {
				_, err := note.Enqueue(t.Context(), f.q, "bad", queue.ForTenant("bad"), queue.Unique("k"))
				assert.ErrorContains(t, err, "WRONGTYPE")
			})
			group.Go(func() { f.add("good") })
		}
		group.Wait()
		assert.Len(t, strings.Fields(f.work()), 10)
		require.NoError(t, f.Client.Del(t.Context(), key).Err())
		f.requireEmpty()
	})
}

func TestArgumentsArriveEqualOrAreRefused(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		event, want := queue.NewKind[map[string]any]("event"), map[string]any{"id": int64(9007199254740993), "n": 7.0}
		_, err := event.Enqueue(t.Context(), f.q, want)
		require.NoError(t, err)
		_, err = note.Enqueue(t.Context(), f.q, "caf\xe9.csv")
		require.ErrorIs(t, err, redkit.ErrInvalid)

		w := f.worker(queue.WorkerOptions{}, nil)
		event.Handle(w, func(_ context.Context, j *queue.Job[map[string]any]) error {
			assert.Equal(t, want, j.Args)
			return nil
		})
		assert.Equal(t, queue.Report{Done: 1}, f.drain(w))
	})
}

func TestExpiryCountsFromAfterTheJitter(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		jitter, expiry := queue.Jitter(10*time.Minute), queue.Expiry(time.Minute)
		w := f.worker(queue.WorkerOptions{}, nil)
		for i := range 5 {
			f.add("at", queue.At(f.Now()), jitter, expiry)
			require.NoError(t, note.Repeat(w, strconv.Itoa(i), queue.Cron("1 12 * * *", time.UTC), "tick", jitter, expiry))
		}
		done := 0
		for range 25 {
			done += f.drain(w).Done
			f.Advance(30 * time.Second)
		}
		assert.Equal(t, 10, done)

		f.add("late", queue.At(f.Now()), jitter, expiry)
		f.Advance(11*time.Minute + time.Second)
		assert.Equal(t, 1, f.drain(w).Dead)
	})
}

func TestRepeatRefusesToWaitForReplicas(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		w, careful := f.worker(queue.WorkerOptions{}, nil), queue.NewKind[int]("careful", queue.WaitForReplicas(1))
		assert.ErrorIs(t, careful.Repeat(w, "a", queue.Every(time.Hour), 1), redkit.ErrInvalid)
		assert.NoError(t, careful.Repeat(w, "a", queue.Every(time.Hour), 1, queue.WaitForReplicas(0)))
	})
}

package queue_test

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/queue"
)

func (f fixture) waiting() []*job {
	f.t.Helper()
	jobs, err := note.Waiting(f.t.Context(), f.q)
	require.NoError(f.t, err)
	return jobs
}

func TestOptionsOverrideTheKindsDefaults(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		kind := queue.NewKind[string]("note", queue.MaxAttempts(3), queue.WithMeta("a", "1"), queue.After(time.Hour))
		at := f.Now().Add(time.Minute)
		first, err := kind.Enqueue(t.Context(), f.q, "x", queue.WithMeta("b\x00", "2"), queue.At(at), queue.WithPriority(queue.Low))
		require.NoError(t, err)
		second, err := kind.Enqueue(t.Context(), f.q, "y")
		require.NoError(t, err)
		_, err = queue.NewKind[int]("other").Enqueue(t.Context(), f.q, 1)
		require.NoError(t, err)
		assert.Equal(t, []*job{
			{ID: first.ID, Kind: "note", Attempt: 1, MaxAttempts: 3, ScheduledAt: at, Priority: queue.Low,
				Meta: map[string]string{"a": "1", "b\x00": "2"}, Args: "x"},
			{ID: second.ID, Kind: "note", Attempt: 1, MaxAttempts: 3, ScheduledAt: f.Now().Add(time.Hour),
				Meta: map[string]string{"a": "1"}, Args: "y"},
		}, f.waiting())
	})
}

func TestPriorityOrdersJobsWithinATenantOnly(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		a := queue.ForTenant("a")
		f.add("low", a, queue.WithPriority(queue.Low))
		f.add("normal", a)
		f.add("high1", a, queue.WithPriority(queue.High))
		f.add("high2", a, queue.WithPriority(queue.High), queue.At(f.Now().Add(-time.Hour)))
		f.add("b", queue.ForTenant("b"), queue.WithPriority(queue.Low))
		assert.Equal(t, "high1 b high2 normal low", f.work())
	})
}

func TestJitterSpreadsJobsWithinItsBound(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		for range 40 {
			f.add("x", queue.After(time.Minute), queue.Jitter(time.Minute))
		}
		f.Advance(time.Minute - time.Microsecond)
		assert.Empty(t, f.work())
		f.Advance(30 * time.Second)
		early := len(strings.Fields(f.work()))
		assert.True(t, early > 0 && early < 40)
		f.Advance(31 * time.Second)
		assert.Len(t, strings.Fields(f.work()), 40-early)
	})
}

func TestAnIdempotencyKeyMakesARetrySafe(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		key := queue.IdempotencyKey("order-7")
		f.LoseNextReply()
		_, err := note.Enqueue(t.Context(), f.q, "x", key, queue.After(48*time.Hour))
		require.ErrorIs(t, err, redkit.ErrOutcomeUnknown)
		f.Advance(48 * time.Hour)
		retried := f.add("x", key)
		assert.Equal(t, queue.Enqueued{ID: f.waiting()[0].ID, Duplicate: true}, retried)
		assert.Equal(t, "x", f.work())
		f.Advance(24*time.Hour - time.Microsecond)
		assert.Equal(t, retried, f.add("x", key))
		assert.False(t, f.add("y", key, queue.ForTenant("b")).Duplicate)
		f.Advance(time.Microsecond)
		assert.False(t, f.add("x", key).Duplicate)
	})
}

func TestTimeoutExpirySnoozeAndTheHook(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.add("stale", queue.Expiry(time.Minute))
		f.add("slow", queue.Timeout(time.Millisecond), queue.MaxAttempts(1))
		f.add("sleepy", queue.MaxAttempts(1))
		f.Advance(time.Minute + time.Microsecond)
		deaths, snoozed := map[string]string{}, false
		w := f.worker(queue.WorkerOptions{OnDead: func(_ context.Context, j *queue.Job[[]byte], reason error) {
			deaths[string(j.Args)] = reason.Error()
			panic("a hook's panic is logged")
		}}, func(ctx context.Context, j *job) error {
			if j.Args == "slow" {
				<-ctx.Done()
				return ctx.Err()
			}
			if assert.Equal(t, 1, j.Attempt); !snoozed {
				snoozed = true
				return queue.Snooze(time.Hour)
			}
			return nil
		})
		assert.Equal(t, 2, f.drain(w).Dead)
		assert.Equal(t, "slow sleepy", f.started())
		assert.Contains(t, deaths[`"stale"`], "expired")
		assert.Contains(t, deaths[`"slow"`], "deadline")
		f.Advance(time.Hour)
		assert.Equal(t, queue.Report{Done: 1}, f.drain(w))
	})
}

func TestDeadJobsGoOnlyWhenAsked(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.add("x", queue.Expiry(time.Second), queue.ForTenant("a"))
		f.Advance(time.Minute)
		f.work()
		kept := f.Keys()
		f.Advance(time.Hour - time.Microsecond)
		tidy := f.on(f.Client, queue.Options{KeepDead: time.Hour})
		tidy.work()
		f.Advance(time.Microsecond)
		f.work()
		assert.Subset(t, f.Keys(), []string{f.Namespace.Sub("queue").Tagged("mail").Key("dead"), f.Namespace.Sub("queue").Tagged("mail").Key("jobs")}, kept)
		tidy.work()
		f.requireEmpty()
	})
}

func TestMiddlewareWrapsHandlersInOrder(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		var calls []string
		named := func(name string) func(queue.Handler) queue.Handler {
			return func(next queue.Handler) queue.Handler {
				return func(ctx context.Context, j *queue.Job[[]byte]) error {
					calls = append(calls, name+" "+j.Kind)
					return next(ctx, j)
				}
			}
		}
		f.add("x")
		f.drain(f.worker(queue.WorkerOptions{Middleware: []func(queue.Handler) queue.Handler{named("outer"), named("inner")}}, nil))
		assert.Equal(t, []string{"outer note", "inner note"}, calls)
		assert.Equal(t, "x", f.started())
	})
}

func TestEnqueueAllKeepsOrderAndRefusesAllOrNone(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		f := open(t, env, queue.Options{})
		drafts := make([]queue.Draft[string], 600)
		for i := range drafts {
			drafts[i].Args = strconv.Itoa(i)
		}
		drafts[599].Options = []queue.EnqueueOption{queue.Unique("")}
		_, err := note.EnqueueAll(t.Context(), f.q, drafts)
		require.ErrorIs(t, err, redkit.ErrInvalid)
		require.ErrorContains(t, err, "draft 599")
		assert.Zero(t, f.Scripts())

		drafts[7].Options = []queue.EnqueueOption{queue.Unique("k")}
		drafts[599].Options = drafts[7].Options
		results, err := note.EnqueueAll(t.Context(), f.q, drafts)
		require.NoError(t, err)
		assert.Equal(t, 3, f.Scripts())
		assert.Equal(t, queue.Enqueued{ID: results[7].ID, Duplicate: true}, results[599])
		stored := f.Client.LRange(t.Context(), f.Namespace.Sub("queue").Tagged("mail").Key("ready", "", "2"), 0, -1).Val()
		require.Len(t, stored, 599)
		for i, j := range f.waiting() {
			require.Equal(t, []string{results[i].ID, results[i].ID, drafts[i].Args}, []string{stored[i][:22], j.ID, j.Args})
		}

		f.LoseNextReply()
		results, err = note.EnqueueAll(t.Context(), f.q, drafts)
		require.ErrorIs(t, err, redkit.ErrOutcomeUnknown)
		assert.Equal(t, make([]queue.Enqueued, 600), results)
	})
}

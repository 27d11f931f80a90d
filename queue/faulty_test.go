package queue_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/queue"
)

// A nil wrapper fails only in its As method.
type wrapper struct{ inner error }

func (*wrapper) Error() string        { return "wrapped" }
func (w *wrapper) As(target any) bool { return errors.As(w.inner, target) }

func TestAHandlersNilPointerIsAFailedAttempt(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		var null *os.PathError
		for _, result := range []error{null, fmt.Errorf("saving: %w", null), queue.Permanent(null), errors.Join(null), (*wrapper)(nil)} {
			id := f.add("x", queue.MaxAttempts(1)).ID
			report := f.drain(f.worker(queue.WorkerOptions{}, func(context.Context, *job) error { return result }))
			require.Equal(t, 1, report.Dead)
			assert.NotErrorIs(t, report.Errors[0], os.ErrNotExist)
			dead, err := f.q.Get(t.Context(), id)
			require.NoError(t, err)
			assert.Contains(t, dead.LastError, "nil pointer")
		}
	})
}

type faultyLog struct {
	slog.Handler
	fault func()
}

func (faultyLog) Enabled(context.Context, slog.Level) bool { return true }

func (l faultyLog) Handle(context.Context, slog.Record) error {
	l.fault()
	return nil
}

func TestFaultyCallbacksStopNoWorker(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		for name, fault := range map[string]func(){"panic": func() { panic("oops") }, "Goexit": runtime.Goexit} {
			f.add("fails", queue.MaxAttempts(2))
			calls := 0
			hooked := f.on(f.Client, queue.Options{OnEnqueue: func(context.Context, *queue.Outgoing) func(queue.Enqueued, error) {
				if calls++; calls == 1 {
					fault()
				}
				return func(queue.Enqueued, error) { fault() }
			}})
			w := hooked.worker(queue.WorkerOptions{
				Backoff: func(int) time.Duration { fault(); return 0 },
				OnDead:  func(context.Context, *queue.Job[[]byte], error) { fault() },
				Logger:  slog.New(faultyLog{fault: fault}),
			}, func(_ context.Context, j *job) error {
				if j.Args == "fails" {
					return errors.New("it broke")
				}
				return nil
			})
			require.NoError(t, note.Repeat(w, name, queue.Every(time.Hour), "tick"))

			assert.Equal(t, 1, f.drain(w).Retried, name)
			f.Advance(time.Hour)
			report := f.drain(w)
			assert.Equal(t, []int{1, 1}, []int{report.Done, report.Dead}, name)
			f.Advance(time.Hour)
			assert.Equal(t, 1, f.drain(w).Done, name)
		}
	})
}

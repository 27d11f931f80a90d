package queueotel_test

import (
	"context"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/trace"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/queue"
	"github.com/redkit/redkit/queue/queueotel"
)

func TestTheUsersHooksRunInTheTrace(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		telemetry, err := queueotel.New(nil)
		require.NoError(t, err)
		q, err := queue.New(env.Client, "mail", &queue.Options{Namespace: env.Namespace, OnEnqueue: telemetry.OnEnqueue})
		require.NoError(t, err)
		env.Audit(q.Schema())

		seen := make(chan trace.TraceID, 3)
		see := func(ctx context.Context) { seen <- trace.SpanContextFromContext(ctx).TraceID() }
		own := &queue.WorkerOptions{
			Logger: slog.New(slog.DiscardHandler),
			OnDead: func(ctx context.Context, _ *queue.Job[[]byte], _ error) { see(ctx) },
			Middleware: []func(queue.Handler) queue.Handler{func(next queue.Handler) queue.Handler {
				return func(ctx context.Context, job *queue.Job[[]byte]) error {
					see(ctx)
					return next(ctx, job)
				}
			}},
		}
		w, err := queue.NewWorker(q, telemetry.Worker(q, own))
		require.NoError(t, err)
		assert.Len(t, own.Middleware, 1)
		kind := queue.NewKind[int]("welcome", queue.MaxAttempts(1), queue.WithMeta("from", "signup"))
		kind.Handle(w, func(ctx context.Context, job *queue.Job[int]) error {
			see(ctx)
			assert.Equal(t, "signup", job.Meta["from"])
			panic("no template")
		})

		sender := trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{7}, SpanID: trace.SpanID{1}})
		_, err = kind.Enqueue(trace.ContextWithSpanContext(t.Context(), sender), q, 1)
		require.NoError(t, err)
		report, err := w.Drain(t.Context())
		require.NoError(t, err)
		require.Len(t, report.Errors, 1)
		require.ErrorContains(t, report.Errors[0], "panic: no template")
		require.Len(t, seen, 3)
		for range 3 {
			assert.Equal(t, sender.TraceID(), <-seen)
		}
	})
}

func TestANilQueueIsRefused(t *testing.T) {
	telemetry, err := queueotel.New(nil)
	require.NoError(t, err)
	_, err = telemetry.Observe(nil)
	require.ErrorContains(t, err, "the queue is nil")
	_, err = queue.NewWorker(nil, telemetry.Worker(nil, nil))
	require.Error(t, err)
}

package queueotel

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/queue"
)

// Worker returns a copy of o, which may be nil, for a worker of q that traces
// and measures its jobs. The middleware of o runs inside the span, and its OnDead
// is still called.
func (t *Telemetry) Worker(q *queue.Queue, o *queue.WorkerOptions) *queue.WorkerOptions {
	opts := instance.Options(o)
	opts.Middleware = slices.Concat([]func(queue.Handler) queue.Handler{func(next queue.Handler) queue.Handler {
		return func(ctx context.Context, job *queue.Job[[]byte]) error { return t.process(ctx, q.Name(), job, next) }
	}}, opts.Middleware)
	onDead := opts.OnDead
	opts.OnDead = func(ctx context.Context, job *queue.Job[[]byte], reason error) {
		ctx = t.propagator().Extract(ctx, propagation.MapCarrier(job.Meta))
		t.dead.Add(ctx, 1, metric.WithAttributes(t.labels(semconv.MessagingOperationTypeProcess, q.Name(), job.Kind, job.Tenant)...))
		if onDead != nil {
			onDead(ctx, job, reason)
		}
	}
	return &opts
}

func (t *Telemetry) process(ctx context.Context, name string, job *queue.Job[[]byte], next queue.Handler) error {
	labels := t.labels(semconv.MessagingOperationTypeProcess, name, job.Kind, job.Tenant)
	ctx = t.propagator().Extract(ctx, propagation.MapCarrier(job.Meta))
	opts := []trace.SpanStartOption{
		trace.WithSpanKind(trace.SpanKindConsumer), trace.WithAttributes(labels...),
		trace.WithAttributes(semconv.MessagingMessageID(job.ID), semconv.MessagingMessageBodySize(len(job.Args)), attemptKey.Int(job.Attempt)),
	}
	if sender := trace.LinkFromContext(ctx); sender.SpanContext.IsRemote() {
		opts = append(opts, trace.WithLinks(sender))
	}
	ctx, span := t.start(ctx, "process "+name, job.Tenant, opts...)
	with := metric.WithAttributes(labels...)
	t.consumed.Add(ctx, 1, with)
	// ScheduledAt stays as it is over retries, so theirs would count the backoff.
	if job.Attempt == 1 && job.LastError == "" {
		t.waitTime.Record(ctx, max(job.StartedAt.Sub(job.ScheduledAt), 0).Seconds(), with)
	}

	// A panic passes through to the worker, with its stack, and leaves err as it is.
	var err error = panicked{}
	defer func(began time.Time) { t.finish(ctx, span, labels, time.Since(began), err) }(time.Now())
	err = next(ctx, job)
	return err
}

// finish judges a run as the worker does.
func (t *Telemetry) finish(ctx context.Context, span trace.Span, labels []attribute.KeyValue, took time.Duration, err error) {
	defer span.End()
	var outcome attribute.KeyValue
	switch {
	case err == nil:
		outcome = outcomeKey.String("done")
		t.done.Add(ctx, 1, metric.WithAttributes(labels...))
	case errors.Is(err, queue.ErrSnoozed):
		outcome = outcomeKey.String("snoozed")
	case errors.Is(ctx.Err(), context.Canceled) && !errors.Is(err, queue.ErrPermanent):
		outcome = outcomeKey.String("interrupted")
	default:
		outcome = outcomeKey.String("failed")
		labels = append(labels, fail(span, err))
		t.failed.Add(ctx, 1, metric.WithAttributes(labels...))
	}
	span.SetAttributes(outcome)
	t.runTime.Record(ctx, took.Seconds(), metric.WithAttributes(append(labels, outcome)...))
}

type panicked struct{}

func (panicked) Error() string     { return "the handler panicked" }
func (panicked) ErrorType() string { return "panic" }

package queueotel

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/redkit/redkit/queue"
)

// OnEnqueue is the function for queue.Options.OnEnqueue. It traces and counts
// each job that is added, and puts the trace context in its metadata.
func (t *Telemetry) OnEnqueue(ctx context.Context, job *queue.Outgoing) func(queue.Enqueued, error) {
	began := time.Now()
	labels := t.labels(semconv.MessagingOperationTypeSend, job.Queue, job.Kind, job.Tenant)
	ctx, span := t.start(ctx, "send "+job.Queue, job.Tenant, trace.WithSpanKind(trace.SpanKindProducer), trace.WithAttributes(labels...))
	t.propagator().Inject(ctx, propagation.MapCarrier(job.Meta))
	return func(got queue.Enqueued, err error) {
		defer span.End()
		if err != nil {
			labels = append(labels, fail(span, err))
		} else {
			duplicate := duplicateKey.Bool(got.Duplicate)
			labels = append(labels, duplicate)
			span.SetAttributes(semconv.MessagingMessageID(got.ID), duplicate)
		}
		with := metric.WithAttributes(labels...)
		t.sent.Add(ctx, 1, with)
		t.sendTime.Record(ctx, time.Since(began).Seconds(), with)
	}
}

package queueotel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
	"go.opentelemetry.io/otel/semconv/v1.45.0/messagingconv"
	"go.opentelemetry.io/otel/trace"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/queue"
)

const scope = "github.com/redkit/redkit/queue/queueotel"

const (
	kindKey      = attribute.Key("redkit.queue.kind")
	tenantKey    = attribute.Key("redkit.queue.tenant")
	attemptKey   = attribute.Key("redkit.queue.attempt")
	duplicateKey = attribute.Key("redkit.queue.duplicate")
	outcomeKey   = attribute.Key("redkit.queue.outcome")
	stateKey     = attribute.Key("redkit.queue.state")
)

// Options adjusts [New].
type Options struct {
	// TracerProvider makes the spans. The default is the global one.
	TracerProvider trace.TracerProvider

	// MeterProvider makes the metrics. The default is the global one.
	MeterProvider metric.MeterProvider

	// Propagator writes and reads a job's metadata. The default carries W3C trace
	// context, and also whatever the global propagator does.
	Propagator propagation.TextMapPropagator

	// TenantLabel adds the tenant to every metric but the depth, which makes a
	// series for each tenant. By default only spans have it.
	TenantLabel bool
}

// Telemetry makes spans and metrics for any number of queues and workers.
type Telemetry struct {
	opts   Options
	tracer trace.Tracer
	meter  metric.Meter

	sent, consumed, done, failed, dead metric.Int64Counter
	sendTime, waitTime, runTime        metric.Float64Histogram
	depth                              metric.Int64ObservableGauge
}

// New returns a Telemetry, which does nothing until a queue or a worker uses it.
func New(o *Options) (*Telemetry, error) {
	t := &Telemetry{opts: instance.Options(o)}
	t.tracer = cmp.Or(t.opts.TracerProvider, otel.GetTracerProvider()).Tracer(scope, trace.WithSchemaURL(semconv.SchemaURL))
	t.meter = cmp.Or(t.opts.MeterProvider, otel.GetMeterProvider()).Meter(scope, metric.WithSchemaURL(semconv.SchemaURL))

	var errs []error
	counter := func(name, description string) metric.Int64Counter {
		c, err := t.meter.Int64Counter(name, metric.WithUnit("{message}"), metric.WithDescription(description))
		errs = append(errs, err)
		return c
	}
	// The conventions' buckets end at 10 seconds, and jobs can take far longer.
	histogram := func(name, description string) metric.Float64Histogram {
		h, err := t.meter.Float64Histogram(name, metric.WithUnit("s"), metric.WithDescription(description),
			metric.WithExplicitBucketBoundaries(.001, .005, .01, .025, .05, .075, .1, .25, .5, .75, 1, 2.5, 5, 7.5, 10, 30, 60, 300, 900, 3600))
		errs = append(errs, err)
		return h
	}
	t.sent = counter(conventional(messagingconv.ClientSentMessages{}))
	t.consumed = counter(conventional(messagingconv.ClientConsumedMessages{}))
	t.done = counter("redkit.queue.done", "Number of handler runs that succeeded.")
	t.failed = counter("redkit.queue.failed", "Number of handler runs that failed.")
	t.dead = counter("redkit.queue.dead", "Number of jobs that workers sent to dead.")
	t.sendTime = histogram(conventional(messagingconv.ClientOperationDuration{}))
	t.runTime = histogram(conventional(messagingconv.ProcessDuration{}))
	t.waitTime = histogram("redkit.queue.wait.duration", "Time from when a job was due to the start of its first attempt.")

	var err error
	t.depth, err = t.meter.Int64ObservableGauge("redkit.queue.depth",
		metric.WithUnit("{message}"), metric.WithDescription("Number of jobs in each state."))
	if err = errors.Join(append(errs, err)...); err != nil {
		return nil, fmt.Errorf("queueotel: New: %w", err)
	}
	return t, nil
}

func conventional(m interface {
	Name() string
	Description() string
},
) (name, description string) {
	return m.Name(), m.Description()
}

// Observe reports q's depth at each collection of metrics, until stop is called.
// Every process reads the same numbers, so one is enough.
func (t *Telemetry) Observe(q *queue.Queue) (stop func() error, err error) {
	if err := script.Check("queueotel: Observe", script.Require(q != nil, "the queue is nil")); err != nil {
		return nil, err
	}
	registration, err := t.meter.RegisterCallback(func(ctx context.Context, o metric.Observer) error {
		s, err := q.Stats(ctx)
		if err != nil {
			// A reader that gets an error drops the whole collection, and with it
			// the program's other metrics, just when Redis is down.
			otel.Handle(err)
			return nil
		}
		for state, n := range map[queue.State]int{queue.Ready: s.Ready, queue.Scheduled: s.Scheduled, queue.Running: s.Running, queue.Dead: s.Dead} {
			o.ObserveInt64(t.depth, int64(n), metric.WithAttributes(destination(q.Name(), stateKey.String(string(state)))...))
		}
		return nil
	}, t.depth)
	if err != nil {
		return nil, fmt.Errorf("queueotel: Observe: %w", err)
	}
	return registration.Unregister, nil
}

// propagator looks at the global one each time, as it may be set after New.
func (t *Telemetry) propagator() propagation.TextMapPropagator {
	if t.opts.Propagator != nil {
		return t.opts.Propagator
	}
	return propagation.NewCompositeTextMapPropagator(propagation.TraceContext{}, otel.GetTextMapPropagator())
}

func destination(name string, more ...attribute.KeyValue) []attribute.KeyValue {
	return append(more, semconv.MessagingSystemNameKey.String("redkit"), semconv.MessagingDestinationName(text(name)))
}

// labels returns the attributes that an operation's span and metrics share.
func (t *Telemetry) labels(operation attribute.KeyValue, name, kind, tenant string) []attribute.KeyValue {
	labels := destination(name, operation, semconv.MessagingOperationName(operation.Value.AsString()), kindKey.String(text(kind)))
	if t.opts.TenantLabel && tenant != "" {
		labels = append(labels, tenantKey.String(text(tenant)))
	}
	return labels
}

func (t *Telemetry) start(ctx context.Context, name, tenant string, opts ...trace.SpanStartOption) (context.Context, trace.Span) {
	if tenant != "" {
		opts = append(opts, trace.WithAttributes(tenantKey.String(text(tenant))))
	}
	return t.tracer.Start(ctx, text(name), opts...)
}

// fail marks the span, and returns the label for the metrics.
func fail(span trace.Span, err error) attribute.KeyValue {
	label := semconv.ErrorType(err)
	span.SetAttributes(label)
	// Sprint survives an Error method that panics, as on a nil pointer.
	span.SetStatus(codes.Error, text(fmt.Sprint(err)))
	return label
}

// text makes s valid UTF-8, without which OTLP cannot encode the batch that it is in.
func text(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

package e2e_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/queue"
	"github.com/redkit/redkit/queue/queueotel"
)

// An instrumented is a queue and a worker that report to the SDK.
type instrumented struct {
	*testing.T
	rdb    *redis.Client
	q      *queue.Queue
	w      *queue.Worker
	spans  *tracetest.SpanRecorder
	reader *sdkmetric.ManualReader
	stop   func() error
}

func instrument(t *testing.T, tenantLabel bool) instrumented {
	t.Helper()
	in := instrumented{T: t, spans: tracetest.NewSpanRecorder(), reader: sdkmetric.NewManualReader()}
	in.rdb = redis.NewClient(&redis.Options{Addr: testenv.NewServer(t).Addr})
	t.Cleanup(func() { _ = in.rdb.Close() })
	telemetry, err := queueotel.New(&queueotel.Options{
		TracerProvider: sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(in.spans)),
		MeterProvider:  sdkmetric.NewMeterProvider(sdkmetric.WithReader(in.reader)),
		TenantLabel:    tenantLabel,
	})
	require.NoError(t, err)
	in.q, err = queue.New(in.rdb, "mail", &queue.Options{OnEnqueue: telemetry.OnEnqueue})
	require.NoError(t, err)
	in.w, err = queue.NewWorker(in.q, telemetry.Worker(in.q, &queue.WorkerOptions{
		Logger: slog.New(slog.DiscardHandler), Backoff: func(int) time.Duration { return time.Hour },
	}))
	require.NoError(t, err)
	in.stop, err = telemetry.Observe(in.q)
	require.NoError(t, err)
	return in
}

// totals adds up each metric, and each "metric label=value". A histogram gives its count.
func (in instrumented) totals() map[string]int64 {
	var data metricdata.ResourceMetrics
	require.NoError(in, in.reader.Collect(in.Context(), &data))
	totals := map[string]int64{}
	for _, m := range data.ScopeMetrics[0].Metrics {
		add := func(labels attribute.Set, n int64) {
			totals[m.Name] += n
			for _, l := range labels.ToSlice() {
				totals[fmt.Sprintf("%s %s=%v", m.Name, l.Key, l.Value.AsInterface())] += n
			}
		}
		var points []metricdata.DataPoint[int64]
		switch d := m.Data.(type) {
		case metricdata.Sum[int64]:
			points = d.DataPoints
		case metricdata.Gauge[int64]:
			points = d.DataPoints
		case metricdata.Histogram[float64]:
			for _, p := range d.DataPoints {
				add(p.Attributes, int64(p.Count))
			}
		}
		for _, p := range points {
			add(p.Attributes, p.Value)
		}
	}
	return totals
}

func TestTelemetryContinuesTheSendersTrace(t *testing.T) {
	in := instrument(t, true)
	kind := queue.NewKind[int]("welcome")
	var inHandler trace.SpanContext
	kind.Handle(in.w, func(ctx context.Context, _ *queue.Job[int]) error {
		inHandler = trace.SpanContextFromContext(ctx)
		return nil
	})
	got, err := kind.Enqueue(t.Context(), in.q, 1, queue.ForTenant("acme"))
	require.NoError(t, err)
	_, err = in.w.Drain(t.Context())
	require.NoError(t, err)

	spans := in.spans.Ended()
	require.Len(t, spans, 2)
	send, process := spans[0], spans[1]
	assert.Equal(t, "send mail, producer; process mail, consumer",
		fmt.Sprintf("%s, %v; %s, %v", send.Name(), send.SpanKind(), process.Name(), process.SpanKind()))
	assert.Equal(t, send.SpanContext().WithRemote(true), process.Parent())
	require.Len(t, process.Links(), 1)
	assert.Equal(t, process.Parent(), process.Links()[0].SpanContext)
	assert.Equal(t, process.SpanContext(), inHandler)
	for _, span := range spans {
		assert.Subset(t, span.Attributes(), []attribute.KeyValue{
			attribute.String("messaging.system.name", "redkit"), attribute.String("messaging.destination.name", "mail"),
			attribute.String("messaging.message.id", got.ID), attribute.String("redkit.queue.tenant", "acme"),
		})
	}
	assert.EqualValues(t, 1, in.totals()["redkit.queue.done redkit.queue.tenant=acme"])

	require.NoError(t, in.stop())
	assert.NotContains(t, in.totals(), "redkit.queue.depth")
}

func TestTelemetryCountsEachOutcome(t *testing.T) {
	in := instrument(t, false)
	kind := queue.NewKind[string]("welcome", queue.ForTenant("acme"))
	kind.Handle(in.w, func(ctx context.Context, job *queue.Job[string]) error {
		switch job.Args {
		case "fail":
			return errors.New("no route")
		case "die":
			return queue.Permanent(errors.New("no address"))
		case "snooze":
			return fmt.Errorf("busy: %w", queue.Snooze(time.Hour))
		case "panic":
			panic("no template")
		case "cancel":
			assert.NoError(t, in.q.Cancel(t.Context(), job.ID))
			fallthrough
		case "time out":
			<-ctx.Done()
		}
		return ctx.Err()
	})
	once := []queue.EnqueueOption{queue.Unique("once")}
	_, err := kind.EnqueueAll(t.Context(), in.q, []queue.Draft[string]{
		{Args: "ok", Options: once},
		{Args: "ok", Options: once},
		{Args: "time out", Options: []queue.EnqueueOption{queue.Timeout(time.Millisecond)}},
		{Args: "fail"}, {Args: "die"}, {Args: "snooze"}, {Args: "panic"}, {Args: "cancel"},
	})
	require.NoError(t, err)
	_, err = in.w.Drain(t.Context())
	require.NoError(t, err)

	totals := in.totals()
	for name, want := range map[string]int64{
		"messaging.client.sent.messages redkit.queue.duplicate=false": 7,
		"messaging.client.sent.messages redkit.queue.duplicate=true":  1,
		"messaging.client.operation.duration":                         8,
		"messaging.client.consumed.messages":                          7,
		"messaging.process.duration redkit.queue.outcome=snoozed":     1,
		"messaging.process.duration redkit.queue.outcome=interrupted": 1,
		"redkit.queue.wait.duration":                                  7,
		"redkit.queue.done":                                           1,
		"redkit.queue.failed":                                         4,
		"redkit.queue.failed error.type=panic":                        1,
		"redkit.queue.dead":                                           1,
		"redkit.queue.depth redkit.queue.state=scheduled":             4,
		"redkit.queue.depth redkit.queue.state=dead":                  1,
	} {
		assert.Equal(t, want, totals[name], name)
	}
	assert.NotContains(t, fmt.Sprint(totals), "acme")
	stats, err := in.q.Stats(t.Context())
	require.NoError(t, err)
	assert.Equal(t, stats.Failed, totals["redkit.queue.failed"])
	statuses := map[codes.Code]int{}
	for _, span := range in.spans.Ended() {
		statuses[span.Status().Code]++
	}
	assert.Equal(t, map[codes.Code]int{codes.Unset: 11, codes.Error: 4}, statuses)
}

func TestTelemetryOutlivesRedis(t *testing.T) {
	in := instrument(t, false)
	require.NoError(t, in.rdb.Close())
	_, err := queue.NewKind[int]("welcome").Enqueue(t.Context(), in.q, 1)
	require.Error(t, err)
	assert.Equal(t, codes.Error, in.spans.Ended()[0].Status().Code)
	totals := in.totals()
	assert.EqualValues(t, 1, totals["messaging.client.sent.messages"])
	assert.Contains(t, fmt.Sprint(totals), "error.type")
	assert.NotContains(t, totals, "redkit.queue.depth")
}

package queueotel_test

import (
	"context"
	"fmt"
	"log"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
	"go.opentelemetry.io/otel/trace"

	"github.com/redkit/redkit/queue"
	"github.com/redkit/redkit/queue/queueotel"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	server, err := miniredis.Run()
	check(err)
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})

	telemetry, err := queueotel.New(nil)
	check(err)
	q, err := queue.New(rdb, "mail", &queue.Options{OnEnqueue: telemetry.OnEnqueue})
	check(err)
	w, err := queue.NewWorker(q, telemetry.Worker(q, nil))
	check(err)
	stop, err := telemetry.Observe(q)
	check(err)

	welcome := queue.NewKind[string]("welcome")
	welcome.Handle(w, func(ctx context.Context, job *queue.Job[string]) error {
		fmt.Println(job.Args, trace.SpanContextFromContext(ctx).TraceID())
		return nil
	})

	// In a server, the request's context already has a span.
	request := trace.ContextWithSpanContext(context.Background(),
		trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{0xab}, SpanID: trace.SpanID{1}}))
	_, err = welcome.Enqueue(request, q, "ada")
	check(err)
	_, err = w.Drain(context.Background())
	check(err)
	check(stop())
	// Output: ada ab000000000000000000000000000000
}

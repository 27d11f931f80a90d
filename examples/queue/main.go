// Command queue adds jobs and runs them. With no flags it does both and exits.
// To run the two sides as separate processes:
//
//	go run ./examples/queue -redis redis://localhost:6379 -only worker
//	go run ./examples/queue -redis redis://localhost:6379 -only producer
package main

import (
	"context"
	"flag"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/examples/demo"
	"github.com/redkit/redkit/queue"
)

var only = flag.String("only", "", "be only the `producer`, or only the worker, which runs until Ctrl-C")

// Invoice is what the producer and the worker agree on.
type Invoice struct{ Number int }

var sendInvoice = queue.NewKind[Invoice]("send-invoice", queue.MaxAttempts(5))

func main() { demo.Run(run) }

func run(ctx context.Context, rdb redis.UniversalClient) error {
	mail, err := queue.New(rdb, "example-mail", nil)
	if err != nil {
		return err
	}
	worker, err := newWorker(mail)
	if err != nil {
		return err
	}
	switch *only {
	case "producer":
		return produce(ctx, mail)
	case "worker":
		return worker.Run(ctx)
	case "":
		if err := produce(ctx, mail); err != nil {
			return err
		}
		_, err := worker.Drain(ctx)
		return err
	}
	return fmt.Errorf("-only is %q; it must be producer or worker", *only)
}

package queue_test

import (
	"context"
	"fmt"
	"log"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/queue"
)

func Example() {
	server, _ := miniredis.Run()
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	defer func() { _ = rdb.Close() }()
	ctx := context.Background()

	type Welcome struct{ To string }
	welcome := queue.NewKind[Welcome]("welcome")

	mail, err := queue.New(rdb, "mail", nil)
	if err != nil {
		log.Panic(err)
	}
	for range 2 {
		added, err := welcome.Enqueue(ctx, mail, Welcome{To: "ann@example.com"}, queue.Unique("ann"))
		fmt.Println("duplicate:", added.Duplicate, err)
	}

	worker, err := queue.NewWorker(mail, nil)
	if err != nil {
		log.Panic(err)
	}
	welcome.Handle(worker, func(_ context.Context, job *queue.Job[Welcome]) error {
		fmt.Println("writing to", job.Args.To)
		return nil
	})
	report, err := worker.Drain(ctx) // a service calls worker.Run(ctx)
	fmt.Println("done:", report.Done, err)
	// Output:
	// duplicate: false <nil>
	// duplicate: true <nil>
	// writing to ann@example.com
	// done: 1 <nil>
}

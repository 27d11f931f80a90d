package queue_test

import (
	"context"
	"fmt"
	"log"
	"time"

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

func ExampleKind_Repeat() {
	server, _ := miniredis.Run()
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	defer func() { _ = rdb.Close() }()
	ctx := context.Background()

	digest := queue.NewKind[string]("digest")
	mail, _ := queue.New(rdb, "mail", nil)
	worker, _ := queue.NewWorker(mail, nil)
	digest.Handle(worker, func(_ context.Context, job *queue.Job[string]) error {
		fmt.Println(job.Args, "for", job.ScheduledAt.Format(time.DateTime))
		return nil
	})
	if err := digest.Repeat(worker, "morning", queue.Cron("30 7 * * *", time.UTC), "news"); err != nil {
		log.Panic(err)
	}
	for day := 1; day <= 3; day++ {
		server.SetTime(time.Date(2026, time.May, day, 12, 0, 0, 0, time.UTC))
		_, _ = worker.Drain(ctx)
	}
	// Output:
	// news for 2026-05-02 07:30:00
	// news for 2026-05-03 07:30:00
}

func ExampleTenant_Pause() {
	server, _ := miniredis.Run()
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	defer func() { _ = rdb.Close() }()
	ctx := context.Background()

	export := queue.NewKind[string]("export")
	exports, _ := queue.New(rdb, "exports", nil)
	_ = exports.Tenant("acme").Pause(ctx)
	for _, tenant := range []string{"acme", "globex"} {
		_, _ = export.Enqueue(ctx, exports, "invoices", queue.ForTenant(tenant))
	}
	worker, _ := queue.NewWorker(exports, nil)
	export.Handle(worker, func(_ context.Context, job *queue.Job[string]) error {
		fmt.Println("exporting for", job.Tenant)
		return nil
	})
	_, _ = worker.Drain(ctx)
	waiting, _ := export.Waiting(ctx, exports)
	fmt.Println(waiting[0].Tenant, "still waits for", waiting[0].Args)
	// Output:
	// exporting for globex
	// acme still waits for invoices
}

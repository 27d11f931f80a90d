package main

import (
	"context"
	"fmt"

	"github.com/redkit/redkit/queue"
)

func newWorker(mail *queue.Queue) (*queue.Worker, error) {
	// One at a time, so that the output shows the tenants taking turns.
	worker, err := queue.NewWorker(mail, &queue.WorkerOptions{Concurrency: 1})
	if err != nil {
		return nil, err
	}
	sendInvoice.Handle(worker, func(_ context.Context, job *queue.Job[Invoice]) error {
		fmt.Printf("sending %s's invoice %d\n", job.Tenant, job.Args.Number)
		return nil // an error would be retried later
	})
	return worker, nil
}

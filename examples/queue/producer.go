package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/redkit/redkit/queue"
)

func produce(ctx context.Context, mail *queue.Queue) error {
	for _, order := range []struct {
		shop    string
		invoice int
	}{{"acme", 1}, {"acme", 2}, {"acme", 2}, {"acme", 3}, {"globex", 1}} {
		added, err := sendInvoice.Enqueue(ctx, mail, Invoice{order.invoice},
			queue.ForTenant(order.shop), queue.Unique(strconv.Itoa(order.invoice)))
		if err != nil {
			return err
		}
		if added.Duplicate {
			fmt.Printf("%s's invoice %d is already waiting\n", order.shop, order.invoice)
		}
	}
	return nil
}

package main

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"
)

const perItem = "Memory per "

// itemMemory is the memory that one item adds for each of names. The items come
// from the start of a work that reads, or from the calls of one that writes.
func itemMemory(item string, start starter) figure {
	return figure{name: perItem + item, unit: "bytes", once: true, redkit: func(ctx context.Context, rdb *redis.Client) (float64, error) {
		gained, err := memoryGained(ctx, rdb, func() error {
			// The client is closed before the reading, so that its buffers do not count.
			own := connect(endpoint.Addr)
			w, err := start(ctx, own, root)
			if err == nil {
				err = w.prepare(ctx)
			}
			if err == nil {
				err = w.doAll(ctx)
			}
			if err == nil {
				err = w.check(ctx, len(names))
			}
			return errors.Join(err, own.Close(), pause(ctx, settleTime))
		})
		return gained / float64(len(names)), err
	}}
}

package throttle_test

import (
	"context"
	"fmt"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/throttle"
)

func ExampleConcurrency_Acquire() {
	server, _ := miniredis.Run()
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	ctx := context.Background()

	lock, _ := throttle.NewConcurrency(rdb, "cron", 1, nil)
	lease, ok, _ := lock.Acquire(ctx, "backup")
	fmt.Println("this machine runs it:", ok)
	_, ok, _ = lock.Acquire(ctx, "backup")
	fmt.Println("another one does:", ok)

	_ = lease.Release()
	fmt.Println(lease.Context().Err())
	// Output:
	// this machine runs it: true
	// another one does: false
	// context canceled
}

func ExampleConcurrency_Wait() {
	server, _ := miniredis.Run()
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	ctx := context.Background()

	exports, _ := throttle.NewConcurrency(rdb, "export", 1, nil)
	first, _ := exports.Wait(ctx, "ann")
	go func() {
		fmt.Println("first export")
		_ = first.Release()
	}()
	second, _ := exports.Wait(ctx, "ann")
	fmt.Println("second export")
	_ = second.Release()
	// Output:
	// first export
	// second export
}

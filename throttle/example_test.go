package throttle_test

import (
	"context"
	"fmt"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/throttle"
)

func ExampleLimiter_Allow() {
	server, _ := miniredis.Run()
	defer server.Close()
	server.SetTime(time.Now()) // stops the clock
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	ctx := context.Background()

	logins, _ := throttle.New(rdb, "login", throttle.FixedWindow(2, time.Minute), nil)
	for range 3 {
		r, _ := logins.Allow(ctx, "ann")
		fmt.Println(r.Allowed, r.Remaining, r.RetryAfter)
	}
	// Output:
	// true 1 0s
	// true 0 0s
	// false 0 1m0s
}

func ExampleLimiter_AllowN() {
	server, _ := miniredis.Run()
	defer server.Close()
	server.SetTime(time.Now()) // stops the clock
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	ctx := context.Background()

	megabytes, _ := throttle.New(rdb, "upload", throttle.TokenBucket(10, time.Second, 100), nil)
	for range 2 {
		r, _ := megabytes.AllowN(ctx, "ann", 70)
		fmt.Println(r.Allowed, r.Remaining, r.RetryAfter)
	}
	// Output:
	// true 30 0s
	// false 30 4s
}

func ExampleLimiter_Peek() {
	server, _ := miniredis.Run()
	defer server.Close()
	server.SetTime(time.Now()) // stops the clock
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	ctx := context.Background()

	posts, _ := throttle.New(rdb, "post", throttle.SlidingWindow(5, time.Hour), nil)
	_, _ = posts.Allow(ctx, "ann")
	r, _ := posts.Peek(ctx, "ann")
	fmt.Println(r.Remaining, "of", r.Limit, "left")
	// Output: 4 of 5 left
}

func ExampleAll() {
	server, _ := miniredis.Run()
	defer server.Close()
	server.SetTime(time.Now()) // stops the clock
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	ctx := context.Background()

	policy := throttle.All(throttle.FixedWindow(3, time.Minute), throttle.FixedWindow(10, time.Hour))
	mails, _ := throttle.New(rdb, "mail", policy, nil)
	var r throttle.Result
	for range 50 {
		r, _ = mails.Allow(ctx, "ann")
	}
	for _, p := range r.Policies {
		fmt.Println(p.Denied, p.Remaining)
	}
	// Output:
	// true 0
	// false 7
}

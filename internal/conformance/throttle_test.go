package conformance_test

import (
	"context"
	"testing"
	"time"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/throttle"
)

func limiter(t *testing.T, env *testenv.Env) subject {
	l := must(throttle.New(env.Client, "api", throttle.All(throttle.TokenBucket(10, time.Minute, 5), throttle.FixedWindow(6, time.Minute),
		throttle.SlidingWindow(7, time.Minute), throttle.Daily(8, time.UTC), throttle.Monthly(9, time.UTC), throttle.Ever(10)),
		&throttle.Options{Namespace: env.Namespace, Shards: 2}))
	return subject{l.Schema(), func() {
		ctx := t.Context()
		must(l.AllowN(ctx, "ann", 2))
		must(l.AllowN(ctx, "bob", 5))
		must(l.Allow(ctx, large))
		check(l.Block(ctx, "cyd", time.Hour))
	}, []step{
		{"ann", "Peek", func(ctx context.Context) outcome { return got(l.Peek(ctx, "ann")) },
			"{true 5 3 0s 2562047h47m16.854775807s 0 false start [{false 5 3 0s 12s} {false 6 4 0s 1m0s} {false 7 5 0s 1m0s} {false 8 6 0s 11h59m59.876543s} {false 9 7 0s 635h59m59.876543s} {false 10 8 0s 2562047h47m16.854775807s}]}"},
		{"bob", "Allow when empty", func(ctx context.Context) outcome { return got(l.Allow(ctx, "bob")) },
			"{false 5 0 6s 2562047h47m16.854775807s 0 false start [{true 5 0 6s 30s} {false 6 1 0s 1m0s} {false 7 2 0s 1m0s} {false 8 3 0s 11h59m59.876543s} {false 9 4 0s 635h59m59.876543s} {false 10 5 0s 2562047h47m16.854775807s}]}"},
		{"cyd", "Allow when blocked", func(ctx context.Context) outcome { return got(l.Allow(ctx, "cyd")) },
			"{false 5 0 1h0m0s 1h0m0s 0 true start [{false 5 5 0s 0s} {false 6 6 0s 0s} {false 7 7 0s 0s} {false 8 8 0s 0s} {false 9 9 0s 0s} {false 10 10 0s 0s}]}"},
		{"", "Allow a hashed key", func(ctx context.Context) outcome { return got(l.Allow(ctx, large)) },
			"{true 5 3 0s 2562047h47m16.854775807s 1 false start [{false 5 3 0s 12s} {false 6 4 0s 1m0s} {false 7 5 0s 1m0s} {false 8 6 0s 11h59m59.876543s} {false 9 7 0s 635h59m59.876543s} {false 10 8 0s 2562047h47m16.854775807s}]}"},
		{"ann", "Refund", func(ctx context.Context) outcome {
			r, err := l.Allow(ctx, "ann")
			if err != nil {
				return done(err)
			}
			return got(r.Remaining, l.Refund(ctx, "ann", r, r.Cost))
		}, "2"},
		{"bob", "Allow later", func(ctx context.Context) outcome {
			env.Advance(2 * time.Minute)
			return got(l.Allow(ctx, "bob"))
		},
			"{true 8 2 0s 2562047h47m16.854775807s 1 false 2026-01-05 12:02:00.123457 [{false 5 4 0s 6s} {false 6 5 0s 1m0s} {false 7 6 0s 1m0s} {false 8 2 0s 11h57m59.876543s} {false 9 3 0s 635h57m59.876543s} {false 10 4 0s 2562047h47m16.854775807s}]}"},
		{"cyd", "Reset", func(ctx context.Context) outcome { return done(l.Reset(ctx, "cyd")) }, "ok"},
	}}
}

func concurrency(t *testing.T, env *testenv.Env) subject {
	c := must(throttle.NewConcurrency(env.Client, "exports", 2, &throttle.ConcurrencyOptions{Namespace: env.Namespace}))
	try := func(ctx context.Context, key string) outcome {
		lease, ok, err := c.Acquire(ctx, key)
		if err != nil {
			return done(err)
		}
		return got(ok, lease.Release())
	}
	return subject{c.Schema(), func() {
		for _, key := range []string{"ann", "ann", "bob"} {
			must(c.Wait(t.Context(), key))
		}
	}, []step{
		{"ann", "Acquire when full", func(ctx context.Context) outcome { return try(ctx, "ann") }, "false"},
		{"bob", "Acquire the last place", func(ctx context.Context) outcome { return try(ctx, "bob") }, "true"},
		{"ann", "Acquire once the leases end", func(ctx context.Context) outcome {
			env.Advance(16 * time.Second)
			return try(ctx, "ann")
		}, "true"},
	}}
}

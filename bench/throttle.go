package main

import (
	"context"
	"errors"
	"time"

	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"
	"github.com/ulule/limiter/v3"
	ulule "github.com/ulule/limiter/v3/drivers/store/redis"

	"github.com/redkit/redkit/throttle"
)

// Nothing is denied and nothing refills during a round, so what remains
// afterwards shows how many calls were charged.
const (
	burst  = 100_000
	period = time.Hour
)

var errDenied = errors.New("denied")

func throttleRows() []row {
	bucket := side{name: "redkit", start: plain(redkitAllow(throttle.TokenBucket(1, period, burst)))}
	window := side{name: "redkit", start: plain(redkitAllow(throttle.FixedWindow(burst, period)))}
	rate := func(target float64) side { return side{"redis_rate", target, plain(redisRate)} }
	return []row{
		{name: "Allow, token bucket", callers: 64, sides: []side{bucket, rate(4), {"redis_rate, auto", 2.5, auto(redisRate)}}},
		{name: "Allow, token bucket", callers: 1, sides: []side{bucket, rate(0.8)}},
		{name: "Allow, token bucket", callers: 8, delay: time.Millisecond, tail: 1.25, sides: []side{bucket, rate(0.9)}},
		{name: "Allow, token bucket", callers: 64, delay: time.Millisecond, tail: 1.25, sides: []side{bucket, rate(2)}},
		{name: "Allow, fixed window", callers: 64, sides: []side{
			window, {"ulule/limiter", 4, plain(ululeLimiter)}, {"ulule/limiter, auto", 2, auto(ululeLimiter)},
		}},
		{name: "Allow, fixed window", callers: 1, sides: []side{window, {"ulule/limiter", 0.8, plain(ululeLimiter)}}},
	}
}

func redkitAllow(p throttle.Policy) func(context.Context, redis.UniversalClient) (work, error) {
	return func(_ context.Context, rdb redis.UniversalClient) (work, error) {
		l, err := throttle.New(rdb, "api", p, nil)
		return work{
			do: func(ctx context.Context, key string) error {
				got, err := l.Allow(ctx, key)
				if err == nil && !got.Allowed {
					return errDenied
				}
				return err
			},
			verify: addsUp(func(ctx context.Context, key string) (int, error) {
				got, err := l.Peek(ctx, key)
				return burst - got.Remaining, err
			}),
		}, err
	}
}

func redisRate(_ context.Context, rdb redis.UniversalClient) (work, error) {
	l, limit := redis_rate.NewLimiter(rdb), redis_rate.Limit{Rate: 1, Period: period, Burst: burst}
	return work{
		do: func(ctx context.Context, key string) error {
			got, err := l.Allow(ctx, key, limit)
			if err == nil && got.Allowed != 1 {
				return errDenied
			}
			return err
		},
		verify: addsUp(func(ctx context.Context, key string) (int, error) {
			got, err := l.AllowN(ctx, key, limit, 0)
			if err != nil {
				return 0, err
			}
			return int(got.ResetAfter.Round(period) / period), nil
		}),
	}, nil
}

func ululeLimiter(_ context.Context, rdb redis.UniversalClient) (work, error) {
	store, err := ulule.NewStore(rdb)
	l := limiter.New(store, limiter.Rate{Period: period, Limit: burst})
	return work{
		do: func(ctx context.Context, key string) error {
			got, err := l.Get(ctx, key)
			if err == nil && got.Reached {
				return errDenied
			}
			return err
		},
		verify: addsUp(func(ctx context.Context, key string) (int, error) {
			got, err := l.Peek(ctx, key)
			return burst - int(got.Remaining), err
		}),
	}, err
}

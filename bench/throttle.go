package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"
	"github.com/ulule/limiter/v3"
	ulule "github.com/ulule/limiter/v3/drivers/store/redis"

	"github.com/redkit/redkit/keys"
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
	bucket := side{name: "redkit", start: redkitAllow(throttle.TokenBucket(1, period, burst))}
	window := side{name: "redkit", start: redkitAllow(throttle.FixedWindow(burst, period))}
	rate := func(target float64) side { return side{"redis_rate", target, redisRate} }
	return slices.Concat([]row{
		{name: "Allow, token bucket", callers: 64, sides: []side{bucket, rate(4), {"redis_rate, auto", 2.5, auto(redisRate)}}},
		{name: "Allow, token bucket", callers: 1, sides: []side{bucket, rate(0.8)}},
	}, delayed("Allow, token bucket", bucket, rate(0), 2), []row{
		{name: "Allow, fixed window", callers: 64, sides: []side{
			window, {"ulule/limiter", 4, ululeLimiter}, {"ulule/limiter, auto", 2, auto(ululeLimiter)},
		}},
		{name: "Allow, fixed window", callers: 1, sides: []side{window, {"ulule/limiter", 0.8, ululeLimiter}}},
	}, delayed("Allow, fixed window", window, side{name: "ulule/limiter", start: ululeLimiter}, 2))
}

func redkitAllow(p throttle.Policy) starter {
	return func(_ context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
		l, err := throttle.New(rdb, "api", p, &throttle.Options{Namespace: ns})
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

func redisRate(_ context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
	l, limit := redis_rate.NewLimiter(rdb), redis_rate.Limit{Rate: 1, Period: period, Burst: burst}
	prefix := ns.Prefix()
	return work{
		do: func(ctx context.Context, key string) error {
			got, err := l.Allow(ctx, prefix+key, limit)
			if err == nil && got.Allowed != 1 {
				return errDenied
			}
			return err
		},
		verify: addsUp(func(ctx context.Context, key string) (int, error) {
			got, err := l.AllowN(ctx, prefix+key, limit, 0)
			if err != nil {
				return 0, err
			}
			return int(got.ResetAfter.Round(period) / period), nil
		}),
	}, nil
}

func ululeLimiter(_ context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
	store, err := ulule.NewStoreWithOptions(rdb, limiter.StoreOptions{Prefix: ns.Key("limiter")})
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

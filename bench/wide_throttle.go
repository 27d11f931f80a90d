package main

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/throttle"
)

// plainWindow charges a fixed window, and returns its count and the time that it has left.
var plainWindow = redis.NewScript(`
local n = redis.call('INCRBY', KEYS[1], ARGV[1])
if n == tonumber(ARGV[1]) then redis.call('EXPIRE', KEYS[1], 3600) end
return {n, redis.call('PTTL', KEYS[1])}`)

func wideThrottle(d *wideData) (func(context.Context) error, []wideCall) {
	const plenty = 100_000_000
	limiter := func(name string, p throttle.Policy) *throttle.Limiter {
		l, err := throttle.New(d.rdb, name, p, nil)
		d.err = errors.Join(d.err, err)
		return l
	}
	fixed, sliding := limiter("fixed", throttle.FixedWindow(plenty, time.Hour)), limiter("sliding", throttle.SlidingWindow(10_000, time.Second))
	bucket := limiter("bucket", throttle.TokenBucket(plenty, time.Hour, plenty))
	places, errPlaces := throttle.NewConcurrency(d.rdb, "places", 100, nil)
	if d.err = errors.Join(d.err, errPlaces); d.err != nil {
		return nil, nil
	}
	limit, err := fixed.Middleware(&throttle.MiddlewareOptions{Timeout: time.Minute})
	if d.err = err; err != nil {
		return nil, nil
	}
	charge := func(ctx context.Context, key string, n int) ([]int64, error) {
		return plainWindow.Run(ctx, d.rdb, []string{key}, n).Int64Slice()
	}
	count := func(x *turn) error { return errOf(charge(x, x.key, 1)) }
	countThree := func(x *turn) error { return errOf(charge(x, x.key, 3)) }
	allow := func(x *turn) error { return errOf(fixed.Allow(x, x.key)) }
	gcra := redis_rate.NewLimiter(d.rdb)
	// log keeps a sorted set of the last second's calls or holders.
	log := func(x *turn, id string) error {
		now := time.Now().UnixMilli()
		return d.tx(x, func(p redis.Pipeliner) {
			p.ZRemRangeByScore(x, "log:"+x.key, "0", strconv.FormatInt(now-1000, 10))
			p.ZAdd(x, "log:"+x.key, redis.Z{Score: float64(now), Member: id})
			p.ZCard(x, "log:"+x.key)
			p.Expire(x, "log:"+x.key, time.Minute)
		})
	}
	hold := func(x *turn) error {
		id := d.fresh()
		return errors.Join(log(x, id), d.rdb.ZRem(x, "log:"+x.key, id).Err())
	}
	own := limit(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	recipe := plainHandler(func(w http.ResponseWriter, r *http.Request) error {
		got, err := charge(r.Context(), r.RemoteAddr, 1)
		if err == nil {
			w.Header().Set("X-RateLimit-Limit", strconv.Itoa(plenty))
			w.Header().Set("X-RateLimit-Remaining", strconv.FormatInt(plenty-got[0], 10))
			w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(time.Now().Unix()+got[1]/1000, 10))
		}
		return err
	})
	put := func(ctx context.Context, p redis.Pipeliner, i int) { p.Set(ctx, itemKey(i), 1, time.Hour) }
	return d.fillBoth(d.items, oneByOne(allow), put), []wideCall{
		{"Allow,fixed", bySize | byKey, allow, count},
		{"AllowN", byKey, func(x *turn) error { return errOf(fixed.AllowN(x, x.key, 3)) }, countThree},
		{"WaitN", byKey, func(x *turn) error { return errOf(fixed.WaitN(x, x.key, 3)) }, countThree},
		{"Allow,bucket", bySize | byKey,
			func(x *turn) error { return errOf(bucket.Allow(x, x.key)) },
			func(x *turn) error { return errOf(gcra.Allow(x, x.key, redis_rate.PerHour(plenty))) }},
		{"Allow,sliding", bySize | byKey,
			func(x *turn) error { return errOf(sliding.Allow(x, x.key)) },
			func(x *turn) error { return log(x, d.fresh()) }},
		{"Wait", byKey,
			func(x *turn) error { return errOf(fixed.Wait(x, x.key)) },
			count},
		{"Peek", bySize | byKey,
			func(x *turn) error { return errOf(fixed.Peek(x, x.key)) },
			func(x *turn) error { return d.pipe(x, func(p redis.Pipeliner) { p.Get(x, x.key); p.PTTL(x, x.key) }) }},
		{"Allow+Refund", bySize | byKey,
			func(x *turn) error {
				r, err := fixed.Allow(x, x.key)
				return errors.Join(err, fixed.Refund(x, x.key, r, 1))
			},
			func(x *turn) error { return errors.Join(count(x), d.rdb.Decr(x, x.key).Err()) }},
		{"Middleware", bySize | byKey,
			func(x *turn) error { return wideGet(x, own, "/", http.StatusOK) },
			func(x *turn) error { return wideGet(x, recipe, "/", http.StatusOK) }},
		{"Block", bySize | byKey,
			func(x *turn) error { return fixed.Block(x, x.key, time.Hour) },
			func(x *turn) error { return d.rdb.Set(x, "block:"+x.key, 1, time.Hour).Err() }},
		{"Reset", bySize | byKey,
			func(x *turn) error { return fixed.Reset(x, x.key) },
			func(x *turn) error { return d.rdb.Del(x, x.key).Err() }},
		{"Acquire+Release", bySize | byKey,
			func(x *turn) error {
				lease, ok, err := places.Acquire(x, x.key)
				if !ok {
					return errors.Join(err, errDenied)
				}
				return lease.Release()
			},
			hold},
		{"Concurrency.Wait+Release", byKey,
			func(x *turn) error {
				lease, err := places.Wait(x, x.key)
				if err != nil {
					return err
				}
				return lease.Release()
			},
			hold},
	}
}

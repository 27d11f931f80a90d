package main

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/throttle"
)

func wideThrottle(d *wideData) (func(context.Context) error, []wideCall) {
	const plenty = 1_000_000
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
	charge := func(x context.Context, key string) error {
		return d.tx(x, func(p redis.Pipeliner) { p.Incr(x, key); p.Expire(x, key, time.Hour) })
	}
	count := func(x *turn) error { return charge(x, x.key) }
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
	recipe := plainHandler(func(_ http.ResponseWriter, r *http.Request) error { return charge(r.Context(), r.RemoteAddr) })
	fill := func(ctx context.Context) error {
		return d.each(ctx, func(x *turn) error { return errors.Join(errOf(fixed.Allow(x, x.key)), count(x)) })
	}
	return fill, []wideCall{
		{"Allow,fixed", byKey,
			func(x *turn) error { return errOf(fixed.Allow(x, x.key)) },
			count},
		{"Allow,bucket", byKey,
			func(x *turn) error { return errOf(bucket.Allow(x, x.key)) },
			count},
		{"Allow,sliding", byKey,
			func(x *turn) error { return errOf(sliding.Allow(x, x.key)) },
			func(x *turn) error { return log(x, d.fresh()) }},
		{"Wait", byKey,
			func(x *turn) error { return errOf(fixed.Wait(x, x.key)) },
			count},
		{"Peek", byKey,
			func(x *turn) error { return errOf(fixed.Peek(x, x.key)) },
			func(x *turn) error { return d.rdb.Get(x, x.key).Err() }},
		{"Allow+Refund", byKey,
			func(x *turn) error {
				r, err := fixed.Allow(x, x.key)
				return errors.Join(err, fixed.Refund(x, x.key, r, 1))
			},
			func(x *turn) error { return errors.Join(count(x), d.rdb.Decr(x, x.key).Err()) }},
		{"Middleware", byKey,
			func(x *turn) error { return wideGet(x, own, "/", http.StatusOK) },
			func(x *turn) error { return wideGet(x, recipe, "/", http.StatusOK) }},
		{"Block", byKey,
			func(x *turn) error { return fixed.Block(x, x.key, time.Hour) },
			func(x *turn) error { return d.rdb.Set(x, "block:"+x.key, 1, time.Hour).Err() }},
		{"Reset", byKey,
			func(x *turn) error { return fixed.Reset(x, x.key) },
			func(x *turn) error { return d.rdb.Del(x, x.key).Err() }},
		{"Acquire+Release", byKey,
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

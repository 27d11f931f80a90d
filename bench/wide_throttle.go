package main

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/go-redis/redis_rate/v10"

	"github.com/redkit/redkit/throttle"
)

// plainWindow charges a fixed window, and returns its count and the time that it has left.
const plainWindow = `
local n = redis.call('INCRBY', KEYS[1], ARGV[1])
if n == tonumber(ARGV[1]) then redis.call('EXPIRE', KEYS[1], 3600) end
return {n, redis.call('PTTL', KEYS[1])}`

func wideThrottle(d *wideData) (task, []wideCall) {
	const plenty = 100_000_000
	fixed := must(throttle.New(d.rdb, "fixed", throttle.FixedWindow(plenty, time.Hour), nil))
	sliding := must(throttle.New(d.rdb, "sliding", throttle.SlidingWindow(10_000, time.Second), nil))
	bucket := must(throttle.New(d.rdb, "bucket", throttle.TokenBucket(plenty, time.Hour, plenty), nil))
	places := must(throttle.NewConcurrency(d.rdb, "places", 100, nil))
	limited := must(fixed.Middleware(&throttle.MiddlewareOptions{Timeout: time.Minute}))(emptyPage)
	refund := func(x *turn) error {
		r, err := fixed.Allow(x, x.key)
		return errors.Join(err, fixed.Refund(x, x.key, r, 1))
	}
	acquire := func(x *turn) error {
		lease, ok, err := places.Acquire(x, x.key)
		if !ok {
			return errors.Join(err, errDenied)
		}
		return lease.Release()
	}
	wait := func(x *turn) error {
		lease, err := places.Wait(x, x.key)
		if err != nil {
			return err
		}
		return lease.Release()
	}

	window := d.script(plainWindow) + " 1 $key "
	chargeOne, chargeThree := d.plain(window+"1"), d.plain(window+"3")
	gcra := redis_rate.NewLimiter(d.rdb)
	// The log is a sorted set of the last second's calls or holders.
	const log = "MULTI ZREMRANGEBYSCORE log:$key 0 $secondAgo; ZADD log:$key $now $user; ZCARD log:$key; EXPIRE log:$key 60"
	d.vars["secondAgo"] = timeAgo(time.Second)
	hold := d.plain(log, "ZREM log:$key $user")
	headers := func(x *turn, w http.ResponseWriter, _ *http.Request) error {
		w.Header().Set("X-RateLimit-Limit", strconv.Itoa(plenty))
		w.Header().Set("X-RateLimit-Remaining", strconv.Itoa(plenty-x.i))
		w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(time.Now().Unix(), 10))
		return nil
	}

	return fillBoth(d.items, d.oneByOne(ofKey(fixed.Allow)), d.stock("SET $key 1 EX 3600")), []wideCall{
		{"Allow,fixed", bySize | byKey, ofKey(fixed.Allow), chargeOne},
		{"AllowN", byKey, func(x *turn) error { return errOf(fixed.AllowN(x, x.key, 3)) }, chargeThree},
		{"WaitN", byKey, func(x *turn) error { return errOf(fixed.WaitN(x, x.key, 3)) }, chargeThree},
		{"Allow,bucket", bySize | byKey, ofKey(bucket.Allow), func(x *turn) error { return errOf(gcra.Allow(x, x.key, redis_rate.PerHour(plenty))) }},
		{"Allow,sliding", bySize | byKey | newUser, ofKey(sliding.Allow), d.plain(log)},
		{"Wait", byKey, ofKey(fixed.Wait), chargeOne},
		{"Peek", bySize | byKey, ofKey(fixed.Peek), d.plain("GET $key; PTTL $key")},
		{"Allow+Refund", bySize | byKey, refund, steps(chargeOne, d.plain("DECR $key"))},
		{"Middleware", bySize | byKey, d.get(limited, "/"), served(chargeOne, http.StatusOK, headers)},
		{"Block", bySize | byKey, func(x *turn) error { return fixed.Block(x, x.key, time.Hour) }, d.plain("SET block:$key 1 EX 3600")},
		{"Reset", bySize | byKey, func(x *turn) error { return fixed.Reset(x, x.key) }, d.plain("DEL $key")},
		{"Acquire+Release", bySize | byKey | newUser, acquire, hold},
		{"Concurrency.Wait+Release", byKey | newUser, wait, hold},
	}
}

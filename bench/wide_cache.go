package main

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/keys/cache"
)

func wideCache(d *wideData) (func(context.Context) error, []wideCall) {
	type object struct{ Text string }
	c, err := cache.New[object](d.rdb, "objects", time.Hour, &cache.Options{Timeout: time.Minute})
	d.err = err
	value, errMiss := object{d.body}, errors.New("a stored value is missing")
	load := func(context.Context, string) (object, error) { return value, nil }
	noLoad := func(context.Context, string) (object, error) { return object{}, errMiss }
	noLoads := func(context.Context, []string) (map[string]object, error) { return nil, errMiss }
	set := func(x *turn) error { return c.Set(x, x.key, value) }
	put := func(x *turn) error { return d.rdb.Set(x, "{p}"+x.key, toJSON(value), time.Hour).Err() }
	stocked := func(ctx context.Context, p redis.Pipeliner, i int) {
		p.Set(ctx, "{p}"+itemKey(i), toJSON(value), time.Hour)
	}
	refill := d.fillBoth(wideItems, oneByOne(set), stocked)
	return d.fillBoth(d.items, oneByOne(set), stocked), append([]wideCall{
		{"Get", bySize | byKey | byBody,
			func(x *turn) error { return errOf(c.Get(x, x.key, noLoad)) },
			func(x *turn) error { return errOf(fromJSON[object](d.rdb.Get(x, "{p}"+x.key))) }},
		{"GetMany", bySize | byKey | byBody,
			func(x *turn) error { return errOf(c.GetMany(x, d.page(x, ""), noLoads)) },
			func(x *turn) error { return nonEmpty(fromJSONs[object](d.rdb.MGet(x, d.page(x, "{p}")...))) }},
		{"Set", bySize | byKey | byBody,
			set,
			put},
		{"Get,miss", bySize | byBody,
			func(x *turn) error { return errOf(c.Get(x, d.fresh(), load)) },
			func(x *turn) error {
				x.key = d.fresh()
				if err := d.rdb.Get(x, "{p}"+x.key).Err(); !errors.Is(err, redis.Nil) {
					return err
				}
				return put(x)
			}},
	}, d.usingUp(supply{wideItems, refill, refill}, wideCall{"Invalidate", bySize,
		func(x *turn) error { return c.Invalidate(x, x.key) },
		func(x *turn) error { return d.rdb.Del(x, "{p}"+x.key).Err() }})...)
}

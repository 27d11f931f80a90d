package main

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/keys/cache"
)

func wideCache(d *wideData) (task, []wideCall) {
	type object struct{ Text string }
	c := must(cache.New[object](d.rdb, "objects", time.Hour, &cache.Options{Timeout: time.Minute}))
	value, errMiss := object{d.body}, errors.New("a stored value is missing")
	load := func(context.Context, string) (object, error) { return value, nil }
	noLoad := func(context.Context, string) (object, error) { return object{}, errMiss }
	noLoads := func(context.Context, []string) (map[string]object, error) { return nil, errMiss }
	set := func(x *turn) error { return c.Set(x, x.key, value) }

	const put = "SET {p}$key $object EX 3600"
	d.vars["object"] = func(*turn) string { return toJSON(value) }
	get := d.plain("GET {p}$key")
	miss := func(x *turn) error {
		if err := get(x); !errors.Is(err, redis.Nil) {
			return errors.Join(err, errors.New("a new key did not miss"))
		}
		return nil
	}

	refill := fillBoth(wideItems, d.oneByOne(set), d.stock(put))
	return fillBoth(d.items, d.oneByOne(set), d.stock(put)), append([]wideCall{
		{"Get", bySize | byKey | byBody, func(x *turn) error { return errOf(c.Get(x, x.key, noLoad)) }, decoded[object](get)},
		{"GetMany", bySize | byKey | byBody, func(x *turn) error { return errOf(c.GetMany(x, d.keys(x), noLoads)) }, decoded[object](d.plain("MGET {p}$keys"))},
		{"Set", bySize | byKey | byBody, set, d.plain(put)},
		{"Get,miss", bySize | byBody | newKey, func(x *turn) error { return errOf(c.Get(x, x.key, load)) }, steps(miss, d.plain(put))},
	}, d.usingUp(supply{wideItems, refill, refill}, []wideCall{
		{"Invalidate", bySize, func(x *turn) error { return c.Invalidate(x, x.key) }, d.plain("DEL {p}$key")},
	})...)
}

package main

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/keys"
)

// wideKeys has no large case, as its calls look at every key.
func wideKeys(d *wideData) (task, []wideCall) {
	space := keys.New("shop").Cache()
	schema := must(keys.NewSchema(space.Space(), keys.Layout{Template: "item:<id>", Type: keys.String}))
	fill := d.stock("SET "+space.Key("item")+":$key $body").of(0, d.items)
	audit := func(x *turn) error {
		report, err := keys.Audit(x, d.rdb, space.Space(), schema)
		if err != nil {
			return err
		}
		return expect("keys", report.Usage[0].Keys, d.items)
	}

	// scan sends commands for each key of the space, on every master.
	scan := func(x *turn, each func(p redis.Pipeliner, i int, key string)) error {
		return forEach(x, len(d.nodes), len(d.nodes), func(_ context.Context, n int) error {
			for cursor := uint64(0); ; {
				found, next, err := d.nodes[n].Scan(x, cursor, space.Space().Prefix()+"*", 1000).Result()
				p := d.nodes[n].Pipeline()
				for i, key := range found {
					each(p, i, key)
				}
				if cursor, err = next, errors.Join(err, errOf(p.Exec(x))); cursor == 0 || err != nil {
					return err
				}
			}
		})
	}
	purge := func(x *turn) error {
		if d.cluster { // one command cannot name keys in several slots
			return scan(x, func(p redis.Pipeliner, _ int, key string) { p.Unlink(x, key) })
		}
		var all []string
		return errors.Join(scan(x, func(_ redis.Pipeliner, _ int, key string) { all = append(all, key) }), d.rdb.Unlink(x, all...).Err())
	}
	inspect := func(x *turn) error {
		return scan(x, func(p redis.Pipeliner, i int, key string) {
			p.Type(x, key)
			if i < 100/len(d.nodes) { // Audit samples sizes too
				p.MemoryUsage(x, key)
			}
		})
	}

	return fill, d.usingUp(supply{1, fill, fill}, []wideCall{
		{"Audit,1000", singly, audit, inspect},
		{"Purge,1000", singly, func(x *turn) error { return exactly(d.items)(keys.Purge(x, d.rdb, space.Space(), nil)) }, purge},
		{"CacheSpace.Purge,1000", singly, func(x *turn) error { return exactly(d.items)(space.Purge(x, d.rdb, nil)) }, purge},
	})
}
